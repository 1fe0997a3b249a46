//! What reads of the past have worked out, kept for the next read.

use std::{
    any::TypeId,
    collections::{HashMap, VecDeque},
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
    /// How many checkpoints have ended since. Their entries do no harm, but take room.
    ended: usize,
    chains: HashMap<LifeKey, Chain>,
    /// The number and the checkpoint's stamp of each rewind that no later one has gone beyond.
    rewinds: Vec<(u64, Stamp)>,
    lifespans: HashMap<Entity, Lifespan>,
    /// For each kind with history, and entity: its removed values, oldest first.
    removed: HashMap<(TypeId, Entity), VecDeque<RemovedAt>>,
    /// The part of the undo log that is in `lifespans` and `removed`. It starts at the oldest
    /// checkpoint that was read.
    indexed: Option<(Serial, UndoCursor)>,
}

#[derive(Default)]
struct Chain {
    writes: WriteIndex<Stamp>,
    /// The number of the last rewind that it has followed.
    rewinds: u64,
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

    /// Takes out what a rewind to `checkpoint`, which has `stamp`, is about to undo.
    pub fn before_rewind(&self, storage: &Storage, checkpoint: Serial, stamp: Stamp) {
        let mut indexes = self.current(storage);
        let kept = storage.undo().place_from(checkpoint) + 1;
        indexes.note_ended(storage.undo().kept() - kept, kept);
        indexes.unindex_edits(storage, checkpoint);
        // Each chain follows when it is next read, so that a rewind visits none.
        if !indexes.chains.is_empty() {
            let (number, rewinds) = (indexes.last_rewind() + 1, &mut indexes.rewinds);
            rewinds.truncate(rewinds.partition_point(|&(_, earlier)| earlier < stamp));
            rewinds.push((number, stamp));
        }
    }

    /// Starts afresh once about half of what is indexed has been forgotten or undone.
    pub fn note_ended(&self, checkpoints: usize, kept: usize) {
        self.lock().note_ended(checkpoints, kept);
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
            + indexes.rewinds.capacity() * size_of::<(u64, Stamp)>()
            + chains.values().map(|it| it.writes.bytes()).sum::<usize>()
            + removed.values().map(VecDeque::capacity).sum::<usize>() * size_of::<RemovedAt>()
    }
}

impl Indexes {
    fn note_ended(&mut self, checkpoints: usize, kept: usize) {
        self.ended += checkpoints;
        if self.ended >= kept {
            *self = Self::default();
        }
    }

    fn last_rewind(&self) -> u64 {
        self.rewinds.last().map_or(0, |&(number, _)| number)
    }

    /// The index of a chain, less the nodes that rewinds may have removed.
    pub fn chain(&mut self, life: LifeKey) -> &mut WriteIndex<Stamp> {
        let last_rewind = self.last_rewind();
        let Chain { writes, rewinds } = self.chains.entry(life).or_default();
        if *rewinds != last_rewind {
            let followed = (self.rewinds).partition_point(|(number, _)| number <= rewinds);
            let (_, checkpoint) = self.rewinds[followed];
            while writes.pop_if(|&written| written > checkpoint).is_some() {}
            // This has the value at the checkpoint, and may have been kept after it.
            writes.pop_if(|_| true);
            *rewinds = last_rewind;
        }
        writes
    }

    /// It may leave out what happened before `since`.
    pub fn lifespan(&mut self, storage: &Storage, entity: Entity, since: Serial) -> Lifespan {
        self.index_edits(storage, since);
        self.lifespans.get(&entity).copied().unwrap_or_default()
    }

    /// The values of one kind that left an entity after `since`, oldest first.
    pub fn removed(
        &mut self,
        storage: &Storage,
        of: (TypeId, Entity),
        since: Serial,
    ) -> impl Iterator<Item = RemovedAt> {
        self.index_edits(storage, since);
        (self.removed.get(&of).into_iter())
            .flat_map(move |all| all.range(all.partition_point(|at| at.checkpoint < since)..))
            .copied()
    }

    /// Makes the index cover the edits from `since` to the present.
    fn index_edits(&mut self, storage: &Storage, since: Serial) {
        let (first, cursor) = (self.indexed).get_or_insert_with(|| (since, UndoCursor::at(since)));
        let (undo, spans) = (storage.undo(), &mut self.lifespans);
        let mut note_step = |step, after| match step {
            Step::Spawned(entity) => spans.entry(entity).or_default().spawned = Some(after),
            Step::Despawned(entity, _) => spans.entry(entity).or_default().despawned = Some(after),
            _ => {}
        };
        if since < *first {
            let mut older = Vec::new();
            let collect = |kind, owner, at| older.push(((kind, owner), at));
            undo.read_on(&mut UndoCursor::at(since), *first, &mut note_step, collect);
            for (key, at) in older.into_iter().rev() {
                self.removed.entry(key).or_default().push_front(at);
            }
            *first = since;
        }
        undo.read_on(cursor, Serial::MAX, note_step, |kind, owner, at| {
            self.removed.entry((kind, owner)).or_default().push_back(at);
        });
    }

    /// Takes the edits after `checkpoint` out of the index.
    fn unindex_edits(&mut self, storage: &Storage, checkpoint: Serial) {
        let Some((first, cursor)) = &mut self.indexed else {
            return;
        };
        if checkpoint <= *first {
            (self.lifespans, self.removed, self.indexed) = Default::default();
        } else if checkpoint <= cursor.checkpoint() {
            let (spans, end) = (&mut self.lifespans, cursor.checkpoint() + 1);
            let undo_step = |step, _| match step {
                Step::Spawned(entity) => _ = spans.remove(&entity),
                Step::Despawned(entity, _) => {
                    spans.entry(entity).and_modify(|span| span.despawned = None);
                }
                _ => {}
            };
            let undo_removal = |kind, owner, _| {
                if let Some(all) = self.removed.get_mut(&(kind, owner)) {
                    all.truncate(all.partition_point(|at| at.checkpoint < checkpoint));
                    if all.is_empty() {
                        self.removed.remove(&(kind, owner));
                    }
                }
            };
            *cursor = UndoCursor::at(checkpoint);
            (storage.undo()).read_on(
                &mut UndoCursor::at(checkpoint),
                end,
                undo_step,
                undo_removal,
            );
        }
    }
}
