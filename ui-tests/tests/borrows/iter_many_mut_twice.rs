//! The list may name an entity twice, so only one item is lent at a time.

use pagemark::prelude::*;

#[derive(Component)]
struct Hp(u32);

fn hold_two(world: &mut World, entity: Entity) {
    let mut query = world.query::<&mut Hp>();
    let mut items = query.iter_many_mut(world, [entity, entity]);
    let first = items.fetch_next();
    let second = items.fetch_next();
    drop((first, second));
}

fn main() {}
