//! A type without the derive is answered with the derive to add.

use pagemark::prelude::*;

struct Plain;

fn spawn(world: &mut World) {
    world.spawn(Plain);
}

fn get(world: &World, entity: Entity) {
    world.get::<Plain>(entity);
}

fn query(world: &World) {
    world.query::<&Plain>();
}

fn main() {}
