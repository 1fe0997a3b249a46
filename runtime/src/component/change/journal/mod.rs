//! The rows that were fetched one at a time for writing, oldest first.
//!
//! Scattered writes would dirty most pages of a column. So a point fetch appends an entry here,
//! and points its `Mut` at the entry in place of the page. The write itself is the same store.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{RowMask, WORD};
use crate::base::tick::{NEVER, Stamp};

/// A column of fewer rows is scanned faster than a journal is kept.
const LEAST_ROWS: usize = 1024;

/// With 12 bytes an entry, the journal takes at most 3/8 of a byte a row.
const ROWS_PER_ENTRY: usize = 32;

pub(crate) struct Entry {
    pub row: u32,
    fetched: Stamp,
    /// `fetched` once the `Mut` has been written through, and `NEVER` until then.
    pub written: AtomicU32,
}

#[derive(Default)]
pub(crate) struct Journal {
    /// `Mut`s point into this, so only `make_room` and `clear` may move or remove entries.
    entries: Vec<Entry>,
    /// Rows were removed after this many entries, so those may now name another row or none.
    doubtful: usize,
    last_word: usize,
}

impl Journal {
    /// Whether `row` is far from the last row that was asked about. Neighbouring rows get no entries, as
    /// readers find them faster through their page.
    #[inline]
    pub fn wants(&mut self, row: usize) -> bool {
        let last_word = std::mem::replace(&mut self.last_word, row / WORD);
        (row / WORD).wrapping_sub(last_word) > 1
    }

    /// Appends an entry, if there is room.
    #[inline]
    pub fn note(&mut self, row: usize, now: Stamp) -> Option<&AtomicU32> {
        let entry = Entry {
            row: row as u32,
            fetched: now,
            written: AtomicU32::new(NEVER),
        };
        (self.entries.len() != self.entries.capacity())
            .then(|| &self.entries.push_mut(entry).written)
    }

    #[inline]
    pub fn lacks_room(&self, fetches: usize, rows: usize) -> bool {
        self.entries.capacity() - self.entries.len() < fetches && rows >= LEAST_ROWS
    }

    /// Grows towards the limit for `rows`; once there, hands the older half to `evict`.
    pub fn make_room(&mut self, fetches: usize, rows: usize, evict: impl FnMut(Entry)) {
        let (len, capacity) = (self.entries.len(), self.entries.capacity());
        let limit = rows / ROWS_PER_ENTRY;
        if limit > capacity + capacity / 4 {
            self.entries
                .reserve_exact((len + fetches).max(capacity * 2).min(limit) - len);
        } else if len > capacity / 2 {
            let evicted = len - capacity / 2;
            self.entries.drain(..evicted).for_each(evict);
            self.doubtful = self.doubtful.saturating_sub(evicted);
        }
    }

    pub fn clear(&mut self, evict: impl FnMut(Entry)) {
        self.entries.drain(..).for_each(evict);
        self.doubtful = 0;
    }

    #[inline]
    pub fn doubt_all(&mut self) {
        self.doubtful = self.entries.len();
    }

    /// The index of the first entry fetched after `since`, in time that grows with their number.
    #[inline]
    fn first_after(&self, since: Stamp) -> usize {
        let len = self.entries.len();
        let mut reach = 2;
        while reach < len && self.entries[len - reach].fetched > since {
            reach *= 8;
        }
        let start = len.saturating_sub(reach);
        start + self.entries[start..].partition_point(|entry| entry.fetched <= since)
    }

    #[inline]
    pub fn fetches_after(&self, since: Stamp) -> usize {
        self.entries.len() - self.first_after(since)
    }

    /// The rows written after `since`, among some empty row masks. An entry is exact, which saves a
    /// cache miss on `stamps`, unless it is `doubtful`. Those come first, and are checked.
    #[inline]
    pub fn newer(
        &self,
        stamps: &[Stamp],
        since: Stamp,
    ) -> (
        impl ExactSizeIterator<Item = RowMask>,
        impl ExactSizeIterator<Item = RowMask>,
    ) {
        let first = self.first_after(since);
        let (doubtful, exact) = self.entries[first..].split_at(self.doubtful.saturating_sub(first));
        let checked = doubtful.iter().map(move |entry| {
            let row = entry.row as usize;
            RowMask::of_row(row, stamps.get(row).is_some_and(|&stamp| stamp > since))
        });
        let trusted = |entry: &Entry| {
            RowMask::of_row(entry.row as usize, entry.written.load(Relaxed) != NEVER)
        };
        (checked, exact.iter().map(trusted))
    }
}

impl Journal {
    /// The most entries that a column of so many rows keeps.
    pub fn limit(rows: usize) -> usize {
        if rows < LEAST_ROWS {
            0
        } else {
            rows / ROWS_PER_ENTRY
        }
    }

    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>()
    }
}

#[cfg(test)]
mod tests;
