//! Query data and filters cannot stand in for each other.

use pagemark::prelude::*;

#[derive(Component)]
struct Hp(u32);

fn filter_as_data(world: &World) {
    world.query::<With<Hp>>();
}

fn data_as_filter(world: &World) {
    world.query_filtered::<Entity, &Hp>();
}

fn component_as_data(world: &World) {
    world.query::<Hp>();
}

fn main() {}
