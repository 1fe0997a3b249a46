//! Loom's types, with the parts of `Condvar` and of rayon that loom lacks.

use std::{sync::LockResult, time::Duration};

use loom::thread::{Builder, JoinHandle};
pub(crate) use loom::{
    sync::{
        Mutex, MutexGuard,
        atomic::{AtomicBool, AtomicU8, AtomicU64},
    },
    thread_local,
};

#[derive(Default)]
pub(crate) struct Condvar(loom::sync::Condvar);

/// No wait times out, so a model that would need it to shows as a deadlock.
pub(crate) struct InTime;

impl InTime {
    pub fn timed_out(&self) -> bool {
        false
    }
}

impl Condvar {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }

    pub fn wait_while<'a, T>(
        &self,
        mut guard: MutexGuard<'a, T>,
        mut waits: impl FnMut(&mut T) -> bool,
    ) -> LockResult<MutexGuard<'a, T>> {
        while waits(&mut guard) {
            guard = self.0.wait(guard)?;
        }
        Ok(guard)
    }

    pub fn wait_timeout_while<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        _: Duration,
        waits: impl FnMut(&mut T) -> bool,
    ) -> LockResult<(MutexGuard<'a, T>, InTime)> {
        Ok((self.wait_while(guard, waits).unwrap(), InTime))
    }
}

/// Each task has a thread of its own, so none is buried under another as rayon's can be.
pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    Builder::new().stack_size(1 << 16).spawn(work).unwrap()
}

pub(crate) fn current_num_threads() -> usize {
    2
}

pub(crate) fn yield_now() -> Option<rayon_core::Yield> {
    None
}

/// As in a pool, where no state is in a `static`, which would outlive one run of the model.
pub(crate) fn current_thread_index() -> Option<usize> {
    Some(0)
}
