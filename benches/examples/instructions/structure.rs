//! Spawning and despawning entities, and adding and removing components.

use pagemark::prelude::*;

use crate::counted;
use crate::values::{ROWS, Value, populate, total};

pub fn spawn<T: Value>() -> u64 {
    let mut world = World::new();
    counted(&mut || (0..ROWS).for_each(|n| _ = world.spawn(T::new(n))));
    total::<T>(&world)
}

pub fn spawn_batch<T: Value>() -> u64 {
    let mut world = World::new();
    counted(&mut || _ = world.spawn_batch((0..ROWS).map(T::new)));
    total::<T>(&world)
}

pub fn despawn<T: Value>() -> u64 {
    let (mut world, entities) = populate::<T>();
    counted(&mut || entities[1..].iter().for_each(|&e| _ = world.despawn(e)));
    total::<T>(&world)
}

fn insert_on<Extra: Value>(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        world.entity_mut(entity).insert(Extra::new(1));
    }
}

pub fn insert<T: Value, Extra: Value>() -> u64 {
    let (mut world, entities) = populate::<T>();
    counted(&mut || insert_on::<Extra>(&mut world, &entities));
    total::<Extra>(&world)
}

pub fn remove<T: Value, Extra: Value>() -> u64 {
    let (mut world, entities) = populate::<T>();
    insert_on::<Extra>(&mut world, &entities);
    counted(&mut || {
        for &entity in &entities[1..] {
            world.entity_mut(entity).remove::<Extra>();
        }
    });
    total::<Extra>(&world)
}
