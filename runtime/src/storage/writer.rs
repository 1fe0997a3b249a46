//! Moves the parts of one bundle into their columns, or out of them.
#![expect(unsafe_code, reason = "moves values in and out of columns")]

use std::{any::TypeId, slice};

use super::{
    SparseSets, Storage, Table,
    parts::{Sink, Source},
};
use crate::{
    change::Tracking,
    component::Component,
    entity::{Entity, Location},
    reclaim::{Outbox, ValueType},
    tick::Stamp,
};

/// The row was just made.
pub(super) const NEW_ROW: u8 = 0;
/// The row was just made, and its table columns are stamped later.
pub(super) const BATCH_ROW: u8 = 1;
/// The row may have some of the parts already.
pub(super) const OLD_ROW: u8 = 2;

/// Stores the parts of one entity along an insert edge.
pub(super) struct Writer<'a, const ROW: u8> {
    pub slots: slice::Iter<'a, u32>,
    pub table: &'a mut Table,
    pub sparse: &'a mut SparseSets,
    pub outbox: &'a mut Outbox,
    pub entity: Entity,
    pub row: usize,
    pub now: Stamp,
}

impl<const ROW: u8> Writer<'_, ROW> {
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

impl<const ROW: u8> Sink for Writer<'_, ROW> {
    #[inline(always)]
    unsafe fn put<T: Component>(&mut self, value: T) -> Option<T> {
        // SAFETY: the next slot is the place of a set or column of `T`. A column either has the
        // row, or ends just before it and has room.
        unsafe {
            let slot = *self.slots.next().unwrap_unchecked();
            if T::SPARSE {
                let set = &mut self.sparse[slot];
                if ROW == OLD_ROW
                    && let Some(row) = set.row_of(self.entity)
                {
                    let old = set.column_mut().replace(row, value, self.now);
                    return self.replaced(old);
                }
                set.push(self.entity, value, self.now);
                self.table.presence_mut(slot).insert(self.row);
                return None;
            }
            let column = self.table.columns.get_unchecked_mut(slot as usize);
            match ROW {
                OLD_ROW if self.row < column.len() => {
                    let old = column.replace(self.row, value, self.now);
                    return self.replaced(old);
                }
                BATCH_ROW => column.push_unstamped(value, self.entity.index(), self.now),
                _ => column.push(value, self.entity.index(), self.now),
            }
            None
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
        // SAFETY: the next slot is the place of a set or column of `T`, which has kept its value.
        unsafe {
            let slot = *self.slots.next().unwrap_unchecked();
            let column = if T::SPARSE {
                self.sparse[slot].column_mut()
            } else {
                &mut self.table.columns[slot as usize]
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
