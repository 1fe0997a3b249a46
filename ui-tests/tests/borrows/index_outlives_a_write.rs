use pagemark::prelude::*;

#[derive(Component)]
struct Unit(#[index] u8);

fn main() {
    let mut world = World::new();
    for entity in world.index::<Unit>().by_0().get(&1) {
        world.despawn(entity);
    }
}
