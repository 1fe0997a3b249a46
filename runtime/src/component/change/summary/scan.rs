//! Finds the rows that are newer than a stamp, and skips those that the bounds rule out.

use std::{
    ops::Range,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use super::{Pages, Summary, SummaryReader};
use crate::{
    base::{memory::prefetch, tick::Stamp},
    component::change::{
        Bits, RowMask, RowSorter, WORD,
        journal::{Entry, Journal},
        kernel::{self, Kernel, Scan},
        low_bits,
    },
};

/// Searches that read no row's stamp, and load bounds one by one, so that others may write meanwhile.
impl Summary {
    /// Roughly how many rows a search would look at, out of `rows`.
    ///
    /// # Safety
    /// No writer of the column has `Exclusive` meanwhile.
    pub unsafe fn effort(&self, rows: usize, since: Stamp) -> usize {
        let Some(Pages { levels, journal }) = self.pages.as_deref() else {
            return rows;
        };
        // SAFETY: only a writer that has `Exclusive` changes the journal.
        let mut effort = unsafe { &*journal.get() }.fetches_after(since);
        if levels.latest.load(Relaxed) > since {
            effort += (newer(&levels.groups, since).count() * WORD) << levels.shift;
        }
        effort.min(rows)
    }

    /// Calls `found` with the words and masks of those of `rows` that the bounds allow to be after
    /// `since`. They come in any order, a row may come twice, and a mask may be empty.
    ///
    /// # Safety
    /// As for `effort`.
    pub unsafe fn for_each_candidate(
        &self,
        rows: usize,
        since: Stamp,
        mut found: impl FnMut(usize, u64),
    ) {
        let mut show = |range: Range<usize>| {
            let end = range.end.min(rows);
            for row in (range.start..end).step_by(WORD) {
                found(row / WORD, low_bits(end - row) << (row % WORD));
            }
        };
        let Some(Pages { levels, journal }) = self.pages.as_deref() else {
            return show(0..rows);
        };
        if levels.latest.load(Relaxed) > since {
            for first in newer(&levels.groups, since).map(|group| group * WORD) {
                let pages = &levels.pages[first..levels.pages.len().min(first + WORD)];
                for page in newer(pages, since).map(|page| first + page) {
                    show(page << levels.shift..(page + 1) << levels.shift);
                }
            }
        }
        // SAFETY: only a writer that has `Exclusive` changes the journal.
        for row in unsafe { &*journal.get() }.rows_fetched_after(since) {
            found(row / WORD, u64::from(row < rows) << (row % WORD));
        }
    }
}

/// The indexes of the bounds that are after `since`.
fn newer(bounds: &[AtomicU32], since: Stamp) -> impl Iterator<Item = usize> {
    (0..bounds.len()).filter(move |&index| bounds[index].load(Relaxed) > since)
}

impl<'a> SummaryReader<'a> {
    /// Starts loading what a search of a small column reads first.
    #[inline]
    pub fn prefetch_bounds(self, since: Stamp) {
        if let Some((levels, [groups, pages], journal)) = self.parts() {
            journal.prefetch_newest();
            if levels.latest.load(Relaxed) > since {
                prefetch(groups.as_ptr());
                prefetch(pages.as_ptr());
            }
        }
    }

    /// The entries of exactly the rows fetched after `since`, if the journal alone can tell those.
    #[inline(always)]
    pub fn exact_entries(self, since: Stamp) -> Option<&'a [Entry]> {
        let (levels, _, journal) = self.parts()?;
        if levels.latest.load(Relaxed) > since {
            return None;
        }
        journal.exact_after(since)
    }

    /// Calls `found` with the words and masks of exactly the rows whose stamp is after `since`. They
    /// come in any order, a row may come twice, and a mask may be empty.
    #[inline]
    pub fn for_each_newer(self, stamps: &[Stamp], since: Stamp, mut found: impl FnMut(usize, u64)) {
        if let Some(journal) = self.scan(stamps, since, &mut found) {
            let (checked, trusted) = journal.newer(stamps, since);
            (checked.chain(trusted)).for_each(|rows| found(rows.word as usize, rows.mask));
        }
    }

    /// Adds the same rows to `sorter`.
    pub fn collect_newer(self, stamps: &[Stamp], since: Stamp, sorter: &mut RowSorter) {
        let found = |word, mask| sorter.insert(RowMask::new(word, mask));
        if let Some(journal) = self.scan(stamps, since, found) {
            let (checked, trusted) = journal.newer(stamps, since);
            sorter.extend(checked);
            sorter.extend(trusted);
        }
    }

    /// Reports the newer rows that the pages lead to, and returns the journal if it may have others.
    #[inline]
    fn scan(
        self,
        stamps: &[Stamp],
        since: Stamp,
        found: impl FnMut(usize, u64),
    ) -> Option<&'a Journal> {
        let rows = EveryRow {
            stamps,
            since,
            found,
        };
        let Some((levels, [groups, pages], journal)) = self.parts() else {
            kernel::run(rows);
            return None;
        };
        if levels.latest.load(Relaxed) <= since {
            return Some(journal);
        }
        let pages = &pages[..stamps.len().div_ceil(1 << levels.shift)];
        let scanned_all = kernel::run(DirtyPages {
            groups: &groups[..pages.len().div_ceil(WORD)],
            pages,
            shift: levels.shift,
            rows,
        });
        (!scanned_all).then_some(journal)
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
        /// One core reads memory about 1.5 times as fast from several addresses at once.
        const STREAMS: usize = 4;
        /// The words that each stream reads of a block, which is then reported in order.
        const STRIDE: usize = 256;
        let (words, _) = self.stamps.as_chunks::<WORD>();
        let (blocks, _) = words.as_chunks::<{ STREAMS * STRIDE }>();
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
        let words = self.stamps.chunks(WORD).enumerate();
        for (word, stamps) in words.skip(blocks.len() * STREAMS * STRIDE) {
            (self.found)(word, kernel.newer(stamps, self.since));
        }
    }
}

struct DirtyPages<'a, F> {
    groups: &'a [Stamp],
    pages: &'a [Stamp],
    shift: u32,
    rows: EveryRow<'a, F>,
}

impl<F: FnMut(usize, u64)> Scan for DirtyPages<'_, F> {
    /// Whether it scanned every row, which leaves nothing to find in the journal.
    type Output = bool;

    #[inline(always)]
    fn run(mut self, kernel: impl Kernel) -> bool {
        let (groups, pages, shift) = (self.groups, self.pages, self.shift);
        let EveryRow { stamps, since, .. } = self.rows;
        let mut dirty = 0;
        for (word, groups) in groups.chunks(WORD).enumerate() {
            for bit in Bits(kernel.newer(groups, since)) {
                let first_page = (word * WORD + bit) * WORD;
                dirty += kernel.newer(&pages[first_page..], since).count_ones() as usize;
            }
        }
        if dirty > pages.len() / 2 {
            self.rows.run(kernel);
            return true;
        }
        for (word, groups) in groups.chunks(WORD).enumerate() {
            for bit in Bits(kernel.newer(groups, since)) {
                let first_page = (word * WORD + bit) * WORD;
                for bit in Bits(kernel.newer(&pages[first_page..], since)) {
                    let mut row = (first_page + bit) << shift;
                    for stamps in stamps[row..stamps.len().min(row + (1 << shift))].chunks(WORD) {
                        (self.rows.found)(row / WORD, kernel.newer(stamps, since) << (row % WORD));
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
