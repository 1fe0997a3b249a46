//! Finding the rows that changed. Only the reader is counted, except in the tiny frames.

use pagemark::prelude::*;

use crate::counted;
use crate::values::{ROWS, Value, bump_each, populate, populate_fragments, sum};

/// Few enough that an indexed column notes them one by one.
const FEW: usize = ROWS as usize / 100;

fn read<T: Value, F: QueryFilter>(world: &World) -> u64 {
    let mut query = world.query_filtered::<&T, F>();
    // A query's first run finds its tables, which a program does once.
    let mut found = sum(query.iter(world));
    counted(&mut || found += sum(query.iter(world)));
    found
}

pub fn scattered<T: Value + Tracked, const PERCENT: usize>() -> u64 {
    let (mut world, entities) = populate::<T>();
    bump_each::<T>(&mut world, &entities[..entities.len() * PERCENT / 100]);
    read::<T, Changed<T>>(&world)
}

pub fn clustered<T: Value + Tracked>() -> u64 {
    let (mut world, mut entities) = populate::<T>();
    entities.sort();
    bump_each::<T>(&mut world, &entities[FEW..2 * FEW]);
    read::<T, Changed<T>>(&world)
}

pub fn all<T: Value + Tracked>() -> u64 {
    let (mut world, _) = populate::<T>();
    world
        .query::<&mut T>()
        .iter_mut(&mut world)
        .for_each(|mut value| value.bump());
    read::<T, Changed<T>>(&world)
}

pub fn added<T: Value + Tracked>() -> u64 {
    let mut world = World::new();
    world.spawn_batch((0..ROWS).map(T::new));
    read::<T, Added<T>>(&world)
}

pub fn in_fragments<T: Value + Tracked, const WRITES: usize>() -> u64 {
    let (mut world, entities) = populate_fragments::<T>();
    bump_each::<T>(&mut world, &entities[..WRITES]);
    read::<T, Changed<T>>(&world)
}

/// A hundred whole frames in a world of ten entities, one of which is written.
pub fn tiny_frames<T: Value + Tracked>() -> u64 {
    let mut world = World::new();
    let entities: Vec<_> = world.spawn_batch((0..10).map(T::new)).collect();
    let mut query = world.query_filtered::<&T, Changed<T>>();
    let mut found = 0;
    counted(&mut || {
        for written in entities.chunks(1).cycle().take(100) {
            world.clear_trackers();
            bump_each::<T>(&mut world, written);
            found += sum(query.iter(&world));
        }
    });
    found
}

/// Defines the 14-way `Or` for the columns `$kind<0>` to `$kind<13>`, of which one is written.
macro_rules! any_of_14 {
    ($name:ident, $kind:ident) => {
        any_of_14!($name, $kind: 1 2 3 4 5 6 7 8 9 10 11 12 13);
    };
    ($name:ident, $kind:ident: $($n:literal)*) => {
        pub fn $name() -> u64 {
            use crate::values::$kind;
            let (mut world, entities) = populate::<$kind>();
            for &entity in &entities {
                world.entity_mut(entity).insert(($($kind::<$n>::new(0),)*));
            }
            world.clear_trackers();
            let written: Vec<_> = entities.iter().step_by(entities.len() / FEW).copied().collect();
            bump_each::<$kind>(&mut world, &written);
            read::<$kind, Or<($(Changed<$kind<$n>>,)* Changed<$kind>)>>(&world)
        }
    };
}
any_of_14!(any_ticked, Ticked);
any_of_14!(any_indexed, Indexed);
