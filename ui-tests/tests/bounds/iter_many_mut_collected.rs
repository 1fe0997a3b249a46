//! The list may name an entity twice, so its mutable items cannot be collected.

use pagemark::prelude::*;

#[derive(Component)]
struct Hp(u32);

fn collect(world: &mut World, entity: Entity) {
    let mut query = world.query::<&mut Hp>();
    let _ = Vec::from_iter(query.iter_many_mut(world, [entity, entity]));
}

fn main() {}
