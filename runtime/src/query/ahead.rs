//! Takes ids off a caller's list, and loads ahead what a query will fetch for them.
//!
//! A prefetch holds up the processor until its address is translated. So the loads come several at a
//! time, in tight loops. There many translations overlap, as they would not if they were spread among
//! the caller's work.
#![expect(unsafe_code, reason = "follows a plan's pointers to columns")]

use std::{borrow::Borrow, ops::Range};

use super::{
    QueryData, QueryFilter,
    data::Fetch,
    plan::Plan,
    scope::{Routes, Scope},
};
use crate::{
    base::{
        entity::{Entity, as_slice, peek},
        memory::{ENTRIES_AHEAD as BATCH, are_scattered},
    },
    component::change::Exclusive,
    storage::{Part, Storage},
};

/// With one table and no sparse data, so many ids are loaded at a time. The caller's work then
/// overlaps the loads.
const STEP: usize = 8;

/// The processor overlaps the misses of a shorter list by itself.
const SHORTEST_LIST: usize = 8;

/// The rows of a world with fewer ids are likely to be in the cache.
const SMALLEST_WORLD: usize = 1 << 14;

/// The caller's ids, and how many have been taken.
pub(super) struct IdList<I> {
    ids: I,
    taken: usize,
}

impl<I: Iterator<Item: Borrow<Entity>>> IdList<I> {
    #[inline(always)]
    pub fn new(ids: I) -> Self {
        Self { ids, taken: 0 }
    }

    #[inline]
    pub fn size_hint(&self) -> (usize, Option<usize>) {
        self.ids.size_hint()
    }

    /// Takes the next id. Now and then, it loads what `scope` will fetch for later ones.
    #[inline(always)]
    pub fn next<D: QueryData, F: QueryFilter>(
        &mut self,
        scope: Scope<'_, '_, D, F>,
    ) -> Option<Entity> {
        // A call that took the whole scope would keep the caller's query out of registers.
        let (storage, plan) = (scope.context.storage, scope.plan());
        if self.taken.is_multiple_of(STEP) && storage.directory().indexes() >= SMALLEST_WORLD {
            let (exclusive, is_first) = (scope.context.exclusive, self.taken == 0);
            // SAFETY: the scope's invariants.
            let load = move |ids: &[Entity]| unsafe {
                load_batch::<D::Fetch<'_>>(storage, plan, exclusive, ids, is_first);
            };
            match as_slice(&self.ids) {
                Some(ids) if ids.len() < SHORTEST_LIST => {}
                // SAFETY: the scope's invariants.
                Some(ids) if D::Fetch::BY_TABLE && plan.matches().len() == 1 => unsafe {
                    load_step::<D::Fetch<'_>>(storage, plan, ids, is_first);
                },
                _ if !self.taken.is_multiple_of(BATCH) => {}
                Some(ids) => load(ids),
                None => peek(&self.ids, SHORTEST_LIST, load),
            }
        }
        self.taken = self.taken.wrapping_add(1);
        Some(*self.ids.next()?.borrow())
    }
}

#[inline(always)]
fn load_entry<'w, F: Fetch<'w>>(storage: &Storage, entity: Entity) {
    storage.directory().prefetch(entity.index() as u32);
    F::prefetch_entry(storage, entity);
}

/// Loads the entries of a step of `ids` that is a batch ahead, and the rows of one half as far. If it
/// `is_first`, it loads those before them too.
///
/// # Safety
/// `plan` has the terms of `F` and one match, and is up to date for `storage`.
#[inline(never)]
unsafe fn load_step<'w, F: Fetch<'w>>(
    storage: &Storage,
    plan: &Plan,
    ids: &[Entity],
    is_first: bool,
) {
    let (mut near, far) = (BATCH / 2..BATCH / 2 + STEP, BATCH..BATCH + STEP);
    if is_first {
        near.start = 0;
    }
    let within = |part: Range<usize>| &ids[part.start.min(ids.len())..part.end.min(ids.len())];
    let rows @ [first, .., last] = within(near) else {
        return;
    };
    if !are_scattered(first.index(), last.index(), rows.len()) {
        return;
    }
    if is_first {
        (within(0..far.start).iter()).for_each(|&entity| load_entry::<F>(storage, entity));
    }
    let (table, locator) = (plan.matches()[0].table, storage.directory().locator());
    // SAFETY: the plan has that match, and the terms of `F`.
    let columns = unsafe { Routes::of(plan).columns(0, F::TERMS) };
    let mut entries = within(far).iter();
    for &entity in rows {
        if let Some(at) = locator.locate(entity).filter(|at| at.table == table) {
            // SAFETY: the columns are those of the entity's table.
            unsafe { F::prefetch_item(storage, columns, Part::Row, entity, at.row as usize) };
        }
        if let Some(&entity) = entries.next() {
            load_entry::<F>(storage, entity);
        }
    }
}

/// Loads the rows of the batch at the front of `ids`, and then the entries of the next, which gives the
/// rows time to arrive. Unless it `is_first`, the last call has loaded this batch's entries.
///
/// # Safety
/// `plan` has the terms of `F` and is up to date for `storage`. `exclusive` covers what `F` writes.
#[inline(never)]
unsafe fn load_batch<'w, F: Fetch<'w>>(
    storage: &Storage,
    plan: &Plan,
    exclusive: Option<Exclusive>,
    ids: &[Entity],
    is_first: bool,
) {
    let (batch, later) = ids.split_at(ids.len().min(BATCH));
    let [first, .., last] = batch else { return };
    if !are_scattered(first.index(), last.index(), batch.len()) {
        return;
    }
    let load_entries = |ids: &[Entity]| ids.iter().for_each(|&it| load_entry::<F>(storage, it));
    if is_first {
        load_entries(batch);
    }
    let (routes, locator) = (Routes::of(plan), storage.directory().locator());
    let found = batch.iter().filter_map(|&entity| {
        let location = locator.locate(entity)?;
        // SAFETY: the plan has seen every table.
        let match_index = unsafe { routes.match_of(location.table) }?;
        Some((entity, match_index as u32, location.row))
    });
    // SAFETY: the plan has the match's columns for the terms of `F`, and the caller vouches for `exclusive`.
    let load = |part, (entity, match_index, row): (Entity, u32, u32)| unsafe {
        let columns = routes.columns(match_index as usize, F::TERMS);
        F::prefetch_item(storage, columns, part, entity, row as usize);
    };
    if plan.matches().len() == 1 {
        found.for_each(|item| load(Part::Row, item));
    } else {
        // Among many tables, the way from a table to its rows misses the cache too.
        let (mut items, mut len) = ([(Entity::PLACEHOLDER, 0, 0); BATCH], 0);
        for (slot, item) in items.iter_mut().zip(found) {
            load(Part::Column, item);
            (*slot, len) = (item, len + 1);
        }
        for &item in &items[..len] {
            load(Part::Summary, item);
            load(Part::Row, item);
        }
        for &item in &items[..len] {
            load(Part::Bound(exclusive), item);
        }
    }
    load_entries(&later[..later.len().min(BATCH)]);
}
