//! The readers in a world that came from a snapshot.

use pagemark::{
    all::*,
    snapshot::{Loaded, Registry, Schema},
};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(change = "indexed")]
struct Health(u32);

#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
struct Hidden;

struct Game;

impl Schema for Game {
    fn register(types: &mut impl Registry) {
        types.component::<Health>("health");
        types.component::<Hidden>("hidden");
    }
}

/// A loaded world with two shown entities and a hidden one. The first has a reused index.
fn loaded() -> (World, [Entity; 3]) {
    let mut world = World::new();
    let gone = world.spawn(Health(0)).id();
    world.despawn(gone);
    let entities = [1, 2, 3].map(|health| world.spawn(Health(health)).id());
    world.entity_mut(entities[2]).insert(Hidden);
    let bytes = bincode::serialize(&world.snapshot::<Game>().unwrap()).unwrap();
    let loaded: Loaded<Game> = bincode::deserialize(&bytes).unwrap();
    (loaded.into_world(), entities)
}

#[test]
fn all_that_was_loaded_enters_and_is_then_followed() {
    fn lists(changes: QueryChanges<&Health, Without<Hidden>>) -> [Vec<Entity>; 3] {
        [
            changes.left().collect(),
            changes.entered().map(|it| it.0).collect(),
            changes.updated().map(|it| it.0).collect(),
        ]
    }
    let (mut world, [a, b, c]) = loaded();
    let run = |world: &mut World| world.run_system_cached(lists).unwrap();
    assert_eq!(run(&mut world), [vec![], vec![a, b], vec![]]);
    assert_eq!(run(&mut world), [[]; 3]);

    world.despawn(a);
    world.get_mut::<Health>(b).unwrap().0 = 7;
    world.entity_mut(c).remove::<Hidden>();
    assert_eq!(run(&mut world), [[a], [c], [b]]);
}

#[test]
fn loaded_values_are_new_and_then_old() {
    fn values(health: ValueChanges<Health>) -> Vec<(Entity, Option<u32>, Option<u32>)> {
        let plain = |it: Change<Health>| (it.entity, it.old.map(|it| it.0), it.new.map(|it| it.0));
        health.iter().map(plain).collect()
    }
    let (mut world, [a, b, c]) = loaded();
    let run = |world: &mut World| world.run_system_cached(values).unwrap();
    let all = [(a, None, Some(1)), (b, None, Some(2)), (c, None, Some(3))];
    assert_eq!(run(&mut world), all);

    world.despawn(a);
    world.get_mut::<Health>(b).unwrap().0 = 7;
    assert_eq!(run(&mut world), [(a, Some(1), None), (b, Some(2), Some(7))]);
}
