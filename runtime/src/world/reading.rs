//! Reads columns in bulk. A `&World` keeps their writers away, so the layers above need no `unsafe`.
#![expect(
    unsafe_code,
    reason = "turns a borrow of the world into borrows of columns"
)]

use std::{any::TypeId, mem};

use super::World;
use crate::{
    base::{entity::Entity, memory::prefetch, tick::Stamp},
    component::{
        Component, Resource, Tracked,
        change::{Bits, Signal, WORD},
        history::Lane,
    },
    storage::Column,
};

/// How many rows are found ahead of the one that is shown.
const LOOKAHEAD: usize = 16;

impl World {
    /// Shows each column of `T`, with the entities of its rows.
    #[inline]
    pub(crate) fn for_each_column<'w, T: Component>(
        &'w self,
        mut visit: impl FnMut(&'w Column, &'w [Entity]),
    ) {
        let (storage, id) = (&self.storage, TypeId::of::<T>());
        if !T::SPARSE {
            for (table, column) in storage.tables().with_column(id) {
                visit(column, table.entities());
            }
        } else if let Some(set) = storage.sparse().find(id) {
            visit(set.column(), set.entities());
        }
    }

    /// Shows each `T` that is stamped after `since`, unsorted and perhaps twice.
    #[inline]
    pub(crate) fn for_each_newer<'w, T: Tracked>(
        &'w self,
        since: Stamp,
        mut visit: impl FnMut(Entity, &'w T),
    ) {
        self.for_each_newer_row::<T>(since, |column, row, entity| {
            // SAFETY: the column is of `T` and has the row, and `&self` keeps its writers away.
            visit(entity, unsafe { &*column.first_value::<T>().add(row) });
        });
    }

    /// Like `for_each_newer`, without the rows that only a rewind has stamped.
    #[inline]
    pub(crate) fn for_each_newer_in_simulated_time<T: Tracked>(
        &self,
        since: Stamp,
        mut visit: impl FnMut(Entity),
    ) {
        self.for_each_newer_row::<T>(since, |column, row, entity| {
            // SAFETY: the type is tracked, the column has the row, and `&self` keeps writers away.
            let own_stamp =
                || unsafe { column.simulated_stamps(row, entity)[Signal::Changed as usize] };
            if !self.storage.undo().has_rewound || own_stamp() > since {
                visit(entity);
            }
        });
    }

    #[inline]
    fn for_each_newer_row<'w, T: Tracked>(
        &'w self,
        since: Stamp,
        mut visit: impl FnMut(&'w Column, usize, Entity),
    ) {
        self.for_each_column::<T>(|column, entities| {
            let summary = column.summary(Signal::Changed);
            if summary.latest() <= since {
                return;
            }
            // The rows wait in a ring while their entities and values are loaded.
            let (mut waiting, mut found) = ([0; LOOKAHEAD], 0);
            let add = |word, mask| {
                for row in Bits(mask).map(|bit| word * WORD + bit) {
                    prefetch(entities.as_ptr().wrapping_add(row));
                    prefetch(column.first_value::<T>().wrapping_add(row));
                    let due = mem::replace(&mut waiting[found % LOOKAHEAD], row as u32) as usize;
                    if found >= LOOKAHEAD {
                        visit(column, due, entities[due]);
                    }
                    found += 1;
                }
            };
            // SAFETY: `&self` keeps the column's writers away.
            unsafe { summary.for_each_newer(column.stamps(Signal::Changed), since, add) };
            for place in found.saturating_sub(LOOKAHEAD)..found {
                let due = waiting[place % LOOKAHEAD] as usize;
                visit(column, due, entities[due]);
            }
        });
    }

    /// When `R` was last written, as if there had been no rewind.
    #[inline]
    pub(crate) fn resource_stamp_in_simulated_time<R: Resource>(&self) -> Option<Stamp> {
        let resources = self.storage.resources();
        let stamp = resources.find::<R>().map(|column| {
            // SAFETY: resources are tracked, the column has its row, and `&self` keeps writers away.
            unsafe { column.simulated_stamps(0, Entity::PLACEHOLDER)[Signal::Changed as usize] }
        });
        // The caller may be inside the resource's `resource_scope`.
        stamp.max(resources.lent_stamp::<R>())
    }

    /// A table's values of type `T`, if it has that column.
    #[cfg(feature = "serde")]
    pub(crate) fn column_values<T: Component>(&self, table: u32) -> Option<&[T]> {
        let column = self.storage.tables()[table].column(TypeId::of::<T>())?;
        // SAFETY: the column was found by the type, its rows are live, and `&self` keeps writers away.
        Some(unsafe { std::slice::from_raw_parts(column.first_value(), column.len()) })
    }

    pub(crate) fn history_lanes(&self) -> impl Iterator<Item = &Lane> {
        // SAFETY: `&self` keeps writers away.
        unsafe { self.storage.histories().lanes() }
    }

    /// Every column of components, each with the other columns of its table.
    #[cfg_attr(not(feature = "inspect"), allow(dead_code))]
    pub(crate) fn idle_columns(
        &self,
    ) -> impl Iterator<Item = (crate::storage::IdleColumn<'_>, &[Column])> {
        // SAFETY: `&self` keeps writers away.
        unsafe { self.storage.idle_columns() }
    }
}
