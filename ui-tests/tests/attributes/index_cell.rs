use pagemark::prelude::*;

const SIGHT: f32 = 8.0;

#[derive(Component)]
struct Position(#[index(spatial, cell = SIGHT - 8.0)] [f32; 2]);

fn main() {}
