//! The rows that were fetched one at a time for writing, oldest first.
//!
//! Scattered writes would dirty most pages of a column. So a point fetch appends an entry here,
//! and points its `Mut` at the entry in place of the page. The write itself is the same store.
//!
//! Random access is bound by the instructions between its cache misses. So after a streak of scattered
//! fetches the journal lays out blank entries, which the next fetches take with one comparison.
#![expect(unsafe_code, reason = "a pointer leads to the next blank")]

mod entries;

use std::sync::atomic::AtomicU32;

use entries::Entries;
pub(crate) use entries::Entry;

use super::{RowMask, WORD};
use crate::base::{memory::prefetch, tick::Stamp};

/// A column of fewer rows is scanned faster than a journal is kept.
const LEAST_ROWS: usize = 512;

/// With 12 bytes an entry, the journal takes at most 3/8 of a byte a row.
const ROWS_PER_ENTRY: usize = 32;

/// The entries that a fetch of one row makes room for, so that a small journal is allocated once.
const LEAST_ROOM: usize = 32;

/// An entry, and the mark that ends the blanks.
const ROOM_TO_GO_ON: usize = 2;

/// A streak of this many scattered fetches is expected to go on for as long again.
const LEAST_STREAK: usize = 16;

/// The most blanks at a time, and so the most entries that a cluster after a streak can waste.
const MOST_BLANKS: usize = 256;

/// Stands in for `last_row` while blanks are being taken, which does not keep it up.
const IN_BLANKS: usize = usize::MAX;

#[derive(Default)]
pub(crate) struct Journal {
    /// `Mut`s point into this, so `note` may not move or remove any.
    entries: Entries,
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

    /// Whether the last fetches took blanks, or were to.
    #[inline(always)]
    pub fn is_in_streak(&self) -> bool {
        self.last_row == IN_BLANKS
    }

    /// Appends an entry, if there is room. It does not touch older entries.
    #[inline]
    pub fn note(&mut self, row: usize, now: Stamp) -> Option<&AtomicU32> {
        let entries = self.entries.edit();
        (entries.len() < entries.capacity())
            .then(|| &entries.push_mut(Entry::unwritten(row, now)).written)
    }

    /// Like `note`, if there is a blank. It first calls `open_column`, unless an `offer` at this tick
    /// shows that to have been done.
    ///
    /// # Safety
    /// `now` is a stamp of the clock.
    #[inline(always)]
    pub unsafe fn take_blank(
        &mut self,
        row: usize,
        now: Stamp,
        open_column: impl FnOnce(),
    ) -> Option<&AtomicU32> {
        // SAFETY: the clock ends at `LAST_STAMP`.
        unsafe { self.entries.take_blank(row, now, open_column) }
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
        if self.is_in_streak() {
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
        if self.lacks_room(ROOM_TO_GO_ON, rows) {
            self.make_room(LEAST_ROOM, rows, evict);
        }
        self.note(row, now)?;
        self.streak += 1;
        if self.streak >= LEAST_STREAK {
            self.entries.lay_blanks(self.streak, now);
            (self.streak, self.last_row) = ((self.streak * 2).min(MOST_BLANKS - 1), IN_BLANKS);
        }
        self.in_use().last().map(|entry| &entry.written)
    }

    /// Starts loading the next blank, and returns whether there is one.
    #[inline(always)]
    pub fn prefetch_blank(&self) -> bool {
        self.entries.prefetch_blank()
    }

    #[inline(always)]
    fn in_use(&self) -> &[Entry] {
        self.entries.in_use()
    }

    #[inline]
    pub fn lacks_room(&self, fetches: usize, rows: usize) -> bool {
        self.entries.capacity() - self.entries.len() < fetches && rows >= LEAST_ROWS
    }

    fn may_grow(&self, rows: usize) -> bool {
        let capacity = self.entries.capacity();
        rows / ROWS_PER_ENTRY > capacity + capacity / 4
    }

    /// Grows towards the limit for `rows`; once there, hands the older half to `evict`.
    #[cold]
    pub fn make_room(&mut self, fetches: usize, rows: usize, evict: impl FnMut(Entry)) {
        let (len, capacity) = (self.entries.len(), self.entries.capacity());
        if self.may_grow(rows) {
            let room = (len + fetches).max(capacity * 2).min(rows / ROWS_PER_ENTRY);
            self.entries.edit().reserve_exact(room - len);
        } else if len > capacity / 2 {
            self.evict_oldest(len - capacity / 2, evict);
        }
    }

    fn evict_oldest(&mut self, count: usize, evict: impl FnMut(Entry)) {
        self.entries.edit().drain(..count).for_each(evict);
        self.doubtful = self.doubtful.saturating_sub(count);
    }

    /// If the fetches at `now` alone have filled it, with at least `least` entries, it drops all but the
    /// newest. Returns whether it did, in which case the caller must mark every row as fetched.
    #[inline]
    pub fn drop_flood(&mut self, now: Stamp, rows: usize, least: usize) -> bool {
        let len = self.entries.len();
        let is_flooded = self.lacks_room(ROOM_TO_GO_ON, rows)
            && len >= least
            && !self.may_grow(rows)
            && (self.in_use().first()).is_some_and(|oldest| oldest.fetched == now);
        if is_flooded {
            self.evict_oldest(len - 1, drop);
        }
        is_flooded
    }

    pub fn clear(&mut self, evict: impl FnMut(Entry)) {
        self.evict_oldest(self.entries.len(), evict);
    }

    #[inline]
    pub fn doubt_all(&mut self) {
        if !self.entries.has_only(self.doubtful) {
            self.doubtful = self.entries.len();
        }
    }

    /// The index of the first entry fetched after `since`, in time that grows with their number.
    #[inline(always)]
    fn first_after(&self, since: Stamp) -> usize {
        // Among many tables each has few, which are counted with no branch to mispredict.
        match self.in_use().last_chunk::<4>() {
            Some([older, newest @ ..]) if older.fetched <= since => {
                self.entries.len() - newest.iter().filter(|it| it.fetched > since).count()
            }
            _ => self.search_first_after(since),
        }
    }

    fn search_first_after(&self, since: Stamp) -> usize {
        let (entries, len) = (self.in_use(), self.entries.len());
        let mut reach = 4;
        while reach < len && entries[len - reach].fetched > since {
            reach *= 8;
        }
        let start = len.saturating_sub(reach);
        start + entries[start..].partition_point(|entry| entry.fetched <= since)
    }

    #[inline]
    pub fn fetches_after(&self, since: Stamp) -> usize {
        self.entries.len() - self.first_after(since)
    }

    /// Starts loading the newest entries.
    #[inline]
    pub fn prefetch_newest(&self) {
        let end = self.in_use().as_ptr_range().end;
        prefetch(end.wrapping_sub(1));
        prefetch(end.wrapping_sub(4));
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
        (checked, exact.iter().map(Entry::row_mask))
    }

    /// The entries fetched after `since`, unless one of them is `doubtful`.
    #[inline(always)]
    pub fn exact_after(&self, since: Stamp) -> Option<&[Entry]> {
        let first = self.first_after(since);
        (first >= self.doubtful).then(|| &self.in_use()[first..])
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
