//! All the recorders of one type, and of one world.
#![expect(
    unsafe_code,
    reason = "writers reach their recorder through a shared column"
)]

use std::{
    any::TypeId,
    cell::UnsafeCell,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread::{self, ThreadId},
};

use super::{Lane, Period, PreRewindStamps, Recorder, Serial};
use crate::component::change::Exclusive;
use crate::{
    base::{
        tick::{Rebase, Stamp, Stamped},
        type_map::TypeMap,
    },
    component::reclaim::{Batch, Outbox, ValueType},
};

/// The old values of one type. All its columns in a world share it.
pub(crate) struct TypeHistory {
    /// For a writer that has the type to itself.
    main: UnsafeCell<Recorder>,
    shared: Mutex<Shared>,
}

struct Shared {
    ty: ValueType,
    period: Period,
    /// For writers that share the type. A `Mut` with history stays on its thread, so a recorder
    /// for each thread needs no lock. They are boxed so that they stay put.
    by_thread: Vec<(ThreadId, Box<UnsafeCell<Recorder>>)>,
}

// SAFETY: recorders are reached only by pointer or through unsafe methods, and those who use them
// keep a writer apart from everyone else.
unsafe impl Sync for TypeHistory {}

impl TypeHistory {
    pub fn new(ty: ValueType, period: Period) -> Self {
        let shared = Mutex::new(Shared {
            ty,
            period,
            by_thread: Vec::new(),
        });
        Self {
            main: UnsafeCell::new(Recorder::new(ty, period)),
            shared,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The recorder for a writer on this thread.
    #[inline(always)]
    pub fn recorder(&self, exclusive: Option<Exclusive>) -> *mut Recorder {
        if exclusive.is_some() {
            self.main.get()
        } else {
            self.recorder_of_thread()
        }
    }

    fn recorder_of_thread(&self) -> *mut Recorder {
        let (thread, mut shared) = (thread::current().id(), self.lock());
        if let Some((_, recorder)) = shared.by_thread.iter().find(|(owner, _)| *owner == thread) {
            return recorder.get();
        }
        let recorder = Box::new(UnsafeCell::new(Recorder::new(shared.ty, shared.period)));
        shared.by_thread.push_mut((thread, recorder)).1.get()
    }

    /// Every recorder.
    ///
    /// # Safety
    /// Nobody writes the type or edits the history while they are in use.
    pub unsafe fn recorders(&self) -> impl Iterator<Item = &Recorder> + Clone {
        let shared = self.lock();
        let by_thread = Vec::from_iter(shared.by_thread.iter().map(|(_, it)| it.get()));
        // SAFETY: the caller guarantees that nobody writes, and only an edit frees a box.
        [self.main.get()]
            .into_iter()
            .chain(by_thread)
            .map(|recorder| unsafe { &*recorder })
    }
}

/// The histories of a world's types. It is part of the storage, and every `Mut` borrows that, so
/// `&mut self` proves that no recorder is in use.
#[derive(Default)]
pub(crate) struct TypeHistories {
    /// In the order of their first use, each with the kind of its columns.
    all: Vec<(TypeId, Arc<TypeHistory>)>,
    by_kind: TypeMap<usize>,
    /// For every tracked kind, with history or not.
    pre_rewind_stamps: TypeMap<Arc<PreRewindStamps>>,
    period: Period,
}

impl TypeHistories {
    pub fn get_or_add(&mut self, kind: TypeId, ty: ValueType) -> Arc<TypeHistory> {
        let index = *self.by_kind.entry(kind).or_insert_with(|| {
            self.all
                .push((kind, Arc::new(TypeHistory::new(ty, self.period))));
            self.all.len() - 1
        });
        Arc::clone(&self.all[index].1)
    }

    pub fn pre_rewind_stamps(&mut self, kind: TypeId) -> Arc<PreRewindStamps> {
        Arc::clone(self.pre_rewind_stamps.entry(kind).or_default())
    }

    #[inline]
    pub fn find(&self, kind: TypeId) -> Option<&TypeHistory> {
        self.by_kind.get(&kind).map(|&index| &*self.all[index].1)
    }

    pub fn all(&self) -> impl Iterator<Item = (TypeId, &TypeHistory)> {
        self.all.iter().map(|(kind, history)| (*kind, &**history))
    }

    /// Edits every lane, and then goes on in `period`.
    fn edit(&mut self, period: Period, mut edit: impl FnMut(&mut Lane)) {
        self.period = period;
        for (_, type_history) in &self.all {
            let mut shared = type_history.lock();
            shared.period = period;
            // SAFETY: `&mut self` keeps every other user of the storage away.
            let main = unsafe { &mut *type_history.main.get() };
            let by_thread = shared.by_thread.iter_mut().map(|(_, it)| it.get_mut());
            for recorder in by_thread.chain([main]) {
                recorder.lanes_mut().for_each(&mut edit);
                recorder.begin(period);
            }
            // Threads come and go, and their recorders must not pile up.
            let is_used = |it: &Recorder| it.lanes().any(|(lane, _)| !lane.is_unused());
            shared.by_thread.retain_mut(|(_, it)| is_used(it.get_mut()));
        }
    }

    /// Starts the period of a new checkpoint.
    pub fn mark(&mut self, checkpoint: Serial, period: Period) {
        self.edit(period, |lane| lane.mark(checkpoint));
    }

    /// Removes the nodes written after `checkpoint`, and starts its period again.
    pub fn truncate(&mut self, checkpoint: Serial, period: Period, undone: &mut Vec<Batch>) {
        self.edit(period, |lane| lane.truncate(checkpoint, undone));
    }

    pub fn forget_before(&mut self, checkpoint: Serial, outbox: &mut Outbox) {
        self.edit(self.period, |lane| lane.forget_before(checkpoint, outbox));
    }

    pub fn forget_all(&mut self, outbox: &mut Outbox) {
        self.edit(Period::IDLE, |lane| lane.forget_all(outbox));
    }

    /// Frees the spare pages, and the pre-rewind stamps of the entities that are gone.
    pub fn shrink_to_fit(&mut self, is_alive: impl Fn(u32) -> bool) {
        self.edit(self.period, Lane::shrink_to_fit);
        for pre_rewind_stamps in self.pre_rewind_stamps.values() {
            // SAFETY: `&mut self` keeps every other user of the storage away.
            unsafe { pre_rewind_stamps.retain(&is_alive) };
        }
    }

    /// # Safety
    /// Nobody writes any type with history meanwhile.
    pub unsafe fn lanes(&self) -> impl Iterator<Item = &Lane> {
        // SAFETY: the same contract.
        let recorders = self
            .all()
            .flat_map(|(_, type_history)| unsafe { type_history.recorders() });
        recorders.flat_map(Recorder::lanes).map(|(lane, _)| lane)
    }
}

impl Stamped for TypeHistories {
    fn stamps_in_use(&mut self, found: &mut dyn FnMut(&[Stamp])) {
        // SAFETY: `&mut self` keeps every other user of the storage away.
        unsafe { self.lanes() }.for_each(|lane| lane.stamps_in_use(found));
        self.pre_rewind_stamps
            .values()
            .for_each(|stamps| stamps.stamps_in_use(found));
    }

    fn renumber(&mut self, rebase: &Rebase) {
        let mut period = self.period;
        rebase.apply(&mut period.checkpoint);
        self.edit(period, |lane| lane.renumber(rebase));
        // SAFETY: `&mut self` keeps every other user of the storage away.
        self.pre_rewind_stamps
            .values()
            .for_each(|stamps| unsafe { stamps.renumber(rebase) });
    }
}

#[cfg(test)]
mod tests;
