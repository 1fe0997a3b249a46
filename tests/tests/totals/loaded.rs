//! Totals in a world that came from a snapshot.

use pagemark::{
    all::*,
    snapshot::{Loaded, Registry, Schema},
};
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize)]
#[component(change = "indexed")]
struct Weight(f32);

struct Game;

impl Schema for Game {
    fn register(types: &mut impl Registry) {
        types.component::<Weight>("weight");
        types.relationship::<ChildOf>("parent");
    }
}

struct Cargo;

impl Total for Cargo {
    type Data = (&'static ChildOf, &'static Weight);
    type Filter = ();
    type Key = Entity;
    type Value = f32;

    fn part((link, weight): (&ChildOf, &Weight)) -> (Entity, f32) {
        (link.parent(), weight.0)
    }

    fn combine(a: &f32, b: &f32) -> f32 {
        a + b
    }
}

fn bits(world: &World) -> Vec<(Entity, usize, u32)> {
    let cargo = world.totals::<Cargo>();
    (cargo.iter())
        .map(|(ship, total)| (*ship, cargo.count(ship), total.to_bits()))
        .collect()
}

#[test]
fn a_loaded_world_has_the_same_bits_and_keeps_them_through_edits() {
    let mut world = World::new();
    let ships = [(); 2].map(|()| world.spawn_empty().id());
    let crates = Vec::from_iter((0..200).map(|n| {
        let weight = Weight(1.0 / (n + 1) as f32);
        world.spawn((weight, ChildOf(ships[n % 2]))).id()
    }));
    assert_eq!(bits(&world).len(), 2);
    crates
        .iter()
        .step_by(7)
        .for_each(|&it| _ = world.despawn(it));

    let bytes = bincode::serialize(&world.snapshot::<Game>().unwrap()).unwrap();
    let loaded: Loaded<Game> = bincode::deserialize(&bytes).unwrap();
    let (mut loaded, saved) = (loaded.into_world(), bits(&world));
    assert_eq!(bits(&loaded), saved);

    for world in [&mut world, &mut loaded] {
        world.get_mut::<Weight>(crates[1]).unwrap().0 = 9.5;
        world.entity_mut(crates[2]).insert(ChildOf(ships[1]));
        world.despawn(crates[3]);
        world.spawn((Weight(0.3), ChildOf(ships[0])));
    }
    assert_ne!(bits(&loaded), saved);
    assert_eq!(bits(&loaded), bits(&world));
}
