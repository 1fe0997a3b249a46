//! What reads of the past have worked out, kept for the next read.

use std::{
    any::TypeId,
    collections::HashMap,
    mem,
    sync::{Mutex, MutexGuard, PoisonError},
};

use super::chain::{Burial, ChainIndex};
use crate::{
    base::entity::Entity,
    component::{
        history::{Keeps, Serial},
        private_resource,
    },
    storage::{Step, Storage},
    world::Extension,
};

/// The kind of column, the index of the entity, and where the value is if the life has ended.
type LifeKey = (TypeId, u32, Option<Burial>);

/// A world has one while it records. Nothing is indexed until the past is read.
#[derive(Default)]
pub(super) struct PastCache(Mutex<Indexes>);

private_resource!(PastCache);

#[derive(Default)]
struct Indexes {
    /// The edition of the undo log that these were made from.
    edition: u64,
    /// How many checkpoints were forgotten since. Their entries do no harm, but take room.
    forgotten: usize,
    chains: HashMap<LifeKey, ChainIndex>,
    spans: HashMap<Entity, Span>,
    /// For each kind with history, and entity: its removed values, oldest first.
    burials: HashMap<(TypeId, Entity), Vec<Burial>>,
    read: Progress,
}

/// The checkpoints after which an entity was spawned and despawned.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub spawned: Option<Serial>,
    pub despawned: Option<Serial>,
}

/// How much of the undo log is indexed: all before `checkpoint`, and part of its interval.
#[derive(Default)]
struct Progress {
    checkpoint: Serial,
    steps: usize,
    graves: Vec<usize>,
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

    fn current(&self, storage: &Storage) -> MutexGuard<'_, Indexes> {
        let (mut indexes, edition) = (self.lock(), storage.undo().edition);
        if indexes.edition != edition {
            *indexes = Indexes {
                edition,
                ..Indexes::default()
            };
        }
        indexes
    }

    pub fn with_chain<T>(
        &self,
        storage: &Storage,
        life: LifeKey,
        read: impl FnOnce(&mut ChainIndex) -> T,
    ) -> T {
        read(self.current(storage).chains.entry(life).or_default())
    }

    pub fn span(&self, storage: &Storage, entity: Entity) -> Span {
        self.current(storage)
            .caught_up(storage)
            .spans
            .get(&entity)
            .copied()
            .unwrap_or_default()
    }

    /// The first `most` values of one kind that left an entity after `checkpoint`.
    pub fn burials(
        &self,
        storage: &Storage,
        of: (TypeId, Entity),
        checkpoint: Serial,
        most: usize,
    ) -> Vec<Burial> {
        let mut indexes = self.current(storage);
        let all = indexes
            .caught_up(storage)
            .burials
            .get(&of)
            .map_or(&[][..], Vec::as_slice);
        all[all.partition_point(|&(serial, _)| serial < checkpoint)..]
            .iter()
            .take(most)
            .copied()
            .collect()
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

        let Indexes {
            chains,
            spans,
            burials,
            ..
        } = &*self.current(storage);
        table_bytes(chains)
            + table_bytes(spans)
            + table_bytes(burials)
            + chains.values().map(ChainIndex::bytes).sum::<usize>()
            + burials.values().map(Vec::capacity).sum::<usize>() * size_of::<Burial>()
    }
}

impl Indexes {
    fn caught_up(&mut self, storage: &Storage) -> &Self {
        let undo = storage.undo();
        for interval in undo
            .intervals
            .range(undo.place_from(self.read.checkpoint)..)
        {
            let checkpoint = interval.checkpoint;
            if self.read.checkpoint != checkpoint {
                self.read = Progress {
                    checkpoint,
                    ..Progress::default()
                };
            }
            for step in &interval.edits.steps
                [mem::replace(&mut self.read.steps, interval.edits.steps.len())..]
            {
                match *step {
                    Step::Spawned(entity) => {
                        self.spans.entry(entity).or_default().spawned = Some(checkpoint)
                    }
                    Step::Despawned(entity, _) => {
                        self.spans.entry(entity).or_default().despawned = Some(checkpoint)
                    }
                    _ => {}
                }
            }
            self.read.graves.resize(interval.edits.removed.len(), 0);
            let graves = interval.edits.removed.iter().zip(&mut self.read.graves);
            for (grave, read) in
                graves.filter(|(grave, _)| grave.column.ty().keeps() != Keeps::Nothing)
            {
                for row in mem::replace(read, grave.owners.len())..grave.owners.len() {
                    let key = (grave.column.ty().kind(), grave.owners[row]);
                    self.burials.entry(key).or_default().push((checkpoint, row));
                }
            }
        }
        self
    }
}
