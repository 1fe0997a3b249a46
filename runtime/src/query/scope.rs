//! A plan and the storage that it is up to date for: the one way to a query's rows.
#![expect(unsafe_code, reason = "binds fetches to tables")]

use std::marker::PhantomData;

use super::{
    Context, Invariant, QueryData, QueryFilter,
    data::{Fetch, MATCHED},
    plan::{Plan, Routes},
    select::{self, LoneWord},
    selection::{Selection, Shape, Span},
};
use crate::{
    base::memory::{Hint, prefetch},
    storage::Table,
};

/// Going through so many rows takes about as long as loading the next table.
const LONG_TABLE: usize = 128;

/// It gives no access by itself: whoever fetches must own the access of `D`.
///
/// Invariants: (1) `plan` was made for `F` and for `D` or data whose read-only form is `D`, and is
/// up to date for `context`; (2) during `'w` nobody else writes the stamps that `F` tests, within
/// the terms of `Context::exclusive`.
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
        Scope {
            context: self.context,
            plan: self.plan,
            types: PhantomData,
        }
    }

    /// The span at `*next` or after it that has rows. `selection` is from `begin`.
    #[inline(always)]
    pub fn next_span(&self, selection: &Selection, next: &mut usize) -> Option<Span> {
        if !Self::BY_TABLE {
            let span = *selection.spans().get(*next)?;
            *next += 1;
            return Some(span);
        }
        loop {
            let (place, table) = (*next, self.plan.matches().get(*next)?.table);
            *next += 1;
            let rows = self.table(table).len();
            if rows >= LONG_TABLE {
                self.prefetch_after(place);
            }
            if rows != 0 {
                return Some(Span::new(place, Shape::Run, 0..rows));
            }
        }
    }

    /// Starts loading the table after the match at `place`, and what leads to the one after that.
    #[inline(always)]
    fn prefetch_after(&self, place: usize) {
        let matches = self.plan.matches();
        if let Some(later) = matches.get(place + 2) {
            prefetch(self.table(later.table));
            // SAFETY: there is such a match, and (1).
            let columns = unsafe { self.plan.routes().columns(place + 2, D::Fetch::TERMS) };
            columns.iter().for_each(|column| prefetch(column.0));
        }
        // SAFETY: the table is that of the match.
        let bound = (matches.get(place + 1)).and_then(|next| unsafe {
            self.read_only()
                .bind_to(self.plan.routes(), next.table, place + 1)
        });
        bound.inspect(|fetch| fetch.prefetch(Hint::Start));
    }

    /// A table that the plan or the directory names.
    #[inline(always)]
    fn table(&self, table: u32) -> &'w Table {
        // SAFETY: by (1), all such tables exist.
        unsafe {
            self.context
                .storage
                .tables()
                .all()
                .get_unchecked(table as usize)
        }
    }

    /// The table of the match at `place`, and its number.
    #[inline]
    pub fn table_at(&self, place: u32) -> (&'w Table, u32) {
        let table = self.plan.matches()[place as usize].table;
        (self.table(table), table)
    }

    /// # Safety
    /// `routes` are the plan's, and `table` is the match at `place`.
    #[inline(always)]
    pub unsafe fn bind_to(
        &self,
        routes: Routes<'_>,
        table: u32,
        place: usize,
    ) -> Option<D::Fetch<'w>> {
        // SAFETY: (1), and the caller's word.
        unsafe {
            let columns = routes.columns(place, D::Fetch::TERMS);
            D::Fetch::bind::<MATCHED>(self.context, self.table(table), columns)
        }
    }

    /// Binds to a match in which the query has rows.
    #[inline(always)]
    pub fn bind(&self, place: u32) -> D::Fetch<'w> {
        let table = self.plan.matches()[place as usize].table;
        // SAFETY: the table is that of the match.
        unsafe { self.bind_to(self.plan.routes(), table, place as usize) }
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
            // SAFETY: (1), (2), and the caller's word.
            unsafe { select::select(self.plan, self.context, lone) }
        };
        if self.context.exclusive.is_some()
            && (D::Fetch::KEEPS || D::Fetch::JOURNALS && !Self::BY_TABLE)
        {
            let (mut next, mut table, mut fetches) = (0, u32::MAX, 0);
            while let Some(span) = self.next_span(&selection, &mut next) {
                if std::mem::replace(&mut table, span.place) != span.place {
                    fetches = 0;
                }
                fetches += if span.shape == Shape::Run {
                    0
                } else {
                    span.bounds().len()
                };
                if selection
                    .spans()
                    .get(next)
                    .is_none_or(|after| after.place != table)
                {
                    // SAFETY: by the caller's word.
                    unsafe { self.bind(table).expect_scattered(fetches) };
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
        // SAFETY: (1), (2), and the caller's word.
        !unsafe { select::any_passes(self.plan, self.context) }
    }
}
