//! A plan and the storage that it is up to date for: the one way to a query's rows.
#![expect(unsafe_code, reason = "binds fetches to tables")]

use std::marker::PhantomData;

use super::{
    Context, Invariant, QueryData, QueryEntityError, QueryFilter,
    data::{Fetch, IN_RUN, SCATTERED},
    plan::Plan,
    select::{self, Selection, Span},
};
use crate::{
    change::Bits,
    entity::{Entity, NoSuchEntity},
};

/// It gives no access by itself: whoever fetches must own the access of `D`.
///
/// Invariants: (1) `plan` was made for `F` and for `D` or data whose read-only form is `D`, and is
/// up to date for `context`; (2) during `'w` nobody else writes the stamps that `F` tests, within
/// the terms of `Context::alone`.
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

    /// All rows of the match at `place`, which may be none.
    #[inline(always)]
    pub fn whole(&self, place: usize) -> Option<Span> {
        let table = self.plan.matches().get(place)?.table;
        Some(Span::run(
            place,
            0,
            self.context.storage.tables[table].len(),
        ))
    }

    #[inline(always)]
    fn bind_to(&self, table: u32, place: usize) -> Option<D::Fetch<'w>> {
        let columns = self.plan.columns(place, D::Fetch::TERMS);
        // SAFETY: (1).
        unsafe { D::Fetch::bind(self.context, &self.context.storage.tables[table], columns) }
    }

    /// Binds to a match in which the query has rows.
    #[inline(always)]
    pub fn bind(&self, place: u32) -> D::Fetch<'w> {
        let table = self.plan.matches()[place as usize].table;
        self.bind_to(table, place as usize)
            .expect("a table with matching rows has their data")
    }

    /// # Safety
    /// No item of the query is in use, unless it is read-only.
    #[inline]
    pub unsafe fn select(&self) -> Selection {
        // SAFETY: (1), (2), and the caller's word.
        unsafe { select::select(self.plan, self.context) }
    }

    /// Makes room in the journals for the scattered rows of `spans`, and gives back the history
    /// slots that earlier items had reserved.
    ///
    /// # Safety
    /// The caller owns the access of `D`, and no item of the query is in use.
    #[inline]
    pub unsafe fn ready_for(&self, spans: &[Span]) {
        if !self.context.alone {
            return;
        }
        // SAFETY: by the caller's word.
        let ready =
            |place: u32, fetches: usize| unsafe { self.bind(place).expect_scattered(fetches) };
        if Self::BY_TABLE && D::Fetch::KEEPS {
            (0..)
                .map_while(|place| self.whole(place))
                .filter(|span| span.end != 0)
                .for_each(|span| ready(span.place, 0));
        } else if D::Fetch::JOURNALS || D::Fetch::KEEPS {
            spans
                .chunk_by(|a, b| a.place == b.place)
                .for_each(|of_table| ready(of_table[0].place, of_table.len()));
        }
    }

    /// # Safety
    /// As for `select`.
    #[inline]
    pub unsafe fn is_empty(&self) -> bool {
        if Self::BY_TABLE {
            return (0..)
                .map_while(|place| self.whole(place))
                .all(|span| span.end == 0);
        }
        // SAFETY: (1), (2), and the caller's word.
        !unsafe { select::any_passes(self.plan, self.context) }
    }

    /// The row of an entity that the query has, and the fetch for its table.
    ///
    /// # Safety
    /// No item of this entity is in use, unless it is read-only.
    #[inline(always)]
    pub unsafe fn find(&self, entity: Entity) -> Result<(D::Fetch<'w>, usize), QueryEntityError> {
        let location = self.context.storage.directory.locate(entity);
        let location = location.ok_or(QueryEntityError::NotSpawned(NoSuchEntity { entity }))?;
        let mismatch = QueryEntityError::QueryDoesNotMatch(entity);
        let (place, row) = (
            self.plan.place_of(location.table).ok_or(mismatch)?,
            location.row as usize,
        );
        let fetch = self
            .bind_to(location.table, place)
            .filter(|fetch| fetch.has(row))
            .ok_or(mismatch)?;
        // SAFETY: (1), (2), and the caller's word.
        let passes = F::BY_TABLE
            || unsafe {
                select::row_passes(&self.plan.matches()[place].test, self.context, location)
            };
        if passes {
            Ok((fetch, row))
        } else {
            Err(mismatch)
        }
    }

    /// Fetches the only item that will be in use.
    ///
    /// # Safety
    /// The caller owns the access of `D` for as long as it uses the item, and no other item of
    /// the query is in use, unless it is read-only.
    #[inline(always)]
    pub unsafe fn get(&self, entity: Entity) -> Result<D::Item<'w>, QueryEntityError> {
        // SAFETY: by the caller's word, and `find` checked the row.
        unsafe {
            let (fetch, row) = self.find(entity)?;
            if self.context.alone {
                fetch.expect_scattered(1);
            }
            Ok(fetch.get::<SCATTERED>(row))
        }
    }
}

/// Folds over the items of `span`.
///
/// # Safety
/// `fetch` is bound to the span's table, and the access to its rows is ours for `'w`.
#[inline(always)]
pub(crate) unsafe fn fold_span<'w, F: Fetch<'w>, B>(
    fetch: F,
    span: Span,
    mut folded: B,
    fold: &mut impl FnMut(B, F::Item) -> B,
) -> B {
    let rows = span.start as usize..span.end as usize;
    if rows.is_empty() {
        for bit in Bits(span.mask) {
            // SAFETY: by the caller's word.
            folded = fold(folded, unsafe { fetch.get::<SCATTERED>(rows.start + bit) });
        }
        return folded;
    }
    // SAFETY: by the caller's word.
    unsafe { fetch.open(rows.clone()) };
    for row in rows {
        // SAFETY: by the caller's word, and the rows are open.
        folded = fold(folded, unsafe { fetch.get::<IN_RUN>(row) });
    }
    folded
}
