//! Upper bounds on a column's stamps, so that a reader can skip what has not changed.
#![expect(
    unsafe_code,
    reason = "writers share the journal, and scans read atomics in bulk"
)]

use std::{
    cell::UnsafeCell,
    ops::Range,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use super::{
    Bits, RowMask, RowSorter, WORD,
    journal::{Entry, Journal},
    kernel::{self, Kernel, Scan},
};
use crate::base::tick::{LAST_STAMP, NEVER, Rebase, Stamp};

/// Bounds on one kind of stamp of one column.
///
/// Invariants: (1) no row is newer than `latest`; (2) with pages, each row is either no newer than
/// its page, its group and `Levels::latest`, or has its last write in the journal.
///
/// Writers that share a column at one time all have the same `now`, the newest stamp in it. So
/// they use plain stores, and no bound moves backwards.
#[derive(Default)]
pub(crate) struct Summary {
    latest: AtomicU32,
    pages: Option<Box<Pages>>,
}

struct Pages {
    levels: Levels,
    journal: UnsafeCell<Journal>,
}

// SAFETY: the methods that reach the journal through `&self` are unsafe, and their callers keep a
// writer apart from everyone else.
unsafe impl Sync for Pages {}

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

/// For a thread that has the summary to itself.
#[inline]
fn raise(bound: &AtomicU32, stamp: Stamp) {
    bound.store(stamp.max(bound.load(Relaxed)), Relaxed);
}

impl Levels {
    #[inline]
    fn raise(&self, row: usize, stamp: Stamp) {
        let page = row >> self.shift;
        // The levels above are never below a page.
        if self.pages[page].load(Relaxed) < stamp {
            self.pages[page].store(stamp, Relaxed);
            raise(&self.groups[page / WORD], stamp);
            raise(&self.latest, stamp);
        }
    }

    #[inline]
    fn absorb(&self, entry: Entry) {
        self.raise(entry.row as usize, entry.written.into_inner());
    }

    #[cold]
    fn make_room_in(&self, journal: &mut Journal, fetches: usize, rows: usize) {
        journal.make_room(fetches, rows, |entry| self.absorb(entry));
    }
}

impl Summary {
    pub fn paged(shift: u32) -> Self {
        let levels = Levels {
            shift,
            latest: AtomicU32::new(NEVER),
            groups: Vec::new(),
            pages: Vec::new(),
        };
        let pages = Pages {
            levels,
            journal: UnsafeCell::default(),
        };
        Self {
            latest: AtomicU32::new(NEVER),
            pages: Some(Box::new(pages)),
        }
    }

    /// Makes room for the rows below `capacity`.
    pub fn grow(&mut self, capacity: usize) {
        if let Some(Pages { levels, .. }) = self.pages.as_deref_mut() {
            let pages = capacity.div_ceil(1 << levels.shift).max(levels.pages.len());
            for (level, len) in [
                (&mut levels.pages, pages),
                (&mut levels.groups, pages.div_ceil(WORD)),
            ] {
                level.reserve_exact(len - level.len());
                level.resize_with(len, AtomicU32::default);
            }
        }
    }

    /// Gives up the room beyond `rows`, and the journal.
    pub fn shrink(&mut self, rows: usize) {
        if let Some(Pages { levels, journal }) = self.pages.as_deref_mut() {
            std::mem::take(journal.get_mut()).clear(|entry| levels.absorb(entry));
            let pages = rows.div_ceil(1 << levels.shift);
            for (level, len) in [
                (&mut levels.pages, pages),
                (&mut levels.groups, pages.div_ceil(WORD)),
            ] {
                level.truncate(len);
                level.shrink_to_fit();
            }
        }
    }

    #[inline]
    pub fn latest(&self) -> Stamp {
        self.latest.load(Relaxed)
    }

    /// Whether the column was opened at the last stamp since the last call. That leaves `latest`
    /// above every stamp, until the next writer sets it.
    pub fn take_last_stamp(&self) -> bool {
        self.latest
            .compare_exchange(LAST_STAMP, LAST_STAMP + 1, Relaxed, Relaxed)
            .is_ok()
    }

    /// Notes that `row` is stamped `now`. `paged` lets the caller settle that at compile time.
    #[inline(always)]
    pub fn raise_now(&mut self, row: usize, now: Stamp, paged: bool) {
        *self.latest.get_mut() = now;
        if paged {
            self.raise_page(row, now);
        }
    }

    /// Notes that some row has `stamp`. With pages, `raise_page` must say which.
    #[inline]
    pub fn raise_latest(&mut self, stamp: Stamp) {
        *self.latest.get_mut() = stamp.max(*self.latest.get_mut());
    }

    #[inline]
    pub fn raise_page(&mut self, row: usize, stamp: Stamp) {
        if let Some(pages) = &mut self.pages {
            pages.levels.raise(row, stamp);
        }
    }

    /// Notes that all of `rows`, at least one, are stamped `now`.
    pub fn raise_all(&mut self, rows: Range<usize>, now: Stamp) {
        *self.latest.get_mut() = now;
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
        set(&self.latest, now);
    }

    /// Notes that `rows`, at least one, may be written. Each write must then stamp its page.
    ///
    /// # Safety
    /// The summary has pages of `1 << shift` rows, and room for `rows`.
    #[inline(always)]
    pub unsafe fn open(&self, rows: Range<usize>, shift: u32, now: Stamp) {
        // SAFETY: by the caller's word.
        let levels = unsafe { &self.pages.as_deref().unwrap_unchecked().levels };
        set(&self.latest, now);
        set(&levels.latest, now);
        let [mut group, last] = [rows.start, rows.end - 1].map(|row| (row >> shift) / WORD);
        while group <= last {
            // SAFETY: by the caller's word.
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
        // SAFETY: by the caller's word.
        unsafe {
            self.pages
                .as_deref()
                .unwrap_unchecked()
                .levels
                .pages
                .as_ptr()
        }
    }

    /// Notes that `row` may be written, and returns the bound that a write must stamp. With
    /// `only_of`, which is the number of rows, it makes room in the journal if there is none.
    ///
    /// # Safety
    /// The summary is paged. With `alone`, no other thread is in a method of it. With `only_of` too,
    /// no earlier result is used again.
    #[inline(always)]
    pub unsafe fn open_row(
        &self,
        row: usize,
        now: Stamp,
        alone: bool,
        only_of: Option<usize>,
    ) -> *const AtomicU32 {
        // SAFETY: the caller says that there are pages.
        let Pages { levels, journal } = unsafe { self.pages.as_deref().unwrap_unchecked() };
        if alone {
            self.latest.store(now, Relaxed);
        } else {
            set(&self.latest, now);
        }
        // SAFETY: nobody else is using the journal, and `note` leaves older entries in place.
        if let Some(journal) = alone.then(|| unsafe { &mut *journal.get() })
            && journal.wants(row)
        {
            if let Some(entry) = journal.note(row, now) {
                return entry;
            }
            if let Some(rows) = only_of.filter(|&rows| journal.lacks_room(1, rows)) {
                levels.make_room_in(journal, 1, rows);
                if let Some(entry) = journal.note(row, now) {
                    return entry;
                }
            }
        }
        let page = row >> levels.shift;
        set(&levels.latest, now);
        set(&levels.groups[page / WORD], now);
        &levels.pages[page]
    }

    /// Tries to make room in the journal for `fetches` calls of `open_row`.
    ///
    /// # Safety
    /// No other thread is using the summary, and no result of `open_row` is used again.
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

    /// Roughly how many rows `for_each_newer` would look at, out of `rows`.
    ///
    /// # Safety
    /// Nobody is writing the column.
    pub unsafe fn effort(&self, rows: usize, since: Stamp) -> usize {
        let Some(Pages { levels, journal }) = self.pages.as_deref() else {
            return rows;
        };
        // SAFETY: without writers, nothing changes the journal.
        let mut effort = unsafe { &*journal.get() }.fetches_after(since);
        if levels.latest.load(Relaxed) > since {
            let groups = levels
                .groups
                .iter()
                .filter(|group| group.load(Relaxed) > since);
            effort += (groups.count() * WORD) << levels.shift;
        }
        effort.min(rows)
    }

    /// Shows exactly the rows whose stamp is after `since`, as words and their masks. They come
    /// in any order, a row may come twice, and a mask may be empty.
    ///
    /// # Safety
    /// Nobody is writing the column.
    #[inline]
    pub unsafe fn for_each_newer(
        &self,
        stamps: &[Stamp],
        since: Stamp,
        mut found: impl FnMut(usize, u64),
    ) {
        // SAFETY: the same contract.
        if let Some(journal) = unsafe { self.scan(stamps, since, &mut found) } {
            let (checked, trusted) = journal.newer(stamps, since);
            checked
                .chain(trusted)
                .for_each(|row_mask| found(row_mask.word as usize, row_mask.mask));
        }
    }

    /// Adds the same rows to `sorter`.
    ///
    /// # Safety
    /// Nobody is writing the column.
    pub unsafe fn collect_newer(&self, stamps: &[Stamp], since: Stamp, sorter: &mut RowSorter) {
        let found = |word, mask| sorter.insert(RowMask::new(word, mask));
        // SAFETY: the same contract.
        if let Some(journal) = unsafe { self.scan(stamps, since, found) } {
            let (checked, trusted) = journal.newer(stamps, since);
            sorter.extend(checked);
            sorter.extend(trusted);
        }
    }

    /// Shows the newer rows that the pages lead to, and returns the journal if it may have others.
    ///
    /// # Safety
    /// Nobody writes the column while the result is in use.
    #[inline]
    unsafe fn scan(
        &self,
        stamps: &[Stamp],
        since: Stamp,
        found: impl FnMut(usize, u64),
    ) -> Option<&Journal> {
        let Some(Pages { levels, journal }) = self.pages.as_deref() else {
            kernel::run(EveryRow {
                stamps,
                since,
                found,
            });
            return None;
        };
        if levels.latest.load(Relaxed) > since {
            // SAFETY: `AtomicU32` has the layout of `u32`, and nobody stores to these meanwhile.
            let [groups, pages] = [&levels.groups, &levels.pages].map(|level| unsafe {
                std::slice::from_raw_parts(level.as_ptr().cast::<Stamp>(), level.len())
            });
            let pages = &pages[..stamps.len().div_ceil(1 << levels.shift)];
            let groups = &groups[..pages.len().div_ceil(WORD)];
            let scan = DirtyPages {
                groups,
                pages,
                shift: levels.shift,
                stamps,
                since,
                found,
            };
            if kernel::run(scan) {
                return None;
            }
        }
        // SAFETY: without writers, nothing changes the journal.
        Some(unsafe { &*journal.get() })
    }

    pub fn renumber(&mut self, rebase: &Rebase) {
        rebase.apply(self.latest.get_mut());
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

struct EveryRow<'a, F> {
    stamps: &'a [Stamp],
    since: Stamp,
    found: F,
}

impl<F: FnMut(usize, u64)> Scan for EveryRow<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run(mut self, kernel: impl Kernel) {
        /// One core reads memory half as fast again from several places at once.
        const STREAMS: usize = 4;
        /// The words that each stream reads of a block, which is then reported in order.
        const STRIDE: usize = 256;
        let (blocks, _) = self
            .stamps
            .as_chunks::<WORD>()
            .0
            .as_chunks::<{ STREAMS * STRIDE }>();
        if !blocks.is_empty() {
            // Each block is reported while the next is read, so that memory is never idle.
            let (mut reading, mut reporting) =
                (&mut [0; STREAMS * STRIDE], &mut [0; STREAMS * STRIDE]);
            for block in 0..=blocks.len() {
                for step in 0..STRIDE {
                    for stream in 0..STREAMS {
                        let (read, reported) = (stream * STRIDE + step, step * STREAMS + stream);
                        if let Some(words) = blocks.get(block) {
                            reading[read] = kernel.newer_in_full(&words[read], self.since);
                        }
                        if let Some(before) = block.checked_sub(1) {
                            (self.found)(before * reporting.len() + reported, reporting[reported]);
                        }
                    }
                }
                std::mem::swap(&mut reading, &mut reporting);
            }
        }
        for (word, stamps) in self
            .stamps
            .chunks(WORD)
            .enumerate()
            .skip(blocks.len() * STREAMS * STRIDE)
        {
            (self.found)(word, kernel.newer(stamps, self.since));
        }
    }
}

struct DirtyPages<'a, F> {
    groups: &'a [Stamp],
    pages: &'a [Stamp],
    shift: u32,
    stamps: &'a [Stamp],
    since: Stamp,
    found: F,
}

impl<F: FnMut(usize, u64)> Scan for DirtyPages<'_, F> {
    /// Whether it scanned every row, which leaves nothing to find in the journal.
    type Output = bool;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> bool {
        let Self {
            groups,
            pages,
            shift,
            stamps,
            since,
            mut found,
        } = self;
        let mut dirty = 0;
        for (word, groups) in groups.chunks(WORD).enumerate() {
            for bit in Bits(kernel.newer(groups, since)) {
                dirty += kernel
                    .newer(&pages[(word * WORD + bit) * WORD..], since)
                    .count_ones() as usize;
            }
        }
        if dirty > pages.len() / 2 {
            EveryRow {
                stamps,
                since,
                found,
            }
            .run(kernel);
            return true;
        }
        for (word, groups) in groups.chunks(WORD).enumerate() {
            for bit in Bits(kernel.newer(groups, since)) {
                let first_page = (word * WORD + bit) * WORD;
                for bit in Bits(kernel.newer(&pages[first_page..], since)) {
                    let mut row = (first_page + bit) << shift;
                    for stamps in stamps[row..stamps.len().min(row + (1 << shift))].chunks(WORD) {
                        found(row / WORD, kernel.newer(stamps, since) << (row % WORD));
                        row += WORD;
                    }
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_in_streams_finds_every_newer_row() {
        let mut random = fastrand::Rng::with_seed(4);
        for rows in [2048 * WORD - 1, 2048 * WORD, 2051 * WORD + 5] {
            let stamps: Vec<Stamp> = (0..rows).map(|_| random.u32(1..10)).collect();
            let mut found = Vec::new();
            let collect = |word, mask| found.extend(Bits(mask).map(|bit| word * WORD + bit));
            kernel::run(EveryRow {
                stamps: &stamps,
                since: 7,
                found: collect,
            });
            found.sort_unstable();
            assert_eq!(
                found,
                Vec::from_iter((0..rows).filter(|&row| stamps[row] > 7))
            );
        }
    }
}

#[cfg(test)]
mod work;
