//! Overwrites the values of listed entities, each at most once, on any number of threads.
//!
//! An entity is *claimed* before its value is touched, and stays so. Lists may therefore overlap, and
//! a value that has been written or read can be lent for as long as all the work takes.
#![expect(unsafe_code, reason = "gives each row to the thread that claims it")]

mod writer;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use writer::Writer;

use super::{
    Query, QueryFilter, ReadOnlyQueryData,
    data::{Fetch, ItemRow},
    scope::{Routes, Scope},
};
use crate::{
    base::entity::{Entity, IndexSet, Location},
    component::Tracked,
    storage::{ABSENT, View},
};

/// Writes values of `T`, from the data `D` of their entities.
///
/// Invariants: (1) the access of both scopes is ours for `'w`; (2) a value is written only by whoever
/// set its entity's bit in `claims`, and that bit then stays set.
pub(crate) struct WriteOnce<'w, 's, T: Tracked, D: ReadOnlyQueryData, F: QueryFilter> {
    values: Scope<'w, 's, &'static mut T, F>,
    data: Scope<'w, 's, D, F>,
    claims: &'w mut IndexSet,
    trail: Mutex<Trail>,
}

/// What writers leave to be done at the end.
#[derive(Default)]
struct Trail {
    /// The words of `claims` that are to be cleared.
    words: Vec<u32>,
    /// Rows whose pages were not stamped. They go to the journals, which threads cannot share.
    lone_rows: Vec<Location>,
}

impl<'w, 's, T: Tracked, D: ReadOnlyQueryData, F: QueryFilter> WriteOnce<'w, 's, T, D, F> {
    /// `claims` should be empty, and is so again when this is dropped.
    pub fn new(
        values: Query<'w, 's, &'static mut T, F>,
        data: Query<'w, 's, D, F>,
        claims: &'w mut IndexSet,
    ) -> Self {
        const { assert!(F::BY_TABLE && D::Fetch::BY_TABLE) };
        let (values, data) = (values.scope(), data.scope());
        assert!(std::ptr::eq(values.context.storage, data.context.storage));
        claims.make_room(values.context.storage.directory().indexes());
        Self {
            values,
            data,
            claims,
            trail: Mutex::default(),
        }
    }

    pub fn is_claimed(&self, entity: Entity) -> bool {
        self.claims.contains(entity)
    }

    /// Reads a value, which then cannot be written.
    #[inline]
    pub fn read(&mut self, entity: Entity) -> Option<&'w T> {
        let at = self.values.context.storage.directory().locate(entity)?;
        let (view, row) = self.column_at(at)?;
        if self.claims.insert(entity) {
            let trail = self.trail.get_mut().unwrap_or_else(PoisonError::into_inner);
            trail.words.push(IndexSet::word(entity) as u32);
        }
        // SAFETY: the column has the row. No writer lives, and by (2) no later one writes it.
        Some(unsafe { view.get(row) })
    }

    /// A writer for this thread, while there is no other.
    pub fn only_writer(&mut self) -> Writer<'_, 'w, 's, T, D, F> {
        // SAFETY: `&mut self` rules out other writers.
        unsafe { Writer::new(self, self.values.context.exclusive) }
    }

    /// A writer for this thread, beside others.
    #[cfg(feature = "rayon")]
    pub fn writer(&self) -> Writer<'_, 'w, 's, T, D, F> {
        // SAFETY: it gets no token.
        unsafe { Writer::new(self, None) }
    }

    fn trail(&self) -> MutexGuard<'_, Trail> {
        self.trail.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The column and row of the value of the entity at `at`, which the directory gave.
    #[inline(always)]
    fn column_at(&self, at: Location) -> Option<(View<'w, T>, usize)> {
        let (fetch, row) = (bind(self.values.read_only(), at.table)?, at.row as usize);
        let (view, rows) = (fetch.has(ItemRow::row(row))).then(|| fetch.in_column(row..row + 1))?;
        Some((view, rows.start))
    }
}

/// Binds to a table, if the query matches it.
#[inline(always)]
fn bind<'w, D: ReadOnlyQueryData, F: QueryFilter>(
    scope: Scope<'w, '_, D, F>,
    table: u32,
) -> Option<D::Fetch<'w>> {
    let match_index = *scope.plan().match_of_table().get(table as usize)?;
    if match_index == ABSENT {
        return None;
    }
    // SAFETY: the routes are the plan's, and the index is that of the table's match.
    unsafe { scope.bind_to(Routes::of(scope.plan()), table, match_index as usize) }
}

impl<T: Tracked, D: ReadOnlyQueryData, F: QueryFilter> Drop for WriteOnce<'_, '_, T, D, F> {
    /// Also runs after a panic, so that readers find what was written until then.
    fn drop(&mut self) {
        let Trail { words, lone_rows } = std::mem::take(&mut *self.trail());
        for (view, row) in lone_rows.into_iter().filter_map(|at| self.column_at(at)) {
            // SAFETY: the column has the row. Rows are listed only if the query is exclusive, and no
            // writer lives.
            unsafe { view.report_if_written(row) };
        }
        (words.into_iter()).for_each(|word| self.claims.clear_word(word as usize));
    }
}
