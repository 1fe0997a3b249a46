//! Upper bounds on a column's stamps, so that a reader can skip what has not changed.
//!
//! This file has the bounds, which writers keep. `scan.rs` has the searches that readers run on them.
#![expect(
    unsafe_code,
    reason = "writers share the journal, and scans read atomics in bulk"
)]

mod scan;

use std::{
    cell::UnsafeCell,
    ops::Range,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use super::{
    Exclusive, WORD,
    column_bounds::ColumnBound,
    journal::{Entry, Journal},
};
use crate::base::{
    memory::prefetch,
    tick::{Rebase, Stamp},
};

/// Bounds on one kind of stamp of one column.
///
/// Invariants: (1) no row is newer than `latest`; (2) with pages, each row is either no newer than
/// its page, its group and `Levels::latest`, or has its last write in the journal.
///
/// Writers that share a column at one time all have the same `now`, the newest stamp in it. So
/// they use plain stores, and no bound moves backwards.
#[derive(Default)]
pub(crate) struct Summary {
    latest: ColumnBound,
    pages: Option<Box<Pages>>,
}

#[derive(Default)]
struct Pages {
    levels: Levels,
    journal: UnsafeCell<Journal>,
}

// SAFETY: the methods that reach the journal through `&self` are unsafe, and their callers keep a
// writer apart from everyone else.
unsafe impl Sync for Pages {}

#[derive(Default)]
struct Levels {
    /// A page has `1 << shift` rows.
    shift: u32,
    latest: AtomicU32,
    /// One for each 64 pages.
    groups: Vec<AtomicU32>,
    pages: Vec<AtomicU32>,
}

/// Skipping the store keeps threads from fighting over the cache line.
#[inline]
fn set(bound: &AtomicU32, now: Stamp) {
    if bound.load(Relaxed) != now {
        bound.store(now, Relaxed);
    }
}

/// The load and the store are separate, so no other thread may be using `bound`.
#[inline]
fn raise(bound: &AtomicU32, stamp: Stamp) {
    bound.store(stamp.max(bound.load(Relaxed)), Relaxed);
}

impl Levels {
    #[inline]
    fn raise(&self, row: usize, stamp: Stamp) {
        let page = row >> self.shift;
        // A page's group and `latest` are at least as new as the page, so they need nothing either.
        if self.pages[page].load(Relaxed) < stamp {
            self.pages[page].store(stamp, Relaxed);
            raise(&self.groups[page / WORD], stamp);
            raise(&self.latest, stamp);
        }
    }

    /// Notes that `row` may be written, and returns its page, which a write must stamp.
    #[inline(always)]
    fn open_row(&self, row: usize, now: Stamp) -> &AtomicU32 {
        let page = row >> self.shift;
        set(&self.latest, now);
        set(&self.groups[page / WORD], now);
        &self.pages[page]
    }

    /// The pages and the groups, each with the length that `rows` need.
    fn sized_for(&mut self, rows: usize) -> [(&mut Vec<AtomicU32>, usize); 2] {
        let pages = rows.div_ceil(1 << self.shift);
        [
            (&mut self.pages, pages),
            (&mut self.groups, pages.div_ceil(WORD)),
        ]
    }

    /// Takes over an entry that is leaving the journal.
    #[inline]
    fn absorb(&self, entry: Entry) {
        self.raise(entry.row as usize, entry.written.into_inner());
    }

    /// The rest of `Summary::open_only_row`. It is cold so that the caller's loop keeps its registers.
    #[cold]
    #[inline(never)]
    fn open_unstamped(
        &self,
        journal: &mut Journal,
        row: usize,
        now: Stamp,
        rows: usize,
    ) -> *const AtomicU32 {
        // So many fetches would dirty most pages, and readers would then scan every row.
        let pages = rows.div_ceil(1 << self.shift);
        if journal.drop_flood(now, rows, 2 * pages) {
            (0..pages).for_each(|page| self.raise(page << self.shift, now));
        }
        match journal.offer(row, now, rows, |entry| self.absorb(entry)) {
            Some(entry) => entry,
            None => self.open_row(row, now),
        }
    }

    #[cold]
    fn make_room_in(&self, journal: &mut Journal, fetches: usize, rows: usize) {
        journal.make_room(fetches, rows, |entry| self.absorb(entry));
    }
}

impl Summary {
    pub fn paged(shift: u32) -> Self {
        let mut pages = Box::<Pages>::default();
        pages.levels.shift = shift;
        Self {
            latest: ColumnBound::default(),
            pages: Some(pages),
        }
    }

    /// Makes room for the rows below `capacity`.
    pub fn grow(&mut self, capacity: usize) {
        if let Some(Pages { levels, .. }) = self.pages.as_deref_mut() {
            for (level, len) in levels.sized_for(capacity) {
                let len = len.max(level.len());
                level.reserve_exact(len - level.len());
                level.resize_with(len, AtomicU32::default);
            }
        }
    }

    /// Gives up the room beyond `rows`, and the journal.
    pub fn shrink(&mut self, rows: usize) {
        if let Some(Pages { levels, journal }) = self.pages.as_deref_mut() {
            std::mem::take(journal.get_mut()).clear(|entry| levels.absorb(entry));
            for (level, len) in levels.sized_for(rows) {
                level.truncate(len);
                level.shrink_to_fit();
            }
        }
    }

    #[inline]
    pub fn latest(&self) -> Stamp {
        self.latest.get()
    }

    pub fn bound_mut(&mut self) -> &mut ColumnBound {
        &mut self.latest
    }

    /// Starts loading what leads to the pages and the journal.
    #[inline(always)]
    pub fn prefetch_fields(&self) {
        if let Some(pages) = self.pages.as_deref() {
            let start = std::ptr::from_ref(pages).cast::<u8>();
            for offset in [0, size_of::<Pages>() / 2, size_of::<Pages>() - 1] {
                prefetch(start.wrapping_add(offset));
            }
        }
    }

    /// Starts loading the bounds that a fetch of `row` may use.
    ///
    /// # Safety
    /// `exclusive` covers the column.
    #[inline(always)]
    pub unsafe fn prefetch_bound(&self, row: usize, shift: u32, exclusive: Option<Exclusive>) {
        let Some(Pages { levels, journal }) = self.pages.as_deref() else {
            return;
        };
        // SAFETY: with the token, nobody else is using the journal.
        if exclusive.is_none() || !unsafe { &*journal.get() }.prefetch_blank() {
            prefetch(levels.groups.as_ptr().wrapping_add((row >> shift) / WORD));
            prefetch(levels.pages.as_ptr().wrapping_add(row >> shift));
        }
    }

    /// Whether the column was opened at the last stamp since the last call. That leaves `latest`
    /// above every stamp, until the next writer sets it.
    pub fn take_last_stamp(&self) -> bool {
        self.latest.take_last_stamp()
    }

    /// Notes that `row` is stamped `now`. `paged` lets the caller settle that at compile time.
    #[inline(always)]
    pub fn raise_now(&mut self, row: usize, now: Stamp, paged: bool) {
        self.latest.set_mut(now);
        if paged {
            self.raise_page(row, now);
        }
    }

    /// Notes that some row has `stamp`. With pages, `raise_page` must say which.
    #[inline]
    pub fn raise_latest(&mut self, stamp: Stamp) {
        if stamp > self.latest() {
            self.latest.set(stamp);
        }
    }

    #[inline]
    pub fn raise_page(&mut self, row: usize, stamp: Stamp) {
        if let Some(pages) = &mut self.pages {
            pages.levels.raise(row, stamp);
        }
    }

    /// Notes that all of `rows`, at least one, are stamped `now`.
    pub fn raise_all(&mut self, rows: Range<usize>, now: Stamp) {
        self.latest.set(now);
        if let Some(Pages { levels, .. }) = self.pages.as_deref() {
            let pages = rows.start >> levels.shift..=(rows.end - 1) >> levels.shift;
            pages.for_each(|page| levels.raise(page << levels.shift, now));
        }
    }

    /// Notes that `row` has lost its value, and has taken one with `stamp` from another row.
    #[inline]
    pub fn refill(&mut self, row: usize, stamp: Stamp) {
        if let Some(pages) = &mut self.pages {
            pages.journal.get_mut().doubt_all();
            pages.levels.raise(row, stamp);
        }
    }

    /// Notes that some rows may be written, in a column that has no pages.
    #[inline]
    pub fn open_unpaged(&self, now: Stamp) {
        self.latest.set(now);
    }

    /// # Safety
    /// The summary is paged.
    #[inline(always)]
    unsafe fn pages(&self) -> &Pages {
        // SAFETY: the caller guarantees that there are pages.
        unsafe { self.pages.as_deref().unwrap_unchecked() }
    }

    /// Notes that `rows`, at least one, may be written. Each write must then stamp its page.
    ///
    /// # Safety
    /// The summary has pages of `1 << shift` rows, and room for `rows`.
    #[inline(always)]
    pub unsafe fn open(&self, rows: Range<usize>, shift: u32, now: Stamp) {
        // SAFETY: the caller guarantees that there are pages.
        let levels = unsafe { &self.pages().levels };
        self.latest.set(now);
        set(&levels.latest, now);
        let [mut group, last] = [rows.start, rows.end - 1].map(|row| (row >> shift) / WORD);
        while group <= last {
            // SAFETY: the caller guarantees room for `rows`, so their groups exist.
            set(unsafe { levels.groups.get_unchecked(group) }, now);
            group += 1;
        }
    }

    /// The stamp of the first page, with the others after it.
    ///
    /// # Safety
    /// The summary is paged.
    #[inline(always)]
    pub unsafe fn first_page(&self) -> *const AtomicU32 {
        // SAFETY: the same contract.
        unsafe { self.pages() }.levels.pages.as_ptr()
    }

    /// Notes that `row` may be written, and returns the bound that a write must stamp: a new journal
    /// entry if the caller is `exclusive` and there is room, or else the row's page.
    ///
    /// # Safety
    /// The summary is paged, and `exclusive` covers its column.
    #[inline(always)]
    pub unsafe fn open_row(
        &self,
        row: usize,
        now: Stamp,
        exclusive: Option<Exclusive>,
    ) -> *const AtomicU32 {
        // SAFETY: the caller guarantees that there are pages.
        let Pages { levels, journal } = unsafe { self.pages() };
        if exclusive.is_none() {
            self.latest.set(now);
            return levels.open_row(row, now);
        }
        self.latest.set(now);
        // SAFETY: nobody else is using the journal, and `note` leaves older entries in place.
        let journal = unsafe { &mut *journal.get() };
        if journal.wants(row)
            && let Some(entry) = journal.note(row, now)
        {
            return entry;
        }
        levels.open_row(row, now)
    }

    /// Like `open_row`, but makes room in a full journal. The column has `rows`.
    ///
    /// # Safety
    /// The summary is paged and has room for `row`, `now` is the clock's, and the contract of `make_room`
    /// holds.
    #[inline(always)]
    pub unsafe fn open_only_row(&self, row: usize, now: Stamp, rows: usize) -> *const AtomicU32 {
        // SAFETY: the same contract, and the shift is the summary's own.
        unsafe { self.open_only_row_typed(row, self.pages().levels.shift, now, || rows) }
    }

    /// `open_only_row` for a caller that knows `shift` at compile time. `rows` is seldom called.
    ///
    /// # Safety
    /// The summary has pages of `1 << shift` rows, and the contract of `open_only_row` holds.
    #[inline(always)]
    pub unsafe fn open_only_row_typed(
        &self,
        row: usize,
        shift: u32,
        now: Stamp,
        rows: impl FnOnce() -> usize,
    ) -> *const AtomicU32 {
        // SAFETY: the caller guarantees that there are pages.
        let Pages { levels, journal } = unsafe { self.pages() };
        // SAFETY: the caller guarantees that nothing else reaches the journal or its entries.
        let journal = unsafe { &mut *journal.get() };
        // SAFETY: the caller guarantees the stamp.
        if let Some(entry) = unsafe { journal.take_blank(row, now, || self.latest.set(now)) } {
            return entry;
        }
        // SAFETY: the caller guarantees room for `row`, so its page exists.
        let page = unsafe { levels.pages.get_unchecked(row >> shift) };
        // Readers scan such a page anyway, and the bounds above it are as new. But blanks are quicker.
        if !journal.is_in_streak() && page.load(Relaxed) == now {
            journal.pass_over(row);
            return page;
        }
        let rows = rows();
        if Journal::limit(rows) != 0 {
            return levels.open_unstamped(journal, row, now, rows);
        }
        // SAFETY: the row's group exists, as its page does.
        let group = unsafe { levels.groups.get_unchecked((row >> shift) / WORD) };
        group.store(now, Relaxed);
        levels.latest.store(now, Relaxed);
        page
    }

    /// Tries to make room in the journal for `fetches` calls of `open_row`.
    ///
    /// # Safety
    /// No other thread is using the summary, and no bound that it returned earlier is used again.
    #[inline]
    pub unsafe fn make_room(&self, fetches: usize, rows: usize) {
        if let Some(Pages { levels, journal }) = self.pages.as_deref() {
            // SAFETY: the caller says that nothing else reaches the journal or its entries.
            let journal = unsafe { &mut *journal.get() };
            if journal.lacks_room(fetches, rows) {
                levels.make_room_in(journal, fetches, rows);
            }
        }
    }

    /// # Safety
    /// Nobody writes the column while the result is in use.
    #[inline]
    pub unsafe fn reader(&self) -> SummaryReader<'_> {
        SummaryReader(self.pages.as_deref())
    }

    pub fn renumber(&mut self, rebase: &Rebase) {
        self.latest.renumber(rebase);
        if let Some(Pages { levels, journal }) = self.pages.as_deref_mut() {
            journal.get_mut().clear(|entry| levels.absorb(entry));
            let bounds = levels
                .pages
                .iter_mut()
                .chain(&mut levels.groups)
                .chain([&mut levels.latest]);
            bounds.for_each(|bound| rebase.apply(bound.get_mut()));
        }
    }
}

impl Summary {
    /// # Safety
    /// Nobody writes the column while the result is in use.
    pub unsafe fn journal(&self) -> Option<&Journal> {
        // SAFETY: without writers, nothing changes the journal.
        (self.pages.as_ref()).map(|pages| unsafe { &*pages.journal.get() })
    }

    /// # Safety
    /// Nobody is writing the column.
    pub unsafe fn bytes(&self) -> usize {
        let of_levels = self.pages.as_deref().map_or(0, |Pages { levels, .. }| {
            let bounds = levels.pages.capacity() + levels.groups.capacity();
            size_of::<Pages>() + bounds * size_of::<AtomicU32>()
        });
        // SAFETY: the same contract.
        of_levels + unsafe { self.journal() }.map_or(0, Journal::bytes)
    }
}

/// A summary whose column nobody writes during `'a`.
#[derive(Clone, Copy)]
pub(crate) struct SummaryReader<'a>(Option<&'a Pages>);

impl<'a> SummaryReader<'a> {
    /// The levels, their groups and pages as plain stamps, and the journal.
    #[inline(always)]
    fn parts(self) -> Option<(&'a Levels, [&'a [Stamp]; 2], &'a Journal)> {
        let Pages { levels, journal } = self.0?;
        // SAFETY: `AtomicU32` has the layout of `u32`, and nobody stores to these during `'a`.
        let bounds = [&levels.groups, &levels.pages].map(|level| unsafe {
            std::slice::from_raw_parts(level.as_ptr().cast::<Stamp>(), level.len())
        });
        // SAFETY: without writers, nothing changes the journal.
        Some((levels, bounds, unsafe { &*journal.get() }))
    }
}

#[cfg(test)]
mod tests;
