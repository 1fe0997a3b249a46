//! A query on `&World` only reads, even if its data is `&mut T`.

use pagemark::prelude::*;

#[derive(Component)]
struct Hp(u32);

fn by_iter(world: &World) {
    for hp in world.query::<&mut Hp>().iter(world) {
        hp.0 = 0;
    }
}

fn by_get(world: &World, entity: Entity) {
    world.query::<&mut Hp>().get(world, entity).unwrap().0 = 0;
}

fn main() {}
