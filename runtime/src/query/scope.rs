//! A plan and the storage that it is up to date for: the one way to a query's rows.
#![expect(unsafe_code, reason = "binds fetches to tables")]

use std::marker::PhantomData;

use super::{
    Context, Invariant, QueryData, QueryFilter,
    data::{Fetch, MATCHED, Upcoming},
    plan::Plan,
    select::{self, LoneWord},
    selection::{RowSpan, Selection, Shape},
};
use crate::{
    base::memory::{Hint, prefetch},
    component::change::RowMask,
    storage::{ABSENT, ColumnAddress, Table},
};

/// Going through so many rows takes about as long as loading the next table.
const LONG_TABLE: usize = 128;

/// So many spans have their rows loaded together.
pub(super) const SPANS_AHEAD: usize = 32;

/// It gives no access by itself: whoever fetches must own the access of `D`.
///
/// Invariants: (1) `plan` was made for `F` and for `D` or data whose read-only form is `D`, and is
/// up to date for `context`; (2) during `'w` nobody else writes the stamps that `F` tests, in any
/// row if `context` is exclusive, or else in the rows that the query can match, and then nobody has
/// `Exclusive` for their columns.
pub(crate) struct Scope<'w, 's, D, F> {
    pub context: Context<'w>,
    plan: &'s Plan,
    types: Invariant<(D, F)>,
}

impl<D, F> Clone for Scope<'_, '_, D, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D, F> Copy for Scope<'_, '_, D, F> {}

impl<'w, 's, D: QueryData, F: QueryFilter> Scope<'w, 's, D, F> {
    /// Whether the query has every row of each matched table.
    pub const BY_TABLE: bool = D::Fetch::BY_TABLE && F::BY_TABLE;

    /// # Safety
    /// The invariants hold.
    #[inline]
    pub unsafe fn new(context: Context<'w>, plan: &'s Plan) -> Self {
        Self {
            context,
            plan,
            types: PhantomData,
        }
    }

    #[inline]
    pub fn plan(&self) -> &'s Plan {
        self.plan
    }

    #[inline]
    pub fn read_only(self) -> Scope<'w, 's, D::ReadOnly, F> {
        // SAFETY: (1) allows the read-only form, and (2) does not depend on the data.
        unsafe { Scope::new(self.context, self.plan) }
    }

    /// The span at `*next` or after it that has rows. `selection` is from `begin`.
    #[inline(always)]
    pub fn next_span(&self, selection: &Selection, next: &mut usize) -> Option<RowSpan> {
        if !Self::BY_TABLE {
            let span = *selection.spans().get(*next)?;
            *next += 1;
            return Some(span);
        }
        loop {
            let (match_index, table) = (*next, self.plan.matches().get(*next)?.table);
            *next += 1;
            // SAFETY: the plan names the table.
            let rows = unsafe { self.table(table) }.len();
            if rows >= LONG_TABLE {
                self.prefetch_after(match_index);
            }
            if rows != 0 {
                return Some(RowSpan::new(match_index, Shape::Run, 0..rows));
            }
        }
    }

    /// Starts loading the rows of the first [`SPANS_AHEAD`] of `spans`, where their tables have few. In
    /// one loop, the translations of their addresses overlap.
    #[inline(never)]
    pub fn prefetch_spans(self, spans: &[RowSpan], row_masks: &[RowMask]) {
        for span in spans.iter().take(SPANS_AHEAD) {
            if span.shape == Shape::Few {
                let fetch = self.read_only().bind(span.match_index);
                let load = |row_mask: &RowMask| fetch.prefetch(Hint::Row(row_mask.first_row()));
                // Most have one row mask or two, and those take the same branches.
                let (start, last) = (span.start as usize, span.end as usize - 1);
                load(&row_masks[start]);
                load(&row_masks[last]);
                (start + 1..last).for_each(|index| load(&row_masks[index]));
            }
        }
    }

    /// Starts loading the table after the match at `match_index`, and what leads to the one after that.
    #[inline(always)]
    fn prefetch_after(&self, match_index: usize) {
        let matches = self.plan.matches();
        if let Some(later) = matches.get(match_index + 2) {
            // SAFETY: the plan names the table.
            prefetch(unsafe { self.table(later.table) });
            // SAFETY: there is such a match, and (1).
            let columns =
                unsafe { Routes::of(self.plan).columns(match_index + 2, D::Fetch::TERMS) };
            columns.iter().for_each(|column| prefetch(column.0));
        }
        // SAFETY: the table is that of the match.
        let bound = (matches.get(match_index + 1)).and_then(|next| unsafe {
            self.read_only()
                .bind_to(Routes::of(self.plan), next.table, match_index + 1)
        });
        bound.inspect(|fetch| fetch.prefetch(Hint::Start));
    }

    /// # Safety
    /// The plan or the directory names `table`.
    #[inline(always)]
    unsafe fn table(&self, table: u32) -> &'w Table {
        let tables = self.context.storage.tables().all();
        // SAFETY: by (1), all such tables exist.
        unsafe { tables.get_unchecked(table as usize) }
    }

    /// The table of the match at `match_index`, and its number.
    #[inline]
    pub fn table_at(&self, match_index: u32) -> (&'w Table, u32) {
        let table = self.plan.matches()[match_index as usize].table;
        // SAFETY: the plan names the table.
        (unsafe { self.table(table) }, table)
    }

    /// # Safety
    /// `routes` are the plan's, and `table` is the match at `match_index`.
    #[inline(always)]
    pub unsafe fn bind_to(
        &self,
        routes: Routes<'_>,
        table: u32,
        match_index: usize,
    ) -> Option<D::Fetch<'w>> {
        // SAFETY: by (1) the plan's columns are valid, and the caller guarantees that they are the table's.
        unsafe {
            let columns = routes.columns(match_index, D::Fetch::TERMS);
            D::Fetch::bind::<MATCHED>(self.context, self.table(table), columns)
        }
    }

    /// Binds to a match in which the query has rows.
    #[inline(always)]
    pub fn bind(&self, match_index: u32) -> D::Fetch<'w> {
        self.bind_at(match_index as usize)
    }

    /// Like `bind`. An index that was never narrowed lets the compiler reuse an earlier bounds check.
    #[inline(always)]
    pub fn bind_at(&self, match_index: usize) -> D::Fetch<'w> {
        let table = self.plan.matches()[match_index].table;
        // SAFETY: the table is that of the match.
        unsafe { self.bind_to(Routes::of(self.plan), table, match_index) }
            .expect("a table with matching rows has their data")
    }

    /// Starts a pass over all rows, and selects them unless the query has whole tables. It makes room
    /// in the journals for the scattered ones, and gives back the history slots that earlier items had
    /// reserved. It does neither for rows that [`select`](select::select) puts in `lone`.
    ///
    /// # Safety
    /// The caller owns the access of `D`, and no item of the query is in use, unless it is read-only.
    #[inline]
    pub unsafe fn begin(&self, lone: Option<&mut LoneWord>) -> Selection {
        let selection = if Self::BY_TABLE {
            Selection::default()
        } else {
            // SAFETY: (1) and (2) keep other writers away, and the caller guarantees that we have no `Mut` in use.
            unsafe { select::select(self.plan, self.context, lone) }
        };
        if self.context.exclusive.is_some()
            && (D::Fetch::KEEPS || D::Fetch::JOURNALS && !Self::BY_TABLE)
        {
            let (mut next, mut fetches) = (0, 0);
            while let Some(span) = self.next_span(&selection, &mut next) {
                if span.shape != Shape::Run {
                    fetches += span.bounds().len();
                }
                let after = selection.spans().get(next);
                if after.is_none_or(|after| after.match_index != span.match_index) {
                    let upcoming = Upcoming::Scattered(std::mem::take(&mut fetches));
                    // SAFETY: the query is exclusive, and the caller guarantees that no item is in use.
                    unsafe { self.bind(span.match_index).prepare(upcoming) };
                }
            }
        }
        selection
    }

    /// # Safety
    /// No item of the query is in use, unless it is read-only.
    #[inline]
    pub unsafe fn is_empty(&self) -> bool {
        if Self::BY_TABLE {
            return self.next_span(&Selection::default(), &mut 0).is_none();
        }
        // SAFETY: (1) and (2) keep other writers away, and the caller guarantees that we have no `Mut` in use.
        !unsafe { select::any_passes(self.plan, self.context) }
    }
}

/// A plan's way from a table to its columns.
#[derive(Clone, Copy)]
pub(crate) struct Routes<'s> {
    /// The table of a plan that has one match.
    only: Option<u32>,
    match_of_table: &'s [u32],
    columns: &'s [ColumnAddress],
}

impl<'s> Routes<'s> {
    #[inline]
    pub fn of(plan: &'s Plan) -> Self {
        Self {
            only: match plan.matches() {
                [only] => Some(only.table),
                _ => None,
            },
            match_of_table: plan.match_of_table(),
            columns: plan.columns(),
        }
    }

    /// The index of `table` among the matches.
    ///
    /// # Safety
    /// The plan has seen the table.
    #[inline]
    pub unsafe fn match_of(self, table: u32) -> Option<usize> {
        // Predicting this branch lets the columns be loaded before the table's number has arrived.
        if let Some(only) = self.only {
            return (table == only).then_some(0);
        }
        // SAFETY: the list has an entry for each table that the plan has seen.
        let match_index = unsafe { *self.match_of_table.get_unchecked(table as usize) };
        (match_index != ABSENT).then_some(match_index as usize)
    }

    /// The columns of the match at `match_index`.
    ///
    /// # Safety
    /// There is such a match, and `terms`, which is known at compile time, is the number of terms.
    #[inline]
    pub unsafe fn columns(self, match_index: usize, terms: usize) -> &'s [ColumnAddress] {
        let own = match_index * terms..match_index * terms + terms;
        debug_assert!(own.end <= self.columns.len());
        // SAFETY: by the plan's (2), each match has `terms` columns.
        unsafe { self.columns.get_unchecked(own) }
    }
}
