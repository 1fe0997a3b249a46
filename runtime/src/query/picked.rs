//! Iteration over rows that the caller has picked.
#![expect(unsafe_code, reason = "fetches rows that it has checked")]

use super::{
    Context, Query, QueryData, QueryFilter, ReadOnlyQueryData,
    data::{Fetch, ItemRow, SCATTERED},
    plan::Plan,
    scope::Scope,
    select::rows_that_pass,
};
use crate::{
    base::{entity::Entity, memory::Hint},
    component::change::WORD,
    storage::ABSENT,
    world::TableWord,
};

/// The first rows of so many words are loaded at a time, a step ahead of their use.
const STEP: usize = 16;

/// Tells which rows a query has.
///
/// Invariant: `plan` is up to date for `context`, and tests no stamps.
#[derive(Clone, Copy)]
pub(crate) struct OwnRows<'a> {
    plan: &'a Plan,
    context: Context<'a>,
}

impl<'a> OwnRows<'a> {
    /// # Safety
    /// The scope's filter tests no stamps.
    #[inline(always)]
    unsafe fn of<D: QueryData, F: QueryFilter>(scope: Scope<'a, 'a, D, F>) -> Self {
        let (plan, context) = (scope.plan(), scope.context);
        Self { plan, context }
    }

    #[inline]
    fn match_of(&self, table: u32) -> Option<usize> {
        let index = self.plan.match_of_table()[table as usize];
        (index != ABSENT).then_some(index as usize)
    }

    /// Whether the query can have rows of `table`.
    #[inline]
    pub fn may_be_in(&self, table: u32) -> bool {
        self.match_of(table).is_some()
    }

    /// The mask of those of `rows` that the query has.
    #[inline]
    pub fn among(&self, rows: TableWord) -> u64 {
        self.match_of(rows.table).map_or(0, |index| {
            let found = &self.plan.matches()[index];
            // SAFETY: the invariant.
            unsafe { rows_that_pass(found, self.context, rows.word as usize, rows.mask) }
        })
    }
}

impl<'w, 's, D: ReadOnlyQueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// # Panics
    /// If the filter tests stamps.
    #[inline]
    pub(crate) fn own_rows(&self) -> OwnRows<'_> {
        assert!(!self.scope().plan().tests_stamps());
        // SAFETY: checked just now.
        unsafe { OwnRows::of(self.scope()) }
    }

    /// The entity and item of each of `words`' rows that the query has, in their order.
    ///
    /// # Panics
    /// If the filter tests stamps.
    #[inline]
    pub(crate) fn picked(&self, words: &'s [TableWord]) -> PickedRows<'w, 's, D, F> {
        assert!(!self.scope().plan().tests_stamps());
        PickedRows {
            scope: self.scope(),
            words,
            next: 0,
            table: ABSENT,
            bound: None,
            first_row: 0,
            mask: 0,
        }
    }
}

pub(crate) struct PickedRows<'w, 's, D: ReadOnlyQueryData, F> {
    /// Invariant: it is a query's, and its filter tests no stamps.
    scope: Scope<'w, 's, D, F>,
    words: &'s [TableWord],
    next: usize,
    table: u32,
    /// The fetch for `table`, and its entities.
    bound: Option<(D::Fetch<'w>, &'w [Entity])>,
    first_row: usize,
    /// Invariant: counted from `first_row`, these are rows of `table` that the query has. Unless it is
    /// 0, there is a `bound`.
    mask: u64,
}

// SAFETY: the iterator stands for the items that it has yet to yield, which only read.
unsafe impl<'w, D: ReadOnlyQueryData<Item<'w>: Send>, F> Send for PickedRows<'w, '_, D, F> {}

impl<'w, D: ReadOnlyQueryData, F: QueryFilter> PickedRows<'w, '_, D, F> {
    #[inline(always)]
    fn own(&self) -> OwnRows<'_> {
        // SAFETY: the invariant of `scope`.
        unsafe { OwnRows::of(self.scope) }
    }

    /// Takes the next word in hand, when `mask` is 0.
    #[inline(always)]
    fn refill(&mut self) -> Option<()> {
        let rows = *self.words.get(self.next)?;
        if self.next.is_multiple_of(STEP) && rows.mask != u64::MAX {
            let ahead = if self.next == 0 { 0 } else { self.next + STEP };
            let words = &self.words[..self.words.len().min(self.next + 2 * STEP)];
            load(
                self.scope,
                self.own(),
                words.get(ahead..).unwrap_or_default(),
            );
        }
        self.next += 1;
        let mask = self.own().among(rows);
        if mask != 0 && rows.table != self.table {
            (self.bound, self.table) = (Some(bind(self.scope, rows.table)), rows.table);
        }
        (self.first_row, self.mask) = (rows.word as usize * WORD, mask);
        Some(())
    }

    /// # Safety
    /// `bit` was in `mask` at the last `refill`.
    #[inline(always)]
    unsafe fn item(&self, bit: usize) -> (Entity, D::Item<'w>) {
        let mut at = ItemRow::row(self.first_row + bit);
        // SAFETY: by the invariant of `mask`, the row is the query's. Items that only read may alias.
        unsafe {
            let (fetch, entities) = self.bound.as_ref().unwrap_unchecked();
            let entity = *at.entity.insert(*entities.get_unchecked(at.row));
            (entity, fetch.get::<SCATTERED>(at))
        }
    }
}

/// The fetch and the entities of a table in which the query has rows.
#[inline(always)]
fn bind<'w, D: ReadOnlyQueryData, F: QueryFilter>(
    scope: Scope<'w, '_, D, F>,
    table: u32,
) -> (D::Fetch<'w>, &'w [Entity]) {
    let index = scope.plan().match_of_table()[table as usize];
    (scope.bind(index), scope.table_at(index).0.entities())
}

/// Starts loading the first row of each word.
#[inline(never)]
fn load<D: ReadOnlyQueryData, F: QueryFilter>(
    scope: Scope<'_, '_, D, F>,
    own: OwnRows<'_>,
    words: &[TableWord],
) {
    for words in words.chunk_by(|a, b| a.table == b.table) {
        if own.among(words[0]) != 0 {
            let (fetch, entities) = bind(scope, words[0].table);
            for rows in words {
                let hint =
                    Hint::Row(rows.word as usize * WORD + rows.mask.trailing_zeros() as usize);
                hint.apply(entities.as_ptr());
                fetch.prefetch(hint);
            }
        }
    }
}

impl<'w, D: ReadOnlyQueryData, F: QueryFilter> Iterator for PickedRows<'w, '_, D, F> {
    type Item = (Entity, D::Item<'w>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while self.mask == 0 {
            self.refill()?;
        }
        let bit = self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        // SAFETY: the bit has just left the mask.
        Some(unsafe { self.item(bit) })
    }

    /// Exact, in time that grows with the number of words.
    fn size_hint(&self) -> (usize, Option<usize>) {
        let later = self.words[self.next..]
            .iter()
            .map(|&it| self.own().among(it));
        let left = (later.chain([self.mask]).map(|it| it.count_ones() as usize)).sum();
        (left, Some(left))
    }
}
