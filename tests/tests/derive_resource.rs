//! `#[derive(Resource)]` takes every shape of type, and makes a tracked component of it too.

use std::fmt::Debug;

use pagemark::prelude::*;

pagemark_tests::check_layouts!();

#[track_caller]
fn assert_stored<R: Resource + Clone + PartialEq + Debug>(value: R) {
    let mut world = World::new();
    world.insert_resource(value.clone());
    assert_eq!(world.remove_resource::<R>(), Some(value));
}

#[derive(Resource, Clone, PartialEq, Debug)]
struct Score(u32);

#[test]
fn structs_and_enums() {
    #[derive(Resource, Clone, PartialEq, Debug)]
    struct Level {
        name: String,
    }
    #[derive(Resource, Clone, PartialEq, Debug)]
    struct Paused;
    #[derive(Resource, Clone, PartialEq, Debug)]
    enum Weather {
        Clear,
        Rain(u8),
    }

    assert_stored(Level {
        name: "docks".into(),
    });
    assert_stored(Score(3));
    assert_stored(Paused);
    assert_stored(Weather::Clear);
    assert_stored(Weather::Rain(2));
}

#[test]
fn each_instance_of_a_generic_type_is_its_own_resource() {
    #[derive(Resource, PartialEq, Debug)]
    struct Ring<T, const N: usize>([T; N])
    where
        T: Copy;

    let mut world = World::new();
    world.insert_resource(Ring([1_u8]));
    world.insert_resource(Ring([2_u8, 3]));
    assert_eq!(world.resource::<Ring<u8, 1>>(), &Ring([1]));
    assert_eq!(world.resource::<Ring<u8, 2>>(), &Ring([2, 3]));
    assert_eq!(world.get_resource::<Ring<i8, 1>>(), None);
}

#[test]
fn writes_are_tracked() {
    let mut world = World::new();
    world.insert_resource(Score(0));
    world.clear_trackers();
    assert!(!world.resource_mut::<Score>().is_changed());

    world.resource_mut::<Score>().0 += 1;
    assert!(world.resource_mut::<Score>().is_changed());
}
