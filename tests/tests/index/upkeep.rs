//! When an index catches up, and what its results may outlive.

use std::{
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    thread,
};

use pagemark::{
    __private::skip_ticks,
    prelude::*,
    snapshot::{Loaded, Registry, Schema},
};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[index]
pub struct Id(pub u32);

#[derive(Component)]
#[component(change = "none")]
struct Marker;

/// Leaves the clock `short` stamps before its last.
pub fn go_to_last_stamp(world: &mut World, short: u64) {
    let left = pagemark::__private::stamps_left(world);
    skip_ticks(world, left.saturating_sub(short));
}

#[test]
fn writes_between_look_ups_are_seen_though_no_tick_passes() {
    for at_the_end_of_stamps in [false, true] {
        let mut world = World::new();
        if at_the_end_of_stamps {
            go_to_last_stamp(&mut world, 3);
        }
        let entity = world.spawn(Id(0)).id();
        for id in 0..10 {
            assert_eq!(world.index::<Id>().single(&Id(id)), Ok(entity));
            let by_value = world.index_filtered::<Id, (), ByValue>();
            assert_eq!(by_value.single(&Id(id)), Ok(entity));
            world.get_mut::<Id>(entity).unwrap().0 += 1;
        }
    }
}

#[test]
fn a_look_up_does_not_end_the_frame() {
    let mut world = World::new();
    let entity = world.spawn(Id(0)).id();
    let mut changed = world.query_filtered::<Entity, Changed<Id>>();
    assert_eq!(world.index::<Id>().iter().len(), 1);
    assert_eq!(changed.single(&world), Ok(entity));
    world.clear_trackers();
    assert_eq!(changed.iter(&world).count(), 0);
}

#[test]
fn an_entity_enters_and_leaves_with_the_marker_alone() {
    let mut world = World::new();
    let entity = world.spawn(Id(1)).id();
    let counts = |world: &World| {
        let with = world.index_filtered::<Id, With<Marker>, Declared>();
        let without = world.index_filtered::<Id, Without<Marker>, Declared>();
        [with.get(&Id(1)).len(), without.get(&Id(1)).len()]
    };
    assert_eq!(counts(&world), [0, 1]);
    world.entity_mut(entity).insert(Marker);
    assert_eq!(counts(&world), [1, 0]);
    let marked = world.checkpoint();
    world.entity_mut(entity).remove::<Marker>();
    assert_eq!(counts(&world), [0, 1]);
    world.rewind(marked).unwrap();
    assert_eq!(counts(&world), [1, 0]);
}

#[test]
fn an_index_that_nobody_asks_for_long_is_still_right() {
    let mut world = World::new();
    let [first, kept] = [1, 2].map(|id| world.spawn(Id(id)).id());
    assert_eq!(world.index::<Id>().iter().len(), 2);
    world.despawn(first);
    for id in 0..5_000 {
        world.spawn(Id(id)).despawn();
    }
    let index = world.index::<Id>();
    assert_eq!((index.iter().len(), index.single(&Id(2))), (1, Ok(kept)));
}

#[test]
fn threads_hold_results_while_they_ask_again() {
    let mut world = World::new();
    let entities: Vec<_> = world.spawn_batch((0..2_000).map(|_| Id(0))).collect();
    for round in 1..40 {
        if round % 10 == 0 {
            go_to_last_stamp(&mut world, 2);
        }
        for mut id in world.query::<&mut Id>().iter_mut(&mut world) {
            id.0 = round;
        }
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let held = world.index::<Id>().get(&Id(round));
                    let other = world.index_filtered::<Id, Without<Marker>, ByValue>();
                    assert!(
                        world
                            .index::<Id>()
                            .get(&Id(round))
                            .eq(other.get(&Id(round)))
                    );
                    assert!(held.eq(entities.iter().copied()));
                });
            }
        });
    }
}

#[test]
fn a_key_that_changes_by_itself_never_changes_an_index_that_is_lent() {
    struct Fickle;

    impl Indexer<Id> for Fickle {
        type Key = String;
        type Kind = Hashed;

        fn key(_: &Id) -> String {
            static CALLS: AtomicU32 = AtomicU32::new(0);
            CALLS.fetch_add(1, Relaxed).to_string()
        }
    }

    fn key(world: &World) -> &String {
        let index = world.index_filtered::<Id, (), Fickle>();
        index.iter().next().unwrap().0
    }

    let mut world = World::new();
    let entity = world.spawn(Id(0)).id();
    go_to_last_stamp(&mut world, 2);
    for write in 0..5 {
        world.get_mut::<Id>(entity).unwrap().0 += 1;
        let lent = key(&world);
        assert_eq!(world.index::<Id>().iter().len(), 1);
        assert_eq!([key(&world), lent], [&write.to_string(); 2]);
    }
}

#[test]
fn a_loaded_world_has_the_keys_that_were_saved() {
    struct Saved;

    impl Schema for Saved {
        fn register(types: &mut impl Registry) {
            types.component::<Id>("id");
        }
    }

    let mut world = World::new();
    let entity = world.spawn(Id(1)).id();
    let bytes = bincode::serialize(&world.snapshot::<Saved>().unwrap()).unwrap();
    world.entity_mut(entity).insert(Id(2));
    assert_eq!(world.index::<Id>().single(&Id(2)), Ok(entity));

    world = bincode::deserialize::<Loaded<Saved>>(&bytes)
        .unwrap()
        .into_world();
    let index = world.index::<Id>();
    assert_eq!((index.iter().len(), index.single(&Id(1))), (1, Ok(entity)));
}

#[test]
fn indexes_go_with_their_worlds() {
    let (mut one, mut other) = (World::new(), World::new());
    one.spawn(Id(1));
    other.spawn(Id(2));
    let has = |world: &World, id| world.index::<Id>().single(&Id(id)).is_ok();
    assert!(has(&one, 1) && has(&other, 2) && !has(&one, 2));
    std::mem::swap(&mut one, &mut other);
    assert!(has(&one, 2) && has(&other, 1) && !has(&one, 1));
}
