//! Only a struct is a bundle, and the refusal is not repeated where the type is used.

use pagemark::prelude::*;

#[derive(Component, Clone, Copy)]
struct Sword;

#[derive(Bundle)]
enum Loadout {
    Unarmed,
    Armed(Sword),
}

#[derive(Bundle)]
union Either {
    sword: Sword,
}

fn main() {
    World::new().spawn(Loadout::Unarmed);
}
