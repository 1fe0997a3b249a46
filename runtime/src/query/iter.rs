//! Iteration over all rows of a query.
#![expect(unsafe_code, reason = "hands out each row once")]

use std::{fmt, iter::FusedIterator};

use super::{
    QueryData, QueryFilter,
    data::{Fetch, IN_RUN, SCATTERED},
    scope::{Scope, fold_span},
    select::{Selection, Span},
};
use crate::memory::{Hint, STREAM_STEP};

/// How many spans ahead a scattered row is prefetched: enough to cover a miss to memory.
const LOOKAHEAD: usize = 12;

/// Rows from here on, in a table, are taken to come from memory and not from the cache.
const FIRST_STREAMED_ROW: u32 = 1 << 16;

/// With this many rows in 64, nearly every cache line of a column is read.
const DENSE: u32 = 8;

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
    /// Invariant: while rows are left below, it is bound to the table at `place`.
    fetch: Option<D::Fetch<'w>>,
    place: u32,
    /// What is left of the current span: the open rows `row..end`, or `mask` counted from `row`.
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
    #[inline]
    pub(super) unsafe fn new(scope: Scope<'w, 's, D, F>) -> Self {
        // SAFETY: the access is ours, and no item has been made yet.
        let selection = unsafe {
            let selection = if Self::BY_TABLE {
                Selection::default()
            } else {
                scope.select()
            };
            scope.ready_for(selection.spans());
            selection
        };
        Self {
            scope,
            selection,
            next: 0,
            fetch: None,
            place: u32::MAX,
            row: 0,
            end: 0,
            mask: 0,
        }
    }

    #[inline(always)]
    fn span(&self, index: usize) -> Option<Span> {
        if Self::BY_TABLE {
            self.scope.whole(index)
        } else {
            self.selection.spans().get(index).copied()
        }
    }

    /// The spans after the current one. Whole tables may be empty.
    pub(super) fn spans_ahead(&self) -> impl Iterator<Item = Span> {
        (self.next..).map_while(|index| self.span(index))
    }

    /// Moves to the next span that has rows, and binds to its table.
    #[inline(always)]
    fn next_span(&mut self) -> Option<(D::Fetch<'w>, Span)> {
        let mut span = loop {
            let span = self.span(self.next)?;
            self.next += 1;
            if !Self::BY_TABLE || span.end != 0 {
                break span;
            }
        };
        if Self::BY_TABLE || span.place != self.place {
            (self.fetch, self.place) = (Some(self.scope.bind(span.place)), span.place);
        }
        // SAFETY: `place` is that of a match only once `fetch` is bound.
        let fetch = unsafe { self.fetch.unwrap_unchecked() };
        if Self::BY_TABLE {
            return Some((fetch, span));
        }
        let start = span.start as usize;
        // A long run is taken in steps, each of which loads some of what follows.
        let cut = span
            .start
            .saturating_add(STREAM_STEP as u32)
            .max(FIRST_STREAMED_ROW);
        let is_long = span.end > cut;
        if is_long {
            self.next -= 1;
            self.selection.skip_to(self.next, cut);
            span.end = cut;
        }
        // Clearing the lowest bit settles most scattered spans without a count.
        let is_dense =
            || span.mask & span.mask.wrapping_sub(1) != 0 && span.mask.count_ones() >= DENSE;
        if span.start >= FIRST_STREAMED_ROW && (is_long || is_dense()) {
            fetch.prefetch(Hint::Stream(start));
        } else if let Some(ahead) = self.selection.spans().get(self.next + LOOKAHEAD) {
            // If that span is of another table, the hint is wasted and no more.
            fetch.prefetch(Hint::Row(
                ahead.start as usize + ahead.mask.trailing_zeros() as usize,
            ));
        }
        Some((fetch, span))
    }

    #[inline(always)]
    fn current(&self) -> Span {
        Span {
            mask: self.mask,
            ..Span::run(self.place as usize, self.row, self.end)
        }
    }
}

impl<'w, D: QueryData, F: QueryFilter> Iterator for QueryIter<'w, '_, D, F> {
    type Item = D::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.row == self.end {
            if Self::BY_TABLE || self.mask == 0 {
                let (fetch, span) = self.next_span()?;
                (self.row, self.end, self.mask) =
                    (span.start as usize, span.end as usize, span.mask);
                if Self::BY_TABLE || self.mask == 0 {
                    // SAFETY: the first invariant.
                    unsafe { fetch.open(self.row..self.end) };
                }
            }
            if !Self::BY_TABLE && self.mask != 0 {
                let row = self.row + self.mask.trailing_zeros() as usize;
                self.mask &= self.mask - 1;
                // SAFETY: both invariants, and the row has just left the mask.
                return Some(unsafe {
                    self.fetch.as_ref().unwrap_unchecked().get::<SCATTERED>(row)
                });
            }
        }
        self.row += 1;
        // SAFETY: both invariants, and the row has just left the open range.
        Some(unsafe {
            self.fetch
                .as_ref()
                .unwrap_unchecked()
                .get::<IN_RUN>(self.row - 1)
        })
    }

    /// Exact, in time that grows with the number of tables and of scattered rows.
    fn size_hint(&self) -> (usize, Option<usize>) {
        let ahead: usize = self.spans_ahead().map(|span| span.len()).sum();
        let left = self.current().len() + ahead;
        (left, Some(left))
    }

    #[inline]
    fn count(self) -> usize {
        self.len()
    }

    #[inline]
    fn fold<B, Fold: FnMut(B, Self::Item) -> B>(mut self, mut folded: B, mut fold: Fold) -> B {
        // One call of `fold_span` serves the current span too, so that `fold` is inlined once.
        let mut next = self
            .fetch
            .map(|fetch| (fetch, self.current()))
            .or_else(|| self.next_span());
        while let Some((fetch, mut span)) = next {
            if Self::BY_TABLE {
                span.mask = 0;
            }
            // SAFETY: both invariants, and each span is visited once.
            folded = unsafe { fold_span(fetch, span, folded, &mut fold) };
            next = self.next_span();
        }
        folded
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
