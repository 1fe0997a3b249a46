//! What a world holds must be able to cross threads.

use pagemark::prelude::*;

#[derive(Component)]
struct Pointer(*const u8);

#[derive(Component)]
struct Wrapper<T>(T);

fn main() {
    World::new().spawn(Wrapper(std::rc::Rc::new(0_u8)));
}
