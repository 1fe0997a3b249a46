//! Each wrong way to write `crate`.

use pagemark::prelude::*;

#[derive(Component)]
#[component(crate = "pagemark")]
struct Quoted;

#[derive(Bundle)]
#[bundle(crate)]
struct NoValue;

fn main() {}
