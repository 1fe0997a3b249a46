//! Finishing a run of drops although one of them panics.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
};

/// The first panic of several calls. Unlike a drop guard, it does not abort on a second one.
#[derive(Default)]
pub(super) struct DeferredPanic(Option<Box<dyn Any + Send>>);

impl DeferredPanic {
    #[inline]
    pub fn run(&mut self, call: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(call)) {
            self.0.get_or_insert(panic);
        }
    }

    #[inline]
    pub fn resume(self) {
        if let Some(panic) = self.0 {
            resume_unwind(panic);
        }
    }
}
