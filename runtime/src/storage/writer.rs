//! Moves the parts of one bundle into their columns, or out of them.
#![expect(unsafe_code, reason = "moves values in and out of columns")]

use std::{any::TypeId, slice};

use super::{
    SparseSets, Storage, Table,
    parts::{Sink, Source, Visitor},
};
use crate::{
    base::{
        entity::{Entity, Location},
        tick::Stamp,
    },
    component::{
        Component,
        change::Tracking,
        history::TypeHistories,
        reclaim::{Outbox, ValueType},
    },
};

/// The row was just made.
pub(super) const NEW_ROW: bool = false;
/// The row may have some of the parts already.
pub(super) const OLD_ROW: bool = true;

/// Stores the parts of one entity.
pub(super) struct Writer<'a, const ROW: bool> {
    /// The columns of the parts that are in tables.
    pub slots: slice::Iter<'a, u32>,
    pub table: &'a mut Table,
    pub sparse: &'a mut SparseSets,
    pub histories: &'a mut TypeHistories,
    pub outbox: &'a mut Outbox,
    pub entity: Entity,
    pub row: usize,
    pub now: Stamp,
}

impl<const ROW: bool> Writer<'_, ROW> {
    /// Returns a replaced value, unless it is the reclaimer's to drop.
    #[inline(always)]
    fn replaced<T: Component>(&mut self, old: Option<T>) -> Option<T> {
        if !T::RECLAIM.is_wanted() {
            return old;
        }
        self.outbox
            .staged(&ValueType::of_component::<T>())
            .push(old?);
        None
    }
}

impl<const ROW: bool> Sink for Writer<'_, ROW> {
    #[inline(always)]
    unsafe fn put<T: Component>(&mut self, value: T) -> Option<T> {
        if T::SPARSE {
            let (index, set) = self.sparse.find_or_add::<T>(self.histories);
            if ROW == OLD_ROW
                && let Some(row) = set.row_of(self.entity)
            {
                // SAFETY: the set was found by the type, and has the row.
                let old = unsafe { set.column_mut().replace(row, value, self.now) };
                return self.replaced(old);
            }
            // SAFETY: the set was found by the type.
            unsafe { set.push(self.entity, value, self.now) };
            self.table.presence_mut(index).insert(self.row);
            return None;
        }
        // SAFETY: the next slot is the index of a column of `T`, which either has the row, or ends just
        // before it and has room.
        unsafe {
            let slot = *self.slots.next().unwrap_unchecked();
            let column = self.table.columns.get_unchecked_mut(slot as usize);
            if ROW == OLD_ROW && self.row < column.len() {
                let old = column.replace(self.row, value, self.now);
                return self.replaced(old);
            }
            column.push(value, self.entity.index(), self.now);
        }
        None
    }
}

/// Takes one entity out of the sets of the sparse parts. `SparseSets::drop_evicted` must follow.
pub(super) struct Discarder<'a> {
    pub table: &'a mut Table,
    pub sparse: &'a mut SparseSets,
    pub entity: Entity,
    pub row: usize,
}

impl Visitor for Discarder<'_> {
    #[inline(always)]
    fn visit<T: Component>(&mut self) {
        if T::SPARSE
            && let Some(set) = self.sparse.discard_as::<T>(self.entity)
        {
            self.table.presence_mut(set).remove(self.row);
        }
    }
}

/// Collects the values that a removal evicted.
pub(super) struct Evicted<'a> {
    pub slots: slice::Iter<'a, u32>,
    pub table: &'a mut Table,
    pub sparse: &'a mut SparseSets,
}

impl Source for Evicted<'_> {
    #[inline(always)]
    unsafe fn take<T: Component>(&mut self) -> T {
        // SAFETY: `T` has a set, or else the next slot is the index of its column. Either has kept its
        // value.
        unsafe {
            let column = if T::SPARSE {
                let set = self.sparse.index_of(TypeId::of::<T>()).unwrap_unchecked();
                self.sparse[set].column_mut()
            } else {
                &mut self.table.columns[*self.slots.next().unwrap_unchecked() as usize]
            };
            column.take_evicted()
        }
    }
}

/// Clones the values of an entity that has all of them, each with history.
pub(super) struct Cloner<'a> {
    pub storage: &'a Storage,
    pub entity: Entity,
    pub location: Location,
}

impl Source for Cloner<'_> {
    unsafe fn take<T: Component>(&mut self) -> T {
        let found = self
            .storage
            .find(TypeId::of::<T>(), T::SPARSE, self.entity, self.location);
        let clone = found.and_then(|(column, row)| {
            // SAFETY: the column is of `T` and has the row, and the edit has the storage to itself.
            T::Tracking::duplicate(unsafe { &*column.value_at(row).cast() })
        });
        clone.expect("the caller checked both")
    }
}
