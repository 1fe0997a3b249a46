//! Ids, dead entities, and storage that is emptied and refilled.

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::components::*;
use pagemark_tests::panic_message;
use std::error::Error;

type Both = (Plain, Page16Sparse);

#[test]
fn a_dead_entity_gives_none_or_an_error() {
    let (mut world, all) = settled::<Both>(2);
    world.despawn(all[0]);
    let heir = world.spawn(Both::new(7)).id();
    let emptied = world.spawn(Both::new(8)).id();
    world.despawn(emptied);
    let never_spawned = settled::<Plain>(100).1[99];
    let mut query = world.query::<(&mut Plain, &mut Page16Sparse)>();

    for dead in [all[0], emptied, never_spawned, Entity::PLACEHOLDER] {
        assert!(world.get::<Plain>(dead).is_none());
        assert!(world.get::<Page16Sparse>(dead).is_none());
        assert!(world.get_mut::<Plain>(dead).is_none());
        assert!(world.get_mut::<Page16Sparse>(dead).is_none());
        assert!(!world.despawn(dead));

        fn text<T>(result: Result<T, impl Error>) -> String {
            result.err().expect("an error").to_string()
        }
        let messages = [
            text(world.get_entity(dead)),
            text(world.get_entity_mut(dead)),
            text(query.get(&world, dead)),
            text(query.get_mut(&mut world, dead)),
            text(query.get_many_mut(&mut world, [heir, dead])),
            text(query.iter_many(&world, [dead]).next().unwrap()),
            panic_message(|| world.entity(dead).id()),
            panic_message(|| world.entity_mut(dead).id()),
        ];
        for message in messages {
            assert_mentions(&message, &format!("{dead:?}"));
        }
    }
    assert_eq!(query.iter(&world).count(), 2);
}

/// Ids from a file or another world can name a slot that is free here, in any generation.
#[test]
fn an_id_that_was_not_yet_handed_out_is_dead() {
    let [(mut world, all), (mut ahead, _)] = [(); 2].map(|()| settled::<Both>(3));
    world.despawn(all[1]);
    ahead.despawn(all[1]);
    let future = ahead.spawn(Both::new(0)).id();
    assert!(world.get_entity(future).is_err());
    assert!(world.query::<&Plain>().get(&world, future).is_err());
    assert!(!world.despawn(future));
}

#[test]
fn a_fresh_world_hands_out_ascending_ids() {
    let (mut world, mut all) = settled::<Plain>(50);
    all.push(world.spawn_empty().id());
    all.push(world.spawn(Both::new(0)).id());
    all.extend(world.spawn_batch((0..50).map(Page16::new)));
    assert!(all.is_sorted_by(|a, b| a < b));
}

#[test]
fn ids_order_by_index_before_generation() {
    let (mut world, all) = settled::<Plain>(3);
    world.despawn(all[1]);
    let heir = world.spawn_empty().id();
    assert!(all[1] < heir && heir < all[2]);
}

#[test]
fn the_same_edits_give_the_same_ids_and_order() {
    let run = || {
        let (mut world, all) = settled::<Both>(500);
        let mut rng = fastrand::Rng::with_seed(0);
        for entity in all {
            match rng.u8(..6) {
                0 => _ = world.despawn(entity),
                1 => _ = world.spawn(<(Page256, Plain)>::new(0)),
                2 => _ = world.entity_mut(entity).insert(Marker::new(0)),
                3 => _ = world.entity_mut(entity).insert(Aligned::new(0)),
                4 => _ = world.entity_mut(entity).remove::<Plain>(),
                _ => _ = world.entity_mut(entity).remove::<Page16Sparse>(),
            }
        }
        world.query::<Entity>().iter(&world).collect::<Vec<_>>()
    };
    assert_eq!(run(), std::thread::spawn(run).join().unwrap());
}

#[test]
fn sparse_components_that_come_and_go_stay_with_their_entities() {
    let (mut world, all) = settled::<Plain>(70);
    let mut expected = [None; 70];
    let mut rng = fastrand::Rng::with_seed(0);
    for value in 0..1_000 {
        let at = rng.usize(..all.len());
        let mut entity = world.entity_mut(all[at]);
        assert_eq!(
            entity.take::<OwnerSparse>().map(|it| it.value()),
            expected[at].take()
        );
        if rng.bool() {
            entity.insert(OwnerSparse::new(value));
            expected[at] = Some(value);
        }
        let found = all
            .iter()
            .map(|&it| world.get::<OwnerSparse>(it).map(Kind::value));
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn an_emptied_table_remembers_nothing_of_its_rows() {
    let (mut world, all) = settled::<(Page16, Page16Sparse)>(5_000);
    for &entity in all.iter().step_by(97) {
        write::<Page16>(&mut world, entity);
        write::<Page16Sparse>(&mut world, entity);
    }
    for entity in all {
        world.despawn(entity);
    }
    type Touched = Or<(Changed<Page16>, With<Page16Sparse>)>;
    assert_eq!(matching::<Touched>(&world), []);
    assert_eq!(
        world.query::<&Page16>().iter(&world).size_hint(),
        (0, Some(0))
    );

    world.clear_trackers();
    let mut refill: Vec<_> = world.spawn_batch((0..2_000).map(Page16::new)).collect();
    refill.sort();
    assert_eq!(matching::<Touched>(&world), refill);
    world.clear_trackers();
    assert_eq!(matching::<Touched>(&world), []);
}

#[test]
fn a_take_that_finds_nothing_leaves_the_order_of_iteration_alone() {
    #[derive(Component)]
    struct Tag<const N: u8>;

    let mut world = World::new();
    let first = world.spawn((Tag::<0>, Tag::<1>)).id();
    assert!(world.entity_mut(first).take::<(Tag<1>, Tag<9>)>().is_none());
    let later = [world.spawn(Tag::<2>).id(), world.spawn(Tag::<0>).id()];
    let order: Vec<Entity> = world.query::<Entity>().iter(&world).collect();
    assert_eq!(order, [first, later[0], later[1]]);
}
