//! Loom's types, with the parts of `Condvar` and of rayon that loom lacks.
#![expect(unsafe_code, reason = "scoped threads")]

use std::{marker::PhantomData, sync::LockResult, time::Duration};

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

pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    Builder::new().stack_size(1 << 16).spawn(work).unwrap()
}

pub(crate) fn current_num_threads() -> usize {
    2
}

pub(crate) fn yield_now() -> Option<rayon_core::Yield> {
    None
}

/// Each job has a thread of its own, so none is buried under another as rayon's can be.
pub(crate) struct Scope<'scope> {
    jobs: std::sync::Mutex<Vec<JoinHandle<()>>>,
    invariant: PhantomData<fn(&'scope ()) -> &'scope ()>,
}

impl<'scope> Scope<'scope> {
    pub fn spawn(&self, job: impl FnOnce(&Self) + Send + 'scope) {
        let job: Box<dyn FnOnce() + Send + '_> = Box::new(move || job(self));
        // SAFETY: `in_place_scope` joins every job before the scope or `'scope` ends.
        let job: Box<dyn FnOnce() + Send> = unsafe { std::mem::transmute(job) };
        let handle = spawn(job);
        self.jobs.lock().unwrap().push(handle);
    }
}

pub(crate) fn in_place_scope<'scope>(work: impl FnOnce(&Scope<'scope>)) {
    let scope = Scope {
        jobs: std::sync::Mutex::default(),
        invariant: PhantomData,
    };
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&scope)));
    let next = || scope.jobs.lock().unwrap().pop();
    std::iter::from_fn(next).for_each(|job| job.join().unwrap());
    outcome.unwrap_or_else(|payload| std::panic::resume_unwind(payload));
}
