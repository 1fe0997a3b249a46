//! Generated code is clean under strict lints. Clippy's are checked by `cargo clippy --all-targets`.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused, rust_2018_idioms, future_incompatible)]
#![deny(private_bounds, private_interfaces, refining_impl_trait)]
#![deny(single_use_lifetimes, unused_lifetimes, unused_qualifications)]
#![deny(clippy::pedantic, clippy::nursery)]

use pagemark::prelude::*;

#[derive(Component, PartialEq, Eq, Debug)]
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
