//! The answers of a full scan, beside those of each index.

use std::{collections::BTreeMap, fmt::Debug};

use fastrand::Rng;
use pagemark::{HashedIndex, HashedKey, IndexFilter, prelude::*};

use super::{Alive, Hidden, Level, Name, Unit, edits::point};
use crate::spatial::check_against_scan;

pub const CHECKS: [fn(&mut World, &mut Rng); 7] = [
    units::<()>,
    units::<With<Alive>>,
    units::<(Without<Alive>, Without<Hidden>)>,
    units::<Or<(With<Hidden>, (With<Level>, Without<Name>))>>,
    units_in_a_system,
    names,
    levels,
];

/// The keys of the entities that pass `F`, by ascending entity.
fn scan<T: Component, F: QueryFilter, K>(world: &World, key: fn(&T) -> K) -> Vec<(Entity, K)> {
    let mut query = world.query_filtered::<(Entity, &T), F>();
    let rows = query.iter(world).map(|(entity, row)| (entity, key(row)));
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|&(entity, _)| entity);
    rows
}

fn groups<K: Ord + Clone>(rows: &[(Entity, K)]) -> Vec<(K, Vec<Entity>)> {
    let mut groups = BTreeMap::<K, Vec<Entity>>::new();
    for (entity, key) in rows {
        groups.entry(key.clone()).or_default().push(*entity);
    }
    groups.into_iter().collect()
}

fn listed<'a, K: Clone + 'a>(
    groups: impl Iterator<Item = (&'a K, impl Iterator<Item = Entity>)>,
) -> Vec<(K, Vec<Entity>)> {
    let list = |(key, entities): (&K, _)| (key.clone(), Iterator::collect(entities));
    groups.map(list).collect()
}

fn check_hashed<K: HashedKey + Ord + Debug>(index: &HashedIndex<K>, rows: &[(Entity, K)]) {
    let mut groups = groups(rows);
    groups.sort_by_key(|(_, entities)| entities[0]);
    assert_eq!(listed(index.iter()), groups);
    for (key, entities) in &groups {
        assert!(index.get(key).eq(entities.iter().copied()));
        match index.single(key) {
            Ok(only) => assert_eq!(entities[..], [only]),
            Err(IndexError::MultipleEntities { count, .. }) => {
                assert!(count > 1 && count == entities.len())
            }
            Err(error) => panic!("{error}"),
        }
    }
}

fn units<F: QueryFilter + IndexFilter>(world: &mut World, random: &mut Rng) {
    check_units::<F>(world, world.index_filtered(), random);
}

fn units_in_a_system(world: &mut World, random: &mut Rng) {
    fn check(In(mut random): In<Rng>, index: Index<Unit, With<Alive>>, world: &World) {
        check_units(world, index, &mut random);
    }
    world.run_system_cached_with(check, random.fork()).unwrap();
}

fn check_units<F: QueryFilter + IndexFilter>(
    world: &World,
    index: Index<Unit, F>,
    random: &mut Rng,
) {
    check_hashed(
        index.by_team(),
        &scan::<Unit, F, _>(world, |unit| unit.team),
    );

    let scores = groups(&scan::<Unit, F, _>(world, |unit| unit.score));
    assert_eq!(listed(index.by_score().iter()), scores);
    let range = random.i32(-9..9)..=random.i32(-9..9);
    let in_range = scores.iter().filter(|(score, _)| range.contains(score));
    let in_range = in_range.flat_map(|(_, entities)| entities).copied();
    assert!(index.by_score().range(range.clone()).eq(in_range.clone()));
    assert!(
        index
            .by_score()
            .range(range.clone())
            .rev()
            .eq(in_range.rev())
    );

    let points = scan::<Unit, F, _>(world, |unit| unit.at);
    for radius in [0.0, f32::from(random.u8(..30)), f32::INFINITY] {
        let count = random.usize(..20);
        check_against_scan(index.by_at(), &points, point(random), radius, count);
    }
}

fn names(world: &mut World, _: &mut Rng) {
    check_hashed(
        &world.index::<Name>(),
        &scan::<_, (), _>(world, Name::clone),
    );
    check_hashed(
        &world.index_filtered::<Name, With<Unit>, Declared>(),
        &scan::<_, With<Unit>, _>(world, Name::clone),
    );
}

fn levels(world: &mut World, _: &mut Rng) {
    struct Halved;

    impl Indexer<Level> for Halved {
        type Key = u8;
        type Kind = Ordered;

        fn key(level: &Level) -> u8 {
            level.0 / 2
        }
    }

    check_hashed(
        &world.index_filtered::<Level, (), ByValue>(),
        &scan::<_, (), _>(world, Level::clone),
    );
    assert_eq!(
        listed(
            world
                .index_filtered::<Level, Without<Hidden>, Halved>()
                .iter()
        ),
        groups(&scan::<_, Without<Hidden>, _>(world, Halved::key)),
    );
}
