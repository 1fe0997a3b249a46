//! Who needs the stamps of each type in one world, for the inspector.
//!
//! A reader is noted when it is made, and not when it runs, because it may be older than any
//! inspector. There is an entry for each distinct name, so making one again and again adds nothing.

use std::{
    any::TypeId,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use crate::{
    base::{tick::Tick, type_map::TypeMap},
    storage::backlog::NOT_STARTED,
    world::World,
};

/// What a reader needs a type's stamps for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    ChangedFilter,
    AddedFilter,
    Ref,
    /// To follow every write, as indexes, checksums and watchers do.
    Feed,
}

#[derive(Clone)]
pub(crate) enum Owner {
    /// The last run of each system of this name that may still exist.
    Systems(Vec<Weak<AtomicU64>>),
    Query,
    /// With what tells the size of its maps.
    Index(fn(&World) -> usize),
    /// A part of pagemark, such as a checksum.
    Other,
}

#[derive(Clone)]
pub(crate) struct StampReader {
    pub name: &'static str,
    pub need: Need,
    pub owner: Owner,
}

impl StampReader {
    /// How many of this reader have run after `tick`. Only a system can tell, so anything else is
    /// taken to have run.
    pub fn runs_after(&self, tick: Tick) -> usize {
        let Owner::Systems(last_runs) = &self.owner else {
            return 1;
        };
        let last_runs = last_runs.iter().filter_map(Weak::upgrade);
        last_runs
            .map(|last_run| last_run.load(Relaxed))
            .filter(|&last_run| last_run > tick && last_run != NOT_STARTED)
            .count()
    }
}

#[derive(Default)]
pub(crate) struct StampReaders(Mutex<TypeMap<Vec<StampReader>>>);

impl StampReaders {
    fn lock(&self) -> MutexGuard<'_, TypeMap<Vec<StampReader>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes a reader of the type `id`, unless it is known.
    pub fn note(&self, id: TypeId, name: &'static str, need: Need, owner: Owner) {
        entry(self.lock().entry(id).or_default(), name, need, owner);
    }

    /// Notes a system that reads the type `id`, unless it is known.
    pub fn note_system(
        &self,
        id: TypeId,
        name: &'static str,
        need: Need,
        last_run: &Arc<AtomicU64>,
    ) {
        let (mut all, last_run) = (self.lock(), Arc::downgrade(last_run));
        let (readers, owner) = (all.entry(id).or_default(), Owner::Systems(Vec::new()));
        if let Owner::Systems(last_runs) = &mut entry(readers, name, need, owner).owner {
            last_runs.retain(|other| other.strong_count() != 0 && !other.ptr_eq(&last_run));
            last_runs.push(last_run);
        }
    }

    /// Lends the readers of the type `id`, in the order that they were made. `look` must not make
    /// a reader, nor wait for one.
    pub fn of<T>(&self, id: TypeId, look: impl FnOnce(&[StampReader]) -> T) -> T {
        look(self.lock().get(&id).map_or(&[], Vec::as_slice))
    }
}

fn entry<'r>(
    readers: &'r mut Vec<StampReader>,
    name: &'static str,
    need: Need,
    owner: Owner,
) -> &'r mut StampReader {
    let is_same = |reader: &StampReader| (reader.need, reader.name) == (need, name);
    match readers.iter().position(is_same) {
        Some(place) => &mut readers[place],
        None => readers.push_mut(StampReader { name, need, owner }),
    }
}

impl World {
    /// Notes that `name`, a part of pagemark, follows every write of `T`.
    pub(crate) fn note_follower<T: 'static>(&self, name: &'static str) {
        self.stamp_readers
            .note(TypeId::of::<T>(), name, Need::Feed, Owner::Other);
    }

    /// Notes a call of `get_ref`. It has no moment of making, so only an inspected world does.
    #[inline]
    pub(crate) fn note_get_ref<T: 'static>(&self) {
        if self.storage.is_inspected() {
            self.stamp_readers
                .note(TypeId::of::<T>(), "get_ref", Need::Ref, Owner::Other);
        }
    }
}
