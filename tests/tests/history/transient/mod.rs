//! Components that history leaves alone. The random runs lay edits of them over all their others.

mod edits;
mod order;
mod readers;
mod timelines;

use std::sync::Arc;

use pagemark::all::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(transient)]
struct Slot(#[index] u32);

/// It is not `Clone`, and its drops are counted.
#[derive(Component)]
#[component(transient, storage = "SparseSet", change = "none")]
struct Sound(#[expect(dead_code, reason = "it only counts")] Arc<()>);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(history)]
struct Place(u32);

#[derive(Component, Serialize, Deserialize)]
struct Tag;

#[derive(Default)]
struct Sounds(Arc<()>);

impl Sounds {
    fn play(&self) -> Sound {
        Sound(Arc::clone(&self.0))
    }

    fn playing(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }
}

fn slot(world: &World, entity: Entity) -> Option<u32> {
    world.get::<Slot>(entity).map(|slot| slot.0)
}

/// Who has lost a `Slot` since the last call.
fn losses(world: &mut World) -> Vec<Entity> {
    let read = |mut removed: RemovedComponents<Slot>| Vec::from_iter(removed.read());
    world.run_system_cached(read).unwrap()
}
