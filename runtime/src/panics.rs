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
                self.0.get_or_insert(payload);
                None
            }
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
