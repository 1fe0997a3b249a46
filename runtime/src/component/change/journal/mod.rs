//! The rows that were fetched one at a time for writing, oldest first.
//!
//! Scattered writes would dirty most pages of a column. So a point fetch appends an entry here,
//! and points its `Mut` at the entry in place of the page. The write itself is the same store.
//!
//! Random access is bound by the instructions between its cache misses. So after a streak of scattered
//! fetches the journal lays out blank entries, which the next fetches take with no further test.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{RowMask, WORD};
use crate::base::{
    memory::prefetch,
    tick::{NEVER, Stamp},
};

/// A column of fewer rows is scanned faster than a journal is kept.
const LEAST_ROWS: usize = 512;

/// With 12 bytes an entry, the journal takes at most 3/8 of a byte a row.
const ROWS_PER_ENTRY: usize = 32;

/// A streak of this many scattered fetches is expected to go on for as long again.
const LEAST_STREAK: usize = 16;

/// The most blanks at a time, and so the most entries that a cluster after a streak can waste.
const MOST_BLANKS: usize = 256;

/// Stands in for `last_row` while blanks are being taken, which does not keep it up.
const IN_BLANKS: usize = usize::MAX;

/// The default is a blank.
#[derive(Default)]
pub(crate) struct Entry {
    pub row: u32,
    fetched: Stamp,
    /// `fetched` once the `Mut` has been written through, and `NEVER` until then.
    pub written: AtomicU32,
}

static_assertions::const_assert_eq!(NEVER, 0);

#[derive(Default)]
pub(crate) struct Journal {
    /// The first `len` are in use, and the others are blank. `Mut`s point into this, so only
    /// `make_room` and `clear` may move or remove entries.
    entries: Vec<Entry>,
    len: usize,
    /// Rows were removed after this many entries, so those may now name another row or none.
    doubtful: usize,
    /// The last row that was fetched.
    last_row: usize,
    /// How many fetches in a row have had entries or blanks. It stays below `MOST_BLANKS`.
    streak: usize,
}

impl Journal {
    /// Whether `row` is far from the last row that was asked about. Neighbouring rows get no entries, as
    /// readers find them faster through their page.
    #[inline]
    pub fn wants(&mut self, row: usize) -> bool {
        let last_row = std::mem::replace(&mut self.last_row, row);
        (row / WORD).wrapping_sub(last_row / WORD) > 1
    }

    /// Notes that `row` was fetched, and needs no entry.
    #[inline(always)]
    pub fn pass_over(&mut self, row: usize) {
        self.last_row = row;
    }

    /// Appends an entry, if there is room. It does not touch older entries.
    #[inline]
    pub fn note(&mut self, row: usize, now: Stamp) -> Option<&AtomicU32> {
        if self.len == self.entries.capacity() {
            return None;
        }
        self.entries.truncate(self.len);
        self.len += 1;
        let entry = self.entries.push_mut(Entry {
            row: row as u32,
            fetched: now,
            written: AtomicU32::new(NEVER),
        });
        Some(&entry.written)
    }

    /// Like `note`, if there is a blank. It borrows all entries, so no `Mut` may be in use.
    #[inline(always)]
    pub fn take_blank(&mut self, row: usize, now: Stamp) -> Option<&AtomicU32> {
        let entry = self.entries.get_mut(self.len)?;
        self.len += 1;
        (entry.row, entry.fetched) = (row as u32, now);
        Some(&entry.written)
    }

    /// Like `wants` and then `note`, for a fetch that found no blank. It makes room in a column of
    /// `rows`, and lays out blanks during a streak. No `Mut` may be in use.
    #[inline]
    pub fn offer(
        &mut self,
        row: usize,
        now: Stamp,
        rows: usize,
        evict: impl FnMut(Entry),
    ) -> Option<&AtomicU32> {
        let last_noted = self.in_use().last().map(|entry| entry.row as usize);
        if self.last_row == IN_BLANKS {
            self.last_row = last_noted.unwrap_or(0);
        }
        if last_noted != Some(self.last_row) {
            self.streak = 0;
        }
        // A neighbour that was fetched at an earlier tick is no sign of a cluster.
        let is_first_of_tick = self.in_use().last().is_some_and(|last| last.fetched != now);
        if !self.wants(row) && !is_first_of_tick {
            return None;
        }
        if self.lacks_room(1, rows) {
            self.make_room(1, rows, evict);
        }
        self.note(row, now)?;
        self.streak += 1;
        if self.streak >= LEAST_STREAK {
            let end = (self.len + self.streak).min(self.entries.capacity());
            self.entries.resize_with(end, Entry::default);
            (self.streak, self.last_row) = ((self.streak * 2).min(MOST_BLANKS - 1), IN_BLANKS);
        }
        Some(&self.entries[self.len - 1].written)
    }

    /// Where the next entry will go, unless there has never been one.
    #[inline(always)]
    pub fn next_address(&self) -> Option<*const Entry> {
        (self.entries.capacity() != 0).then(|| self.entries.as_ptr().wrapping_add(self.len))
    }

    #[inline(always)]
    fn in_use(&self) -> &[Entry] {
        &self.entries[..self.len]
    }

    #[inline]
    pub fn lacks_room(&self, fetches: usize, rows: usize) -> bool {
        self.entries.capacity() - self.len < fetches && rows >= LEAST_ROWS
    }

    /// Grows towards the limit for `rows`; once there, hands the older half to `evict`.
    #[cold]
    pub fn make_room(&mut self, fetches: usize, rows: usize, evict: impl FnMut(Entry)) {
        self.entries.truncate(self.len);
        let (len, capacity) = (self.len, self.entries.capacity());
        let limit = rows / ROWS_PER_ENTRY;
        if limit > capacity + capacity / 4 {
            self.entries
                .reserve_exact((len + fetches).max(capacity * 2).min(limit) - len);
        } else if len > capacity / 2 {
            let evicted = len - capacity / 2;
            self.entries.drain(..evicted).for_each(evict);
            self.len -= evicted;
            self.doubtful = self.doubtful.saturating_sub(evicted);
        }
    }

    pub fn clear(&mut self, evict: impl FnMut(Entry)) {
        self.entries.truncate(std::mem::take(&mut self.len));
        self.entries.drain(..).for_each(evict);
        self.doubtful = 0;
    }

    #[inline]
    pub fn doubt_all(&mut self) {
        self.doubtful = self.len;
    }

    /// The index of the first entry fetched after `since`, in time that grows with their number.
    #[inline]
    fn first_after(&self, since: Stamp) -> usize {
        let (entries, len) = (self.in_use(), self.len);
        let mut reach = 2;
        while reach < len && entries[len - reach].fetched > since {
            reach *= 8;
        }
        let start = len.saturating_sub(reach);
        start + entries[start..].partition_point(|entry| entry.fetched <= since)
    }

    #[inline]
    pub fn fetches_after(&self, since: Stamp) -> usize {
        self.len - self.first_after(since)
    }

    /// Starts loading the newest entries.
    #[inline]
    pub fn prefetch_newest(&self) {
        let end = self.in_use().as_ptr_range().end;
        prefetch(end.wrapping_sub(1));
        prefetch(end.wrapping_sub(3));
    }

    /// Some of them may be gone, or not have been written.
    #[inline]
    pub fn rows_fetched_after(&self, since: Stamp) -> impl Iterator<Item = usize> {
        (self.in_use()[self.first_after(since)..].iter()).map(|entry| entry.row as usize)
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
        let (doubtful, exact) =
            self.in_use()[first..].split_at(self.doubtful.saturating_sub(first));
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
