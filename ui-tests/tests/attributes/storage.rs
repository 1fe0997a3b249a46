//! Each wrong way to write `storage`.

use pagemark::prelude::*;

#[derive(Component)]
#[component(storage = "sparse")]
struct UnknownStorage;

#[derive(Component)]
#[component(storage = SparseSet)]
struct Unquoted;

fn main() {}
