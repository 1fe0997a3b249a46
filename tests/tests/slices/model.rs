//! Slices against `iter` and `Mut`, on random worlds.

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_tests::{components::*, each_tracked, for_each_seed};

/// Entities in several tables, with sparse components in stretches and at random.
fn populate(random: &mut Rng) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let count = random.choice([0, 1, 63, 64, 65, 300, 1_500]).unwrap();
    let mut entities: Vec<_> = (0..count).map(|_| world.spawn_empty().id()).collect();
    each_tracked!(T => {
        for entity in pick(random, &entities) {
            world.entity_mut(entity).insert(T::new(random.u32(..1_000)));
        }
    });
    for entity in pick(random, &entities).into_iter().step_by(9) {
        world.despawn(entity);
    }
    entities.retain(|&entity| world.get_entity(entity).is_ok());
    world.clear_trackers();
    (world, entities)
}

fn pick(random: &mut Rng, entities: &[Entity]) -> Vec<Entity> {
    let (stretch, share) = (
        random.usize(1..200),
        random.choice([1, 5, 9, 10, 10]).unwrap(),
    );
    let stretches = entities
        .chunks(stretch)
        .filter(|_| random.u32(..10) < share);
    stretches.flatten().copied().collect()
}

fn write_some<T: Kind>(world: &mut World, entities: &[Entity], random: &mut Rng) {
    for entity in pick(random, entities) {
        if let Some(mut value) = world.get_mut::<T>(entity) {
            value.set(random.u32(..1_000));
        }
    }
}

fn ids<D: QueryData, F: QueryFilter>(world: &World) -> Vec<Entity> {
    let mut query = world.query_filtered::<(Entity, D), F>();
    query.iter(world).map(|(entity, _)| entity).collect()
}

/// One value for each row of a run, from a slice that must be as long.
fn values<T: Kind>(slice: Option<&[T]>, rows: usize) -> Vec<Option<u32>> {
    assert!(rows != 0 && slice.is_none_or(|slice| slice.len() == rows));
    (0..rows).map(|row| Some(slice?[row].value())).collect()
}

fn check_reads<T: Kind, F: QueryFilter>(world: &World) {
    type Data<T> = (
        Entity,
        &'static T,
        Option<&'static Page16Sparse>,
        Has<PlainSparse>,
    );
    let mut query = world.query_filtered::<Data<T>, F>();
    let by_rows: Vec<_> = (query.iter(world))
        .map(|(entity, own, other, has)| (entity, Some(own.value()), other.map(Kind::value), has))
        .collect();
    let mut by_slices = Vec::new();
    for (entities, own, other, has) in query.slices(world) {
        let both = std::iter::zip(
            values(Some(own), entities.len()),
            values(other, entities.len()),
        );
        let rows = entities.iter().zip(both);
        by_slices.extend(rows.map(|(&entity, (own, other))| (entity, own, other, has)));
    }
    assert_eq!(by_slices, by_rows);
}

#[test]
fn slices_have_the_rows_of_iter_in_its_order() {
    for_each_seed(12, |mut random| {
        let (mut world, entities) = populate(&mut random);
        each_tracked!(T => write_some::<T>(&mut world, &entities, &mut random));
        each_tracked!(T => {
            check_reads::<T, ()>(&world);
            check_reads::<T, Changed<T>>(&world);
            check_reads::<T, Or<(Changed<Page16>, With<OwnerSparse>)>>(&world);
        });
    });
}

#[test]
fn any_of_and_nested_options_are_whole_in_each_run() {
    type Pair = (&'static PlainSparse, &'static Page256Sparse);
    for_each_seed(30, |mut random| {
        let (world, _) = populate(&mut random);
        let mut query = world.query::<(Entity, Option<Pair>, AnyOf<(&Plain, &Page16Sparse)>)>();
        let by_rows: Vec<_> = (query.iter(&world))
            .map(|(_, pair, (a, b))| {
                [
                    pair.map(|pair| pair.1.value()),
                    a.map(Kind::value),
                    b.map(Kind::value),
                ]
            })
            .collect();
        let mut by_slices = Vec::new();
        for (entities, pair, (a, b)) in query.slices(&world) {
            let rows = entities.len();
            let all = [
                values(pair.map(|pair| pair.1), rows),
                values(a, rows),
                values(b, rows),
            ];
            by_slices.extend((0..rows).map(|row| all.each_ref().map(|values| values[row])));
        }
        assert_eq!(by_slices, by_rows);
    });
}

fn check_writes<T: Kind + Tracked, F: QueryFilter>(world: &mut World, random: &mut Rng) {
    let (mut written, new) = (Vec::new(), random.u32(1_000..));
    let mut query = world.query_filtered::<(Entity, &mut T), F>();
    for (entities, mut slice) in query.slices_mut(world) {
        assert_eq!(entities.len(), slice.len());
        if random.bool() {
            slice.iter_mut().for_each(|value| value.set(new));
            written.extend(entities);
        }
    }
    assert_eq!(ids::<(), Changed<T>>(world), written);
    for (entity, value) in world.query::<(Entity, &T)>().iter(world) {
        let is_new = value.value() == new;
        assert_eq!(is_new, size_of::<T>() != 0 && written.contains(&entity));
    }
    world.clear_trackers();
}

#[test]
fn exactly_the_slices_that_are_written_change() {
    for_each_seed(8, |mut random| {
        let (mut world, _) = populate(&mut random);
        each_tracked!(T => {
            check_writes::<T, ()>(&mut world, &mut random);
            check_writes::<T, Without<Page256Sparse>>(&mut world, &mut random);
        });
    });
}

#[test]
fn runs_in_tables_are_as_long_as_they_can_be() {
    for_each_seed(30, |mut random| {
        let (mut world, entities) = populate(&mut random);
        write_some::<Page256>(&mut world, &entities, &mut random);
        let mut changed = world.query_filtered::<&Page256, Changed<Page256>>();
        let runs: Vec<_> = changed.slices(&world).located().map(|run| run.0).collect();
        for [before, after] in runs.array_windows() {
            assert!((before.table, before.rows.end) < (after.table, after.rows.start));
        }
    });
}

/// The renderer of the manual, which must end each frame with a true copy.
#[test]
fn a_copy_by_table_and_row_follows_every_edit() {
    #[derive(Component, Clone, Copy, Debug, PartialEq)]
    #[component(change = "indexed", history)]
    struct Shown(u32);

    for_each_seed(40, |mut random| {
        let mut world = World::new();
        let mut copies = std::collections::HashMap::<usize, (u64, Vec<Shown>)>::new();
        let mut entities: Vec<_> = world.spawn_batch((0..200).map(Shown)).collect();
        let start = world.checkpoint();
        for _ in 0..60 {
            for _ in 0..random.usize(..3) {
                let (entity, value) = (entities[random.usize(..entities.len())], random.u32(..));
                match (random.u32(..12), world.get_entity_mut(entity)) {
                    (0, _) => world.rewind(start).unwrap(),
                    (1 | 2, _) => entities.push(world.spawn(Shown(value)).id()),
                    (3, Ok(entity)) => entity.despawn(),
                    (4, Ok(mut entity)) => _ = entity.insert(Plain::new(0)),
                    (5, Ok(mut entity)) => _ = entity.insert(Marker::new(0)),
                    (6, Ok(mut entity)) => _ = entity.remove::<Plain>(),
                    (_, Ok(mut entity)) => entity.get_mut::<Shown>().unwrap().0 = value,
                    (_, Err(_)) => {}
                }
            }
            for (place, values) in world.query::<&Shown>().slices(&world).located() {
                let (edition, copy) = copies.entry(place.table).or_insert((u64::MAX, Vec::new()));
                if std::mem::replace(edition, place.edition) != place.edition {
                    *copy = values.to_vec();
                }
                copy.resize(values.len(), Shown(0));
            }
            let mut changed = world.query_filtered::<&Shown, Changed<Shown>>();
            for (place, values) in changed.slices(&world).located() {
                copies.get_mut(&place.table).unwrap().1[place.rows].copy_from_slice(values);
            }
            for (place, values) in world.query::<&Shown>().slices(&world).located() {
                assert_eq!(copies[&place.table].1, values);
            }
            world.clear_trackers();
        }
    });
}
