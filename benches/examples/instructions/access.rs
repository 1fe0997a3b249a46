//! Reading and writing values.

use pagemark::prelude::*;

use crate::counted;
use crate::values::{Value, bump_each, populate, populate_fragments, sum, total};

pub fn get<T: Value>() -> u64 {
    let (world, entities) = populate::<T>();
    let mut found = 0;
    counted(&mut || found = sum(entities.iter().filter_map(|&e| world.get::<T>(e))));
    found
}

pub fn get_mut<T: Value>() -> u64 {
    let (mut world, entities) = populate::<T>();
    counted(&mut || bump_each::<T>(&mut world, &entities));
    total::<T>(&world)
}

pub fn query_get_mut<T: Value>() -> u64 {
    let (mut world, entities) = populate::<T>();
    let mut query = world.query::<&mut T>();
    counted(&mut || {
        for &entity in &entities {
            let value = query.get_mut(&mut world, entity);
            value.expect("it has one").bump();
        }
    });
    total::<T>(&world)
}

pub fn iter_mut<T: Value>() -> u64 {
    let (mut world, _) = populate::<T>();
    let mut query = world.query::<&mut T>();
    counted(&mut || {
        for mut value in query.iter_mut(&mut world) {
            value.bump();
        }
    });
    total::<T>(&world)
}

/// As a system does it: the query is borrowed once, for every call.
pub fn view_get_mut<T: Value>() -> u64 {
    let (mut world, entities) = populate::<T>();
    let mut state = world.query::<&mut T>();
    counted(&mut || {
        let mut query = state.query_mut(&mut world);
        for &entity in &entities {
            query.get_mut(entity).expect("it has one").bump();
        }
    });
    total::<T>(&world)
}

pub fn iter<T: Value>() -> u64 {
    let (world, _) = populate::<T>();
    let mut query = world.query::<&T>();
    let mut found = 0;
    counted(&mut || found = sum(query.iter(&world)));
    found
}

pub fn for_each<T: Value>() -> u64 {
    bump_all::<T>(populate::<T>().0)
}

pub fn for_each_in_fragments<T: Value>() -> u64 {
    bump_all::<T>(populate_fragments::<T>().0)
}

fn bump_all<T: Value>(mut world: World) -> u64 {
    let mut query = world.query::<&mut T>();
    counted(&mut || {
        query
            .iter_mut(&mut world)
            .for_each(|mut value| value.bump())
    });
    total::<T>(&world)
}
