//! All the recorders of one type.
#![expect(
    unsafe_code,
    reason = "writers reach their recorder through a shared column"
)]

mod all_types;
mod written;

use std::{
    cell::UnsafeCell,
    sync::{Mutex, MutexGuard, PoisonError},
    thread::{self, ThreadId},
};

pub(super) use all_types::Waker;
pub(crate) use all_types::{TypeHistories, UndoneWrites};

use super::Recorder;
use crate::component::{change::Exclusive, reclaim::ValueType};

/// The old values of one type. All its columns in a world share it.
pub(crate) struct TypeHistory {
    /// For a writer that has the type to itself.
    main: UnsafeCell<Recorder>,
    shared: Mutex<Shared>,
}

struct Shared {
    ty: ValueType,
    waker: Waker,
    /// For writers that share the type. A `Mut` with history stays on its thread, so a recorder
    /// for each thread needs no lock. They are boxed so that they stay put.
    by_thread: Vec<(ThreadId, Box<UnsafeCell<Recorder>>)>,
}

// SAFETY: recorders are reached only by pointer or through unsafe methods, and those who use them
// keep a writer apart from everyone else.
unsafe impl Sync for TypeHistory {}

impl TypeHistory {
    fn new(ty: ValueType, waker: Waker) -> Self {
        Self {
            main: UnsafeCell::new(Recorder::asleep(ty, waker.clone())),
            shared: Mutex::new(Shared {
                ty,
                waker,
                by_thread: Vec::new(),
            }),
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
        let recorder = Recorder::asleep(shared.ty, shared.waker.clone());
        let recorder = Box::new(UnsafeCell::new(recorder));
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

    /// Shows every recorder to `edit`.
    ///
    /// # Safety
    /// Nobody else is using the history.
    #[inline]
    unsafe fn edit(&self, mut edit: impl FnMut(&mut Recorder)) {
        // SAFETY: the caller guarantees that nobody else has the recorder.
        edit(unsafe { &mut *self.main.get() });
        self.lock().by_thread.retain_mut(|(_, recorder)| {
            edit(recorder.get_mut());
            // Threads come and go, and their recorders must not pile up.
            (recorder.get_mut().lanes()).any(|(lane, _)| !lane.is_unused())
        });
    }
}

#[cfg(test)]
mod tests;
