//! Attributes that are not a list of options.

use pagemark::prelude::*;

#[derive(Component)]
#[component]
struct Bare;

#[derive(Component)]
#[component = "indexed"]
struct Assigned;

#[derive(Component)]
#[component("indexed")]
struct Unnamed;

#[derive(Component)]
#[component(change = "indexed" page = 64)]
struct MissingComma;

#[derive(Component)]
#[component(change = "indexed",, page = 64)]
struct ExtraComma;

fn main() {}
