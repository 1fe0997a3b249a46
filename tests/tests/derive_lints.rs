//! Generated code is clean under strict lints. Clippy's are checked by `cargo clippy --all-targets`.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused, rust_2018_idioms, future_incompatible)]
#![deny(private_bounds, private_interfaces, refining_impl_trait)]
#![deny(single_use_lifetimes, unused_lifetimes, unused_qualifications)]
#![deny(clippy::pedantic, clippy::nursery)]

use pagemark::prelude::*;

pagemark_tests::check_layouts!();

#[derive(Component, Clone, PartialEq, Eq, Debug)]
#[component(change = "indexed", page = 64, storage = "SparseSet")]
struct Secret(u8);

/// A public component with a private field type.
#[derive(Component)]
pub struct Wrapper<'a, T>(Secret, &'a T);

/// A public resource with a private field type.
#[derive(Resource)]
pub struct Vault(Secret);

/// A public bundle with a private field type.
#[derive(Bundle)]
pub struct Spy<T> {
    secret: Secret,
    _cover: T,
}

/// A bundle with nothing to convert.
#[derive(Bundle)]
pub struct Empty;

/// A component whose derive must not count as a use.
#[deprecated]
#[derive(Component)]
pub struct Legacy;

/// A bundle whose mention of a deprecated type is already excused.
#[expect(deprecated, reason = "the derive must add no warning of its own")]
#[derive(Bundle)]
pub struct Veteran(Legacy);

/// A public component with an accessor of a private type, and one that nobody calls.
#[derive(Component, Clone)]
#[component(history = "fields", reclaim)]
pub struct Diary<'a, T> {
    secret: Secret,
    /// A public field.
    pub cover: &'a T,
}

/// A resource whose names are already excused.
#[expect(
    non_snake_case,
    non_camel_case_types,
    reason = "the derive must add no warning of its own"
)]
#[derive(Resource, Clone, Copy)]
#[resource(history = "fields")]
pub struct foreign_stats {
    /// As another language spells it.
    pub maxHP: u8,
    /// A field whose accessor must not count as a use.
    #[deprecated]
    pub old: u8,
}

#[test]
fn accessors_can_have_private_types() {
    let mut world = World::new();
    let mut entity = world.spawn(Diary {
        secret: Secret(1),
        cover: &2_u8,
    });
    let mut diary = entity.get_mut::<Diary<'_, u8>>().unwrap();
    assert_eq!(diary.fields().secret(), &Secret(1));
}

/// A public parameter with a private field type.
#[derive(SystemParam)]
pub struct Peek<'w, 's, T: Component>(Query<'w, 's, (&'static Secret, &'static T)>);

/// A public message with a private field type.
#[derive(Message)]
pub struct Whisper(Secret);

/// A public set.
#[derive(SystemSet, Debug, PartialEq, Eq, Hash)]
pub struct Covert;

#[test]
fn public_parameters_and_messages_can_have_private_field_types() {
    let mut world = World::new();
    world.spawn((Secret(1), Vault(Secret(0))));
    world.write_message(Whisper(Secret(2)));
    let sum = |peek: Peek<'_, '_, Vault>, mut heard: MessageReader<'_, '_, Whisper>| {
        peek.0.single().unwrap().0.0 + heard.read().next().unwrap().0.0
    };
    assert_eq!(world.run_system_cached(sum).unwrap(), 3);
}

#[test]
fn public_types_can_have_private_field_types() {
    let mut world = World::new();
    world.insert_resource(Vault(Secret(1)));
    assert_eq!(world.resource::<Vault>().0, Secret(1));

    let entity = world.spawn(Spy {
        secret: Secret(2),
        _cover: (Wrapper(Secret(3), &4_u8), Empty),
    });
    let wrapper = entity.get::<Wrapper<'_, u8>>().unwrap();
    assert_eq!(entity.get::<Secret>(), Some(&Secret(2)));
    assert_eq!((&wrapper.0, wrapper.1), (&Secret(3), &4));
}
