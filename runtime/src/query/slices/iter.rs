//! Joins a query's neighbouring rows into runs.
#![expect(unsafe_code, reason = "hands out each row once")]

use std::{fmt, iter::FusedIterator, ops::Range};

use super::SliceData;
use crate::{
    base::name::Name,
    component::change::RowMask,
    query::{
        QueryFilter,
        scope::Scope,
        selection::{RowSpan, Selection, Shape},
        walk::take_row_mask,
    },
};

/// The rows of a query as slices, in the order of iteration. See
/// [`Query::slices`](crate::Query::slices).
#[must_use = "an iterator does nothing until it is consumed"]
pub struct QuerySlices<'w, 's, D: SliceData, F: QueryFilter> {
    /// Invariant: the access of `D` to the rows not yet yielded is ours for `'w`.
    scope: Scope<'w, 's, D, F>,
    selection: Selection,
    next: usize,
    /// What is left of the current span, after `row_mask`.
    span: RowSpan,
    row_mask: RowMask,
    /// Neighbouring rows that are not yet yielded, and the index of their table's match.
    stretch: (u32, Range<usize>),
}

// SAFETY: the iterator stands for the slices that it has yet to yield.
unsafe impl<'w, D: SliceData<Slices<'w>: Send>, F: QueryFilter> Send for QuerySlices<'w, '_, D, F> {}

/// Slices, each with where its rows are. See [`QuerySlices::located`].
#[must_use = "an iterator does nothing until it is consumed"]
pub struct LocatedSlices<'w, 's, D: SliceData, F: QueryFilter>(QuerySlices<'w, 's, D, F>);

/// Where the entities of some slices are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableRows {
    /// The table's number. A world counts its tables from 0, in the order of their first use.
    pub table: usize,
    /// The rows in it.
    pub rows: Range<usize>,
    /// While this stays the same, each row of the table keeps its entity, and new rows are spawns.
    pub edition: u64,
}

impl<'w, 's, D: SliceData, F: QueryFilter> QuerySlices<'w, 's, D, F> {
    /// # Safety
    /// The access of `D` is ours for `'w`.
    #[inline]
    pub(crate) unsafe fn new(scope: Scope<'w, 's, D, F>) -> Self {
        Self {
            // SAFETY: the access is ours, and no item has been made yet.
            selection: unsafe { scope.begin(None) },
            scope,
            next: 0,
            span: RowSpan::new(0, Shape::Run, 0..0),
            row_mask: RowMask::default(),
            stretch: (0, 0..0),
        }
    }

    /// Also tells where each run is, for a copy that is laid out as the tables are.
    #[inline]
    pub fn located(self) -> LocatedSlices<'w, 's, D, F> {
        LocatedSlices(self)
    }

    /// The next rows that are known to be neighbours. They stay until `drop_piece`.
    #[inline(always)]
    fn peek_piece(&mut self) -> Option<Range<usize>> {
        if self.row_mask.mask == 0 {
            if self.span.start == self.span.end {
                self.span = self.scope.next_span(&self.selection, &mut self.next)?;
            }
            if self.span.shape == Shape::Run {
                return Some(self.span.bounds());
            }
            let fetch = self.scope.bind(self.span.match_index);
            self.row_mask = take_row_mask(&fetch, &mut self.span, self.selection.row_masks());
        }
        let (first, mask) = (self.row_mask.first_row(), self.row_mask.mask);
        Some(first..first + (mask >> mask.trailing_zeros()).trailing_ones() as usize)
    }

    #[inline]
    fn drop_piece(&mut self) {
        match self.row_mask.mask {
            0 => self.span.start = self.span.end,
            // Adding the lowest bit carries through the ones above it.
            mask => self.row_mask.mask &= mask.wrapping_add(mask & mask.wrapping_neg()),
        }
    }

    #[inline]
    fn next_run(&mut self) -> Option<(Range<usize>, D::Slices<'w>)> {
        if self.stretch.1.is_empty() {
            let mut rows = self.peek_piece()?;
            let match_index = self.span.match_index;
            self.drop_piece();
            while let Some(more) = self.peek_piece()
                && (self.span.match_index, more.start) == (match_index, rows.end)
            {
                rows.end = more.end;
                self.drop_piece();
            }
            self.stretch = (match_index, rows);
        }
        let (fetch, left) = (self.scope.bind(self.stretch.0), &mut self.stretch.1);
        let start = left.start;
        // Doubling keeps a member with long runs from being searched again for each short one.
        let mut reach = if D::IN_TABLES { usize::MAX } else { 2 };
        let end = loop {
            let limit = left.end.min(start.saturating_add(reach));
            let end = D::end_of_run(&fetch, start..limit);
            if end < limit || limit == left.end {
                break end;
            }
            reach = reach.saturating_mul(2);
        };
        left.start = end;
        // SAFETY: the invariant, and these selected rows have just left the stretch.
        Some((start..end, unsafe { D::slices(&fetch, start..end) }))
    }
}

impl<'w, D: SliceData, F: QueryFilter> Iterator for QuerySlices<'w, '_, D, F> {
    type Item = D::Slices<'w>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.next_run().map(|(_, slices)| slices)
    }
}

impl<'w, D: SliceData, F: QueryFilter> Iterator for LocatedSlices<'w, '_, D, F> {
    type Item = (TableRows, D::Slices<'w>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (rows, slices) = self.0.next_run()?;
        let (table, number) = self.0.scope.table_at(self.0.stretch.0);
        let location = TableRows {
            table: number as usize,
            rows,
            edition: table.edition(),
        };
        Some((location, slices))
    }
}

impl<D: SliceData, F: QueryFilter> FusedIterator for QuerySlices<'_, '_, D, F> {}
impl<D: SliceData, F: QueryFilter> FusedIterator for LocatedSlices<'_, '_, D, F> {}

impl<D: SliceData, F: QueryFilter> fmt::Debug for LocatedSlices<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LocatedSlices").field(&self.0).finish()
    }
}

impl<D: SliceData, F: QueryFilter> fmt::Debug for QuerySlices<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "QuerySlices<{}, {}>", Name::of::<D>(), Name::of::<F>())
    }
}
