//! What a save needs to know of a log.

use std::{collections::vec_deque, ops::Range, sync::Arc};

use super::{Backlog, NOT_STARTED};
use crate::base::sync::{AtomicU64, Ordering::Relaxed, PoisonError};

impl<T> Backlog<T> {
    /// From the place of `cursor` to the end. A cursor of a log that this has replaced is at 0.
    pub fn span_from(&self, cursor: &Arc<AtomicU64>) -> Range<u64> {
        let readers = self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let is_ours = (readers.iter()).any(|(next, _)| next.as_ptr() == Arc::as_ptr(cursor));
        (if is_ours { cursor.load(Relaxed) } else { 0 })..self.end()
    }

    /// The place of the reader that is furthest behind.
    pub fn slowest_place(&self) -> Option<u64> {
        let readers = self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let places = (readers.iter()).filter_map(|(next, _)| Some(next.upgrade()?.load(Relaxed)));
        places.filter(|&place| place != NOT_STARTED).min()
    }

    /// What a reader at `place` would get.
    pub fn entries_from(&self, place: u64) -> vec_deque::Iter<'_, T> {
        let read = place
            .clamp(self.hidden, self.end())
            .saturating_sub(self.first);
        self.entries.range(read as usize..)
    }
}
