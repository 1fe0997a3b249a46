//! What a save needs to know of a log.

use std::{collections::vec_deque, sync::Arc};

use super::{Backlog, Cursor, NOT_STARTED};
use crate::base::sync::{AtomicU64, Ordering::Relaxed, PoisonError};

/// A log, without the type of its entries.
pub(crate) trait AnyLog {
    /// The number of the next entry.
    fn next_number(&self) -> u64;

    /// A cursor of a log that this has replaced is at 0.
    fn place_of(&self, cursor: &Arc<AtomicU64>) -> u64;

    /// The same, without a search among the log's readers.
    fn place_of_cursor(&self, cursor: &Cursor) -> u64;

    /// How many entries a reader at `place` would get.
    fn count_from(&self, place: u64) -> u64;
}

impl<T> AnyLog for Backlog<T> {
    fn next_number(&self) -> u64 {
        self.end()
    }

    fn place_of(&self, cursor: &Arc<AtomicU64>) -> u64 {
        let readers = self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let is_ours = (readers.iter()).any(|(next, _)| next.as_ptr() == Arc::as_ptr(cursor));
        if is_ours { cursor.load(Relaxed) } else { 0 }
    }

    fn place_of_cursor(&self, cursor: &Cursor) -> u64 {
        if cursor.log == self.id {
            cursor.next.load(Relaxed)
        } else {
            0
        }
    }

    fn count_from(&self, place: u64) -> u64 {
        self.entries_from(place).len() as u64
    }
}

impl<T> Backlog<T> {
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
