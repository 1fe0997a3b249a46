//! The maps of a declared index are reached only through its accessors.

use pagemark::prelude::*;

#[derive(Component)]
struct Unit {
    #[index]
    team: u8,
}

fn system(units: Index<Unit>) {
    units.get(&1);
    units.0.get(&1);
}

fn main() {}
