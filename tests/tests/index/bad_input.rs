//! Duplicates, and user code that panics.

use std::{
    cell::Cell,
    hash::{Hash, Hasher},
};

use pagemark::prelude::*;
use pagemark_tests::{catch, panic_message};

use crate::upkeep::Id;

#[test]
fn single_says_how_many_have_the_key() {
    let mut world = World::new();
    world.spawn_batch([1, 1, 1].map(Id));
    let index = world.index::<Id>();
    assert_eq!(index.single(&Id(2)), Err(IndexError::NoEntity));
    let error = index.single(&Id(1)).unwrap_err();
    assert!(matches!(
        error,
        IndexError::MultipleEntities { count: 3, .. }
    ));
    assert!(error.to_string().starts_with("3 entities"));
}

thread_local! {
    /// How many more calls of user code succeed.
    static FUSE: Cell<u32> = const { Cell::new(u32::MAX) };
}

fn burn() {
    assert!(FUSE.replace(FUSE.get().wrapping_sub(1)) != 0, "blown");
}

#[derive(Component, PartialEq, Eq)]
#[index]
struct Touchy(u32);

impl Hash for Touchy {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        burn();
        self.0.hash(hasher);
    }
}

impl Clone for Touchy {
    fn clone(&self) -> Self {
        burn();
        Self(self.0)
    }
}

/// `ByValue` clones in its `key`, so this covers a panic there too.
#[test]
fn a_panic_at_any_point_of_catching_up_leaves_the_index_able_to_rebuild() {
    fn keys(index: Index<Touchy, (), ByValue>) -> Vec<u32> {
        index.iter().map(|(key, _)| key.0).collect()
    }

    let mut panics = 0;
    for fuse in 0..60 {
        let mut world = World::new();
        let entities: Vec<_> = world.spawn_batch((0..6).map(Touchy)).collect();
        assert_eq!(keys(world.index_filtered()).len(), 6);
        world.despawn(entities[0]);
        world.get_mut::<Touchy>(entities[1]).unwrap().0 = 10;
        world.spawn_batch((20..24).map(Touchy));

        FUSE.set(fuse);
        let outcome = match fuse % 2 {
            0 => catch(|| keys(world.index_filtered())),
            _ => catch(|| world.run_system_cached(keys).unwrap()),
        };
        FUSE.set(u32::MAX);
        panics += u32::from(outcome.is_err());
        assert_eq!(
            keys(world.index_filtered()),
            [20, 10, 2, 3, 4, 5, 21, 22, 23]
        );
    }
    assert!((15..60).contains(&panics), "{panics}");
}

#[test]
fn keys_without_an_order_are_refused_when_they_meet() {
    #[derive(Component)]
    struct Pair<K>(#[index(ordered)] K);

    let mut world = World::new();
    let [good, bad] = [1.0, f32::NAN].map(|x| world.spawn(Pair((x, 0))).id());
    let message = panic_message(|| world.index::<Pair<(f32, i32)>>());
    assert!(message.contains("have no order"), "{message}");
    world.despawn(bad);
    assert!(
        world
            .index::<Pair<(f32, i32)>>()
            .by_0()
            .range(..)
            .eq([good])
    );
}
