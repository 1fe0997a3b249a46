//! Readers that are made to read their logs now and then, so that a sleeping one neither holds a log
//! back nor misses an event.

use std::{panic::RefUnwindSafe, sync::Weak};

use super::{Events, Storage};
use crate::base::memory::push_weak;

/// So many entries, of all logs together, come between two calls of a [`Drain`].
pub(super) const ENTRIES_PER_DRAIN: usize = 2048;

pub(crate) trait Drain: Send + Sync + RefUnwindSafe {
    /// Reads its logs to their ends. This is amid an edit, so it must run no user code.
    fn drain(&self, events: &Events);
}

#[derive(Default)]
pub(super) struct Drains {
    all: Vec<Weak<dyn Drain>>,
    entries_since: usize,
}

impl Events {
    #[inline]
    pub(super) fn count_for_drains(&mut self, entries: usize) {
        self.drains.entries_since += entries;
        if self.drains.entries_since >= ENTRIES_PER_DRAIN {
            self.call_drains();
        }
    }

    #[cold]
    fn call_drains(&mut self) {
        self.drains.entries_since = 0;
        self.drains.all.retain(|drain| drain.strong_count() != 0);
        for drain in self.drains.all.iter().filter_map(Weak::upgrade) {
            drain.drain(self);
        }
    }
}

impl Storage {
    pub(crate) fn add_drain(&mut self, drain: Weak<dyn Drain>) {
        push_weak(&mut self.events.drains.all, drain);
    }
}
