//! Ids for the spawns that are queued outside any system.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use super::Queue;
use crate::{
    base::entity::Entity,
    storage::Storage,
    world::{World, WorldId},
};

/// Where and when some ids were promised.
struct Origin {
    world: WorldId,
    /// Set once a rewind has taken them back. `None` if there was no checkpoint.
    undone: Option<Arc<AtomicBool>>,
}

/// The ids that a queue has from an [`IdSource`].
#[derive(Default)]
pub(super) struct Promised {
    count: usize,
    origins: Vec<Origin>,
}

impl Promised {
    pub fn append(&mut self, other: &mut Self) {
        self.count += std::mem::take(&mut other.count);
        self.origins.append(&mut other.origins);
    }

    /// Forgets them, and returns how many there were.
    #[inline]
    pub fn hand_over(&mut self) -> usize {
        self.origins.clear();
        std::mem::take(&mut self.count)
    }

    /// # Panics
    /// If the ids may name other entities in `world`.
    #[track_caller]
    pub fn assert_good_in(&self, world: WorldId) {
        for origin in &self.origins {
            assert!(
                origin.world == world,
                "a `CommandQueue` has spawns whose ids are another world's; apply it to the world that `Commands::new` was given"
            );
            assert!(
                !(origin.undone.as_ref()).is_some_and(|undone| undone.load(Relaxed)),
                "a `CommandQueue` has spawns whose ids a rewind has taken back; apply it before the rewind, or drop it"
            );
        }
    }
}

impl Queue {
    /// Has a flush count as amid spawns until it gets to the present end of this queue.
    pub fn note_spawns(&mut self) {
        self.promised.count += 1;
        self.push(|world, _| world.pending.unspawned -= 1);
    }
}

/// Hands out the ids of one world through a shared borrow.
#[derive(Clone, Copy)]
pub(crate) struct IdSource<'w> {
    pub(super) storage: &'w Storage,
    pub(super) world: WorldId,
}

impl<'w> IdSource<'w> {
    pub fn of(world: &'w World) -> Self {
        let (storage, world) = (&world.storage, world.id);
        Self { storage, world }
    }

    /// An id for the spawn that goes on `queue` next.
    pub fn promise(self, queue: &mut Queue) -> Entity {
        let entity = self.storage.promise_id();
        let (origins, world) = (&mut queue.promised.origins, self.world);
        let undone = self.storage.undo().undone_flag();
        let is_known = origins.last().is_some_and(|last| {
            last.world == world && last.undone.as_ref().map(Arc::as_ptr) == undone.map(Arc::as_ptr)
        });
        if !is_known {
            let undone = undone.cloned();
            origins.push(Origin { world, undone });
        }
        queue.note_spawns();
        entity
    }

    /// Whether the entity exists, or its id is promised.
    pub fn knows(self, entity: Entity) -> bool {
        let directory = self.storage.directory();
        directory.locate(entity).is_some()
            || directory.is_reserved(entity)
            || directory.is_promised(entity)
    }
}
