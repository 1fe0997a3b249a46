//! What a write through a slice means to history, indexes and systems.

use pagemark::{SliceMut, prelude::*};
use pagemark_tests::{catch, components::*};

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(history)]
#[index]
struct Key(u32);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history = "fields", storage = "SparseSet")]
struct Name {
    text: String,
}

fn changed<T: Tracked>(world: &World) -> usize {
    let mut changed = world.query_filtered::<(), Changed<T>>();
    changed.iter(world).len()
}

#[test]
fn reading_and_bypassing_mark_nothing() {
    let mut world = World::new();
    let first = world.spawn_batch((0..500).map(Page16::new)).next().unwrap();
    world.clear_trackers();
    let mut query = world.query::<&mut Page16>();

    for mut slice in query.slices_mut(&mut world) {
        assert_eq!(slice[3].value(), 3);
        slice.bypass_change_detection()[0].set(9);
    }
    assert_eq!(world.get::<Page16>(first).unwrap().value(), 9);
    assert_eq!(changed::<Page16>(&world), 0);

    (query.slices_mut(&mut world)).for_each(|mut slice| slice.set_changed());
    assert_eq!(changed::<Page16>(&world), 500);
}

#[test]
fn history_and_indexes_see_the_writes() {
    let mut world = World::new();
    let name = |number: u32| Name {
        text: number.to_string(),
    };
    let entities: Vec<_> = world
        .spawn_batch((0..3_000).map(|n| (Key(n), name(n))))
        .collect();
    assert_eq!(world.index::<Key>().single(&Key(7)), Ok(entities[7]));
    let before = world.checkpoint();
    world.get_mut::<Key>(entities[1_030]).unwrap().0 += 100_000;

    for _ in 0..2 {
        let mut query = world.query::<(&mut Key, &mut Name)>();
        for (keys, mut names) in query.slices_mut(&mut world) {
            keys.into_inner().iter_mut().for_each(|key| key.0 += 1);
            names[0].text.clear();
        }
    }
    assert_eq!(world.index::<Key>().single(&Key(7)), Ok(entities[5]));
    let past = world.past(before).unwrap();
    assert_eq!(
        past.get::<Key>(entities[2_999]).as_deref(),
        Some(&Key(2_999))
    );

    world.rewind(before).unwrap();
    assert_eq!(world.index::<Key>().single(&Key(7)), Ok(entities[7]));
    for (&entity, number) in entities.iter().zip(0..) {
        assert_eq!(world.get(entity), Some(&Key(number)));
        assert_eq!(world.get(entity), Some(&name(number)));
    }
}

#[test]
fn a_clone_that_panics_halfway_loses_no_old_value() {
    #[derive(Component, Debug, PartialEq)]
    #[component(history)]
    struct Brittle(Box<u32>);

    thread_local!(static BREAKS_AT: std::cell::Cell<u32> = const { std::cell::Cell::new(40) });

    impl Clone for Brittle {
        fn clone(&self) -> Self {
            assert_ne!(*self.0, BREAKS_AT.get());
            Self(self.0.clone())
        }
    }

    let mut world = World::new();
    world.spawn_batch((0..100).map(|n| Brittle(Box::new(n))));
    let before = world.checkpoint();
    let mut query = world.query::<&mut Brittle>();
    let mut slice = query.slices_mut(&mut world).next().unwrap();
    assert!(catch(|| slice.set_changed()).is_err());
    BREAKS_AT.set(u32::MAX);
    slice.iter_mut().for_each(|value| *value.0 = 0);

    world.rewind(before).unwrap();
    assert!(query.iter(&world).map(|value| *value.0).eq(0..100));
}

#[test]
fn slices_can_be_collected_and_written_on_other_threads() {
    let mut world = World::new();
    world.spawn_batch((0..700).map(Page256::new));
    world.spawn_batch((0..700).map(|n| (Page256::new(n), Plain::new(n))));
    world.clear_trackers();

    let mut query = world.query::<&mut Page256>();
    let slices: Vec<SliceMut<Page256>> = query.slices_mut(&mut world).collect();
    std::thread::scope(|threads| {
        for mut slice in slices {
            threads.spawn(move || slice[0].set(1));
        }
    });
    assert_eq!(changed::<Page256>(&world), 1_400);
}

#[test]
fn two_queries_of_one_system_share_a_sparse_column() {
    fn swap(
        mut marked: Query<&mut Page16Sparse, With<Marker>>,
        mut others: Query<&mut Page16Sparse, Without<Marker>>,
    ) {
        for (mut ours, mut theirs) in marked.slices_mut().zip(others.slices_mut()) {
            ours.swap_with_slice(&mut theirs);
        }
    }

    let mut world = World::new();
    let mut pair = |n| {
        let marked = world.spawn((Page16Sparse::new(n), Marker::new(0))).id();
        (marked, world.spawn(Page16Sparse::new(n + 100)).id())
    };
    let pairs: Vec<_> = (0..50).map(&mut pair).collect();
    world.clear_trackers();
    world.run_system_cached(swap).unwrap();

    assert_eq!(changed::<Page16Sparse>(&world), 100);
    for ((marked, other), n) in pairs.into_iter().zip(0..) {
        let value = |entity| world.get::<Page16Sparse>(entity).unwrap().value();
        assert_eq!((value(marked), value(other)), (n + 100, n));
    }
}

#[test]
fn a_branch_that_was_undone_does_not_show_in_the_runs() {
    let mut world = World::new();
    let entities: Vec<_> = world.spawn_batch((0..6).map(PlainSparse::new)).collect();
    let runs =
        |world: &World| Vec::from_iter(world.query::<&PlainSparse>().slices(world).map(<[_]>::len));
    let (before, start) = (runs(&world), world.checkpoint());

    world.entity_mut(entities[1]).remove::<PlainSparse>();
    world.rewind(start).unwrap();
    assert_eq!(runs(&world), before);
}
