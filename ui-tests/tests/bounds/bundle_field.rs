//! A field that is not a bundle is reported at that field.

use pagemark::prelude::*;

#[derive(Component)]
struct Hp(u32);

struct Speed(f32);

#[derive(Bundle)]
struct Soldier {
    hp: Hp,
    speed: Speed,
    orders: Vec<Hp>,
}

fn main() {}
