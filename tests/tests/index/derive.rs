//! The shapes of type that `#[index]` takes, and the hygiene of what it generates.

#![forbid(unsafe_code)]
#![deny(warnings, unused, rust_2018_idioms, unused_qualifications)]
#![deny(private_bounds, private_interfaces, clippy::pedantic, clippy::nursery)]

use pagemark::prelude::*;

#[no_implicit_prelude]
pub mod bare {
    use ::pagemark as renamed;

    #[derive(::core::clone::Clone, ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash)]
    struct Secret;

    #[derive(renamed::Component)]
    #[component(crate = renamed)]
    pub struct Public {
        #[index]
        secret: Secret,
        #[index(ordered)]
        pub r#type: u8,
        #[index(spatial, cell = Self::CELL * 2.0)]
        pub at: [f32; 2],
    }

    impl Public {
        const CELL: f32 = 4.0;
        pub const ONE: Self = Self {
            secret: Secret,
            r#type: 1,
            at: [0.0; 2],
        };
    }
}

#[test]
fn private_and_raw_fields_are_indexed_without_any_prelude() {
    let mut world = World::new();
    let entity = world.spawn(bare::Public::ONE).id();
    let index = world.index::<bare::Public>();
    assert_eq!(index.by_type().single(&1), Ok(entity));
    assert!(index.by_at().nearest([9.0, 9.0], 1).eq([entity]));
}

#[test]
fn a_type_can_index_itself_and_its_fields() {
    #[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord)]
    #[component(page = 64)]
    #[index(ordered)]
    struct Version(u8, #[index] u8);

    let mut world = World::new();
    let [new, old] = [Version(2, 0), Version(1, 0)].map(|version| world.spawn(version).id());
    let index = world.index::<Version>();
    assert!(index.range(Version(1, 0)..).eq([old, new]));
    assert!(index.by_1().get(&0).eq([new, old]));
}

#[test]
fn an_enum_indexes_its_whole_value() {
    #[derive(Component, Clone, PartialEq, Eq, Hash)]
    #[index]
    enum State {
        Idle,
        Following(Entity),
    }

    let mut world = World::new();
    let leader = world.spawn(State::Idle).id();
    let follower = world.spawn(State::Following(leader)).id();
    let index = world.index::<State>();
    assert_eq!(index.single(&State::Following(leader)), Ok(follower));
}

#[test]
fn a_generic_type_is_indexed_for_the_keys_that_allow_it() {
    #[derive(Component, Clone, PartialEq, Eq, Hash)]
    #[index]
    struct Tagged<'a, K, V = ()>
    where
        K: Copy,
    {
        #[index]
        key: K,
        #[index(ordered)]
        label: &'a str,
        value: V,
    }

    let mut world = World::new();
    let tagged = |key| Tagged {
        key,
        label: "a",
        value: (),
    };
    let entity = world.spawn(tagged(3_u8)).id();
    let index = world.index::<Tagged<'_, u8>>();
    assert_eq!(index.single(&tagged(3)), Ok(entity));
    assert_eq!(index.by_key().single(&3), Ok(entity));
    assert!(index.by_label().range("a".."b").eq([entity]));

    // A float is no hashed key, and the type is still a component.
    let (key, label, value) = (0.5_f32, "b", 7);
    let unindexed = world.spawn(Tagged { key, label, value });
    assert!(unindexed.contains::<Tagged<'_, f32, i32>>());
}

#[test]
fn an_index_adds_nothing_to_a_mut() {
    #[derive(Component)]
    #[component(change = "indexed")]
    struct Summarised;

    assert_eq!(
        size_of::<Mut<'_, bare::Public>>(),
        size_of::<Mut<'_, Summarised>>()
    );
}
