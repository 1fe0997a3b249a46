//! What reads of the past have worked out, kept for the next read.

use std::{
    any::TypeId,
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::{
    base::{entity::Entity, tick::Stamp},
    component::{
        history::{Serial, WriteIndex},
        private_resource,
    },
    storage::{RemovedAt, Step, Storage, UndoCursor},
    world::Extension,
};

/// The kind of column, the index of the entity, and where the value is if the life has ended.
type LifeKey = (TypeId, u32, Option<RemovedAt>);

/// A world has one while it records. Nothing is indexed until the past is read.
#[derive(Default)]
pub(super) struct PastCache(Mutex<Indexes>);

private_resource!(PastCache);

#[derive(Default)]
pub(super) struct Indexes {
    /// The edition of the undo log that these were made from.
    edition: u64,
    /// How many checkpoints were forgotten since. Their entries do no harm, but take room.
    forgotten: usize,
    chains: HashMap<LifeKey, WriteIndex<Stamp>>,
    lifespans: HashMap<Entity, Lifespan>,
    /// For each kind with history, and entity: its removed values, oldest first.
    removed: HashMap<(TypeId, Entity), Vec<RemovedAt>>,
    /// How much of the undo log is in `lifespans` and `removed`.
    cursor: UndoCursor,
}

/// The checkpoints after which an entity was spawned and despawned.
#[derive(Clone, Copy, Default)]
pub(super) struct Lifespan {
    pub spawned: Option<Serial>,
    pub despawned: Option<Serial>,
}

impl PastCache {
    pub const EXTENSION: Extension = Extension {
        history_bytes: |world| {
            (world.get_resource::<Self>()).map_or(0, |it| it.bytes(&world.storage))
        },
        shrink_to_fit: |world| {
            if let Some(cache) = world.get_resource::<Self>() {
                *cache.lock() = Indexes::default();
            }
        },
        ..Extension::of::<Self>()
    };

    fn lock(&self) -> MutexGuard<'_, Indexes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The indexes, emptied first if the undo log has made them invalid.
    pub fn current(&self, storage: &Storage) -> MutexGuard<'_, Indexes> {
        let (mut indexes, edition) = (self.lock(), storage.undo().edition());
        if indexes.edition != edition {
            *indexes = Indexes {
                edition,
                ..Indexes::default()
            };
        }
        indexes
    }

    /// Starts afresh once about half of what is indexed has been forgotten.
    pub fn note_forgotten(&self, checkpoints: usize, kept: usize) {
        let mut indexes = self.lock();
        indexes.forgotten += checkpoints;
        if indexes.forgotten >= kept {
            *indexes = Indexes::default();
        }
    }

    fn bytes(&self, storage: &Storage) -> usize {
        fn table_bytes<K, V>(map: &HashMap<K, V>) -> usize {
            // An eighth of the buckets stay empty, and each has a byte of its own.
            map.capacity() * 8 / 7 * (size_of::<(K, V)>() + 1)
        }

        let indexes = self.current(storage);
        let (chains, removed) = (&indexes.chains, &indexes.removed);
        table_bytes(chains)
            + table_bytes(&indexes.lifespans)
            + table_bytes(removed)
            + chains.values().map(WriteIndex::bytes).sum::<usize>()
            + removed.values().map(Vec::capacity).sum::<usize>() * size_of::<RemovedAt>()
    }
}

impl Indexes {
    pub fn chain(&mut self, life: LifeKey) -> &mut WriteIndex<Stamp> {
        self.chains.entry(life).or_default()
    }

    pub fn lifespan(&mut self, storage: &Storage, entity: Entity) -> Lifespan {
        self.catch_up(storage);
        self.lifespans.get(&entity).copied().unwrap_or_default()
    }

    /// The values of one kind that left an entity after `since`, oldest first.
    pub fn removed(
        &mut self,
        storage: &Storage,
        of: (TypeId, Entity),
        since: Serial,
    ) -> &[RemovedAt] {
        self.catch_up(storage);
        let all = self.removed.get(&of).map_or(&[][..], Vec::as_slice);
        &all[all.partition_point(|at| at.checkpoint < since)..]
    }

    fn catch_up(&mut self, storage: &Storage) {
        let spans = &mut self.lifespans;
        storage.undo().read_on(
            &mut self.cursor,
            |step, after| match step {
                Step::Spawned(entity) => spans.entry(entity).or_default().spawned = Some(after),
                Step::Despawned(entity, _) => {
                    spans.entry(entity).or_default().despawned = Some(after)
                }
                _ => {}
            },
            |kind, owner, at| self.removed.entry((kind, owner)).or_default().push(at),
        );
    }
}
