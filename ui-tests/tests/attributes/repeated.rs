//! A repeated option is refused at its second use.

use pagemark::prelude::*;

#[derive(Component)]
#[component(change = "none", change = "indexed")]
struct InOneAttribute;

#[derive(Component)]
#[component(storage = "Table")]
#[component(storage = "Table")]
struct InTwoAttributes;

#[derive(Resource)]
#[resource(crate = pagemark, crate = pagemark)]
struct OnAResource;

fn main() {}
