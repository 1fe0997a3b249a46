//! Finishing a job although parts of it panic.

use std::{
    any::Any,
    panic::{self, AssertUnwindSafe},
};

/// Holds a panic back until the world is in order again.
#[derive(Default)]
#[must_use = "the panic is lost without `resume`"]
pub(crate) struct FirstPanic(Option<Box<dyn Any + Send>>);

impl FirstPanic {
    /// `None` if `work` panics. The hook has reported each panic, so only the first is kept.
    #[inline]
    pub fn catch<T>(&mut self, work: impl FnOnce() -> T) -> Option<T> {
        match panic::catch_unwind(AssertUnwindSafe(work)) {
            Ok(output) => Some(output),
            Err(payload) => {
                self.keep(payload);
                None
            }
        }
    }

    /// Drops each of `values`, whichever of them panic.
    #[inline]
    pub fn drop_each<T>(&mut self, values: impl IntoIterator<Item = T>) {
        (values.into_iter()).for_each(|value| _ = self.catch(|| drop(value)));
    }

    #[cold]
    fn keep(&mut self, payload: Box<dyn Any + Send>) {
        if self.0.is_none() {
            self.0 = Some(payload);
        } else {
            discard(payload);
        }
    }

    #[inline]
    pub fn happened(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub fn resume(self) {
        if let Some(payload) = self.0 {
            panic::resume_unwind(payload);
        }
    }
}

/// Drops the payload of a panic that the hook has reported. Its `Drop` is user code too.
#[cold]
pub(crate) fn discard(payload: Box<dyn Any + Send>) {
    std::mem::forget(panic::catch_unwind(AssertUnwindSafe(|| drop(payload))));
}

/// A point between two steps of an edit, at which the unit tests make it panic.
#[inline(always)]
pub(crate) fn between_steps() {
    #[cfg(test)]
    injected::step();
}

#[cfg(test)]
pub(crate) mod injected {
    use std::{cell::Cell, panic};

    thread_local! {
        static STEPS_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
    }

    pub(super) fn step() {
        let left = STEPS_LEFT.get();
        STEPS_LEFT.set(left.and_then(|left| left.checked_sub(1)));
        if left == Some(0) {
            panic::resume_unwind(Box::new("injected"));
        }
    }

    /// Runs `work` with a panic after so many steps, and returns whether it got that far.
    pub fn panic_after(steps: usize, work: impl FnOnce()) -> bool {
        STEPS_LEFT.set(Some(steps));
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(work));
        let happened = STEPS_LEFT.take().is_none();
        assert!(happened || outcome.is_ok());
        happened
    }
}
