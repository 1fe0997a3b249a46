//! A query cannot ask about changes to a component that does not track them.

use pagemark::prelude::*;

#[derive(Component)]
#[component(change = "none")]
struct Scratch(u32);

fn changed(world: &World) {
    world.query_filtered::<Entity, Changed<Scratch>>();
}

fn added(world: &World) {
    world.query_filtered::<Entity, Added<Scratch>>();
}

fn by_ref(world: &World) {
    world.query::<Ref<Scratch>>();
}

fn main() {}
