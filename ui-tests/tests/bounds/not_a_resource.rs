//! A component is not a resource.

use pagemark::prelude::*;

#[derive(Component)]
struct Score(u32);

fn main() {
    World::new().insert_resource(Score(0));
}
