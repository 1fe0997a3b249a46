//! Short ways to set a world up and to question it.

use pagemark::prelude::*;
use pagemark_tests::components::{Kind, Sample};

/// Sizes at which a table is filtered row by row, by pages, and with a journal.
pub const TABLE_SIZES: [usize; 3] = [8, 300, 2_000];

/// A world of `rows` entities, numbered from 0, in which nothing counts as changed.
pub fn settled<B: Sample>(rows: usize) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch((0..rows as u32).map(B::new)).collect();
    world.clear_trackers();
    (world, entities)
}

/// The entities that `F` admits, ascending.
pub fn matching<F: QueryFilter>(world: &World) -> Vec<Entity> {
    let mut entities: Vec<_> = world.query_filtered::<Entity, F>().iter(world).collect();
    entities.sort();
    entities
}

pub fn write<T: Kind>(world: &mut World, entity: Entity) {
    world.get_mut::<T>(entity).unwrap().set(u32::MAX);
}

#[track_caller]
pub fn assert_mentions(message: &str, words: &str) {
    assert!(
        message.contains(words),
        "{message:?} does not mention {words:?}"
    );
}
