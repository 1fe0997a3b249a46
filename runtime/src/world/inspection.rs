//! Who needs the stamps of each type in one world, for the inspector.
//!
//! A reader is noted when it is made, and not when it runs, because it may be older than any
//! inspector. There is an entry for each distinct name, so making one again and again adds nothing.
//! Without the feature `inspect`, noting a reader does nothing.
#![cfg_attr(not(feature = "inspect"), allow(dead_code))]

use std::{
    any::TypeId,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use crate::{
    base::{sync::AtomicU64, type_map::TypeMap},
    world::World,
};

const ENABLED: bool = cfg!(feature = "inspect");

/// What a reader needs a type's stamps for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    ChangedFilter,
    AddedFilter,
    Ref,
    /// To follow every write, as indexes, checksums and watchers do.
    Feed,
}

#[derive(Clone, Copy)]
pub(crate) enum ReaderKind<'a> {
    /// With the tick of its last run.
    System(&'a Arc<AtomicU64>),
    /// With a function that gives the size of its maps.
    Index(fn(&World) -> usize),
    /// A query outside any system, or a part of pagemark such as a checksum.
    Other,
}

#[derive(Clone)]
pub(crate) struct StampReader {
    pub name: &'static str,
    pub need: Need,
    /// The last run of each system of this name that may still exist. Empty if this is no system.
    pub last_runs: Vec<Weak<AtomicU64>>,
    pub index_bytes: Option<fn(&World) -> usize>,
}

type StampReaders = TypeMap<Vec<StampReader>>;

impl World {
    /// Notes the reader `name`. `list_needs` shows each type whose stamps it needs, and what for.
    #[inline]
    pub(crate) fn note_reader(
        &self,
        name: &'static str,
        kind: ReaderKind<'_>,
        list_needs: impl FnOnce(&mut dyn FnMut(TypeId, Need)),
    ) {
        if ENABLED {
            list_needs(&mut |id, need| self.note_need(id, name, need, kind));
        }
    }

    /// Notes that `name`, a part of pagemark, follows every write of `T`.
    pub(crate) fn note_follower<T: 'static>(&self, name: &'static str) {
        self.note_reader(name, ReaderKind::Other, |note| {
            note(TypeId::of::<T>(), Need::Feed)
        });
    }

    /// Notes a call of `get_ref`. That is a hot path, so only an inspected world does.
    #[inline]
    pub(crate) fn note_get_ref<T: 'static>(&self) {
        if ENABLED && self.storage.is_inspected() {
            self.note_need(TypeId::of::<T>(), "get_ref", Need::Ref, ReaderKind::Other);
        }
    }

    fn note_need(&self, id: TypeId, name: &'static str, need: Need, kind: ReaderKind<'_>) {
        let mut all = self.stamp_readers();
        let readers = all.entry(id).or_default();
        let is_same = |reader: &StampReader| (reader.need, reader.name) == (need, name);
        let reader = match readers.iter().position(is_same) {
            Some(index) => &mut readers[index],
            None => readers.push_mut(StampReader {
                name,
                need,
                last_runs: Vec::new(),
                index_bytes: None,
            }),
        };
        match kind {
            ReaderKind::System(last_run) => {
                let (known, last_run) = (&mut reader.last_runs, Arc::downgrade(last_run));
                known.retain(|other| other.strong_count() != 0 && !other.ptr_eq(&last_run));
                known.push(last_run);
            }
            ReaderKind::Index(bytes) => reader.index_bytes = Some(bytes),
            ReaderKind::Other => {}
        }
    }

    fn stamp_readers(&self) -> MutexGuard<'_, StampReaders> {
        let all = self.record::<Mutex<StampReaders>>();
        all.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lends the readers of the type `id`, in the order that they were made. `look` must not make
    /// a reader, nor wait for one.
    pub(crate) fn readers_of<T>(&self, id: TypeId, look: impl FnOnce(&[StampReader]) -> T) -> T {
        look(self.stamp_readers().get(&id).map_or(&[], Vec::as_slice))
    }
}
