//! Iteration over all rows of a query.
#![expect(unsafe_code, reason = "hands out each row once")]

use std::{fmt, iter::FusedIterator, mem};

use super::{
    QueryData, QueryFilter,
    data::{Fetch, IN_RUN, ItemRow, SCATTERED, Upcoming},
    scope::{SPANS_AHEAD, Scope},
    select::LoneWord,
    selection::{RowSpan, Selection, Shape},
    walk::{fold_run, fold_span, take_row_mask, take_step},
};
use crate::component::change::{RowMask, WORD};

/// The items of a query, table by table and row by row.
///
/// `for_each` and other consuming methods can be faster than a `for` loop, as the compiler can
/// vectorise them.
#[must_use = "an iterator does nothing until it is consumed"]
pub struct QueryIter<'w, 's, D: QueryData, F: QueryFilter> {
    /// Invariant: the access of `D` to the rows not yet yielded is ours for `'w`.
    scope: Scope<'w, 's, D, F>,
    /// Unused if the query has whole tables.
    selection: Selection,
    /// The next span of the selection, or the next whole table.
    next: usize,
    /// Invariant: while rows are left below, it is bound to their table.
    fetch: Option<D::Fetch<'w>>,
    /// What is left of the current span, after the rows at hand. If it is a run, it is open.
    rest: RowSpan,
    /// The rows at hand: the open rows `row..end`, or `mask` counted from `row`.
    row: usize,
    end: usize,
    mask: u64,
}

// SAFETY: the iterator stands for the items that it has yet to yield. The journals that it appends
// to are its own while it lives.
unsafe impl<'w, D: QueryData<Item<'w>: Send>, F: QueryFilter> Send for QueryIter<'w, '_, D, F> {}

impl<'w, 's, D: QueryData, F: QueryFilter> QueryIter<'w, 's, D, F> {
    const BY_TABLE: bool = Scope::<D, F>::BY_TABLE;

    /// # Safety
    /// The access of `D` is ours for `'w`.
    // Inlined, since an iterator that a call returns stays in memory and not in registers.
    #[inline(always)]
    pub(super) unsafe fn new(scope: Scope<'w, 's, D, F>) -> Self {
        let mut lone = LoneWord::default();
        let mut this = Self {
            // SAFETY: the access is ours, and no item has been made yet.
            selection: unsafe { scope.begin(Some(&mut lone)) },
            scope,
            next: 0,
            fetch: None,
            rest: RowSpan::new(usize::MAX, Shape::Run, 0..0),
            row: 0,
            end: 0,
            mask: lone.mask,
        };
        if lone.mask != 0 {
            let fetch = this.fetch.insert(scope.bind(lone.match_index));
            // SAFETY: as above, and only a query that is exclusive gets a lone word.
            unsafe {
                fetch.prepare(Upcoming::Scattered(1));
                // A mask of just the first rows is visited as a run.
                if lone.mask & lone.mask.wrapping_add(1) == 0 {
                    (this.end, this.mask) = (lone.mask.trailing_ones() as usize, 0);
                    this.rest =
                        RowSpan::new(lone.match_index as usize, Shape::Run, this.end..this.end);
                    fetch.prepare(Upcoming::Run(0..this.end));
                }
            }
        }
        this
    }

    /// Moves to the next span that has rows, and binds to its table.
    #[inline(always)]
    fn next_span(&mut self) -> Option<RowSpan> {
        let span = self.scope.next_span(&self.selection, &mut self.next)?;
        if !Self::BY_TABLE && span.shape == Shape::Few && self.next % SPANS_AHEAD == 1 {
            let later = &self.selection.spans()[self.next..];
            (self.scope).prefetch_spans(later, self.selection.row_masks());
        }
        if Self::BY_TABLE || span.match_index != self.rest.match_index {
            let match_index = if Self::BY_TABLE {
                self.next - 1
            } else {
                span.match_index as usize
            };
            self.fetch = Some(self.scope.bind_at(match_index));
            self.rest.match_index = span.match_index;
        }
        Some(span)
    }

    /// Takes more rows in hand, when there are none.
    #[inline(always)]
    fn refill(&mut self) -> Option<()> {
        let is_new = self.rest.start == self.rest.end;
        if is_new {
            self.rest = self.next_span()?;
        }
        // SAFETY: `rest` has rows, so `fetch` is bound.
        let fetch = unsafe { self.fetch.as_ref().unwrap_unchecked() };
        if Self::BY_TABLE || self.rest.shape == Shape::Run {
            if is_new {
                // SAFETY: the first invariant.
                unsafe { fetch.prepare(Upcoming::Run(self.rest.bounds())) };
            }
            let rows = take_step(fetch, &mut self.rest);
            (self.row, self.end) = (rows.start, rows.end);
        } else {
            let row_mask = take_row_mask(fetch, &mut self.rest, self.selection.row_masks());
            (self.row, self.end, self.mask) = (row_mask.base(), row_mask.base(), row_mask.mask);
        }
        Some(())
    }

    /// # Safety
    /// `row` was at hand, and is no longer. If `RUN`, it came from `row..end`.
    #[inline(always)]
    unsafe fn item<const RUN: bool>(&self, row: usize) -> D::Item<'w> {
        // SAFETY: by the invariants, `fetch` is bound to the row's table, and the row is ours.
        unsafe { (self.fetch.as_ref().unwrap_unchecked()).get::<RUN>(ItemRow::row(row)) }
    }

    /// Takes all that is left of the current span, or else the next one.
    #[inline(always)]
    fn take_span(&mut self) -> Option<RowSpan> {
        let rest = self.rest;
        self.rest.start = rest.end;
        (rest.start != rest.end)
            .then_some(rest)
            .or_else(|| self.next_span())
    }
}

impl<'w, D: QueryData, F: QueryFilter> Iterator for QueryIter<'w, '_, D, F> {
    type Item = D::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.row == self.end {
            if Self::BY_TABLE || self.mask == 0 {
                self.refill()?;
            }
            if !Self::BY_TABLE && self.mask != 0 {
                let row = self.row + self.mask.trailing_zeros() as usize;
                self.mask &= self.mask - 1;
                // SAFETY: the row has just left the mask.
                return Some(unsafe { self.item::<SCATTERED>(row) });
            }
        }
        self.row += 1;
        // SAFETY: the row has just left the open range.
        Some(unsafe { self.item::<IN_RUN>(self.row - 1) })
    }

    /// Exact, in time that grows with the number of tables and of scattered rows.
    fn size_hint(&self) -> (usize, Option<usize>) {
        let (row_masks, mut next) = (self.selection.row_masks(), self.next);
        let mut left = self.end - self.row + self.mask.count_ones() as usize;
        left += self.rest.len(row_masks);
        while let Some(span) = self.scope.next_span(&self.selection, &mut next) {
            left += span.len(row_masks);
        }
        (left, Some(left))
    }

    #[inline]
    fn count(self) -> usize {
        self.len()
    }

    #[inline]
    fn fold<B, Fold: FnMut(B, Self::Item) -> B>(mut self, mut folded: B, mut fold: Fold) -> B {
        // One loop serves the rows at hand too, so that `fold` is not inlined again for them.
        if self.row != self.end {
            self.rest.start = self.row as u32;
        }
        let at_hand = [RowMask::new(self.row / WORD, self.mask)];
        loop {
            let (span, row_masks) = if !Self::BY_TABLE && mem::take(&mut self.mask) != 0 {
                (RowSpan::new(0, Shape::Scattered, 0..1), &at_hand[..])
            } else if let Some(span) = self.take_span() {
                (span, self.selection.row_masks())
            } else {
                return folded;
            };
            // SAFETY: both invariants, and each span is visited once.
            folded = unsafe {
                let fetch = self.fetch.unwrap_unchecked();
                if Self::BY_TABLE {
                    fold_run(fetch, span, folded, &mut fold)
                } else {
                    fold_span(fetch, span, row_masks, folded, &mut fold)
                }
            };
        }
    }
}

impl<D: QueryData, F: QueryFilter> ExactSizeIterator for QueryIter<'_, '_, D, F> {}
impl<D: QueryData, F: QueryFilter> FusedIterator for QueryIter<'_, '_, D, F> {}

impl<D: QueryData, F: QueryFilter> fmt::Debug for QueryIter<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryIter")
            .field("left", &self.len())
            .finish_non_exhaustive()
    }
}
