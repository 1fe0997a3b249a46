//! An unknown option is answered with the known ones.

use pagemark::prelude::*;

#[derive(Component)]
#[component(chnage = "indexed")]
struct Misspelt;

#[derive(Bundle)]
#[bundle(storage = "SparseSet")]
struct OnABundle;

#[derive(Resource)]
#[resource(change = "none")]
struct OnAResource;

fn main() {}
