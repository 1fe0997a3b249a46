//! Searches the stamps of one column, or only its summary if others may be writing some rows.
#![expect(unsafe_code, reason = "reads stamps that the query's access protects")]

use std::slice;

use crate::{
    base::tick::Stamp,
    component::change::{RowMask, RowSorter, Signal, Summary, SummaryReader},
    storage::Column,
};

/// A search finds the rows that are newer than `since`, and unless the column `is_idle`, others too.
///
/// Invariant: the contract of `new` holds during `'w`.
#[derive(Clone, Copy)]
pub(super) struct ColumnStamps<'w> {
    column: &'w Column,
    signal: Signal,
    since: Stamp,
    is_idle: bool,
}

impl<'w> ColumnStamps<'w> {
    /// # Safety
    /// The column is of a tracked type. If `is_idle`, nobody writes it during `'w`. If not, no writer
    /// has `Exclusive` for it.
    #[inline(always)]
    pub unsafe fn new(column: &'w Column, signal: Signal, since: Stamp, is_idle: bool) -> Self {
        Self {
            column,
            signal,
            since,
            is_idle,
        }
    }

    #[inline(always)]
    fn summary(&self) -> &'w Summary {
        self.column.summary(self.signal)
    }

    /// The rows of the column.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.column.len()
    }

    /// Starts loading the length and the summary.
    #[inline(always)]
    pub fn prefetch(&self) {
        self.column.prefetch_len();
        self.summary().prefetch_fields();
    }

    /// All stamps and their summary, if the column is idle.
    #[inline(always)]
    pub fn all(&self) -> Option<(&'w [Stamp], SummaryReader<'w>)> {
        // SAFETY: nobody writes an idle column, and each row of a tracked one has stamps.
        self.is_idle.then(|| unsafe {
            let stamps = slice::from_raw_parts(self.column.first_stamp(self.signal), self.len());
            (stamps, self.summary().reader())
        })
    }

    /// Adds the rows that a search finds to `into`.
    #[inline]
    pub fn collect(&self, into: &mut RowSorter) {
        match self.all() {
            Some((stamps, summary)) => summary.collect_newer(stamps, self.since, into),
            None => self.for_each(|word, mask| into.insert(RowMask::new(word, mask))),
        }
    }

    /// Shows the words and masks of the rows that a search finds, unsorted and perhaps twice.
    #[inline]
    pub fn for_each(&self, found: impl FnMut(usize, u64)) {
        match self.all() {
            Some((stamps, summary)) => summary.for_each_newer(stamps, self.since, found),
            // SAFETY: by the invariant, no writer has `Exclusive`.
            None => unsafe {
                (self.summary()).for_each_candidate(self.column.len(), self.since, found);
            },
        }
    }

    /// Roughly how many rows a search looks at.
    pub fn effort(&self) -> usize {
        // SAFETY: by the invariant, there is no writer or none that has `Exclusive`.
        unsafe { self.summary().effort(self.column.len(), self.since) }
    }
}
