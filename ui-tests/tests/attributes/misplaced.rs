//! Options in places where they would do nothing.

use pagemark::prelude::*;

#[derive(Component)]
struct OnAField {
    #[component(change = "indexed")]
    hp: u32,
}

#[derive(Component)]
enum InAnEnum {
    #[component(storage = "SparseSet")]
    Idle,
    Moving(#[component(change = "none")] f32),
}

#[derive(Component)]
union InAUnion {
    #[component(change = "none")]
    bits: u32,
}

#[derive(Bundle)]
struct InABundle(#[bundle(crate = pagemark)] OnAField);

#[derive(Resource)]
struct InAResource(#[resource(crate = pagemark)] u32);

#[derive(Resource)]
#[component(change = "indexed")]
struct ComponentOptionOnAResource;

#[derive(Bundle)]
#[component(storage = "SparseSet")]
struct ComponentOptionOnABundle;

fn main() {}
