//! A `crate` path that leads nowhere is reported at the path.

use pagemark::prelude::*;

#[derive(Component)]
#[component(crate = engine)]
struct Hp;

fn main() {}
