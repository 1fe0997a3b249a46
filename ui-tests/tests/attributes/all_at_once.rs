//! One compile reports every mistake, and nothing at the uses of the faulty types.

use pagemark::prelude::*;

#[derive(Component)]
#[component(sparse, page = 100, storage = "Set")]
struct Unit(#[component(change = "indexed")] u32);

// `page` is not blamed for the misspelt mode.
#[derive(Component)]
#[component(change = "indxed", page = 64)]
struct Hp;

#[derive(Bundle)]
#[bundle(flatten)]
struct Soldier(Unit, Hp);

#[derive(Resource)]
#[resource(unique)]
struct Score;

fn main() {
    let mut world = World::new();
    world.spawn(Soldier(Unit(1), Hp));
    world.insert_resource(Score);
    world.query_filtered::<&Unit, Changed<Hp>>();

    // This error shows that the lines above were type-checked.
    let _: u8 = ();
}
