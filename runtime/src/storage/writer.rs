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
        Component, duplicate,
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
    pub fn replaced<T: Component>(&mut self, old: Option<T>) -> Option<T> {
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
            let (entity, now) = (self.entity, self.now);
            let mut value = value;
            if let Some((index, set)) = self.sparse.find_quickly::<T>() {
                // SAFETY: the set was found by the type.
                match unsafe { set.push_quickly(entity, value, now) } {
                    Ok(()) => {
                        self.table.presences.insert(index, self.row);
                        return None;
                    }
                    Err(refused) => value = refused,
                }
                if ROW == OLD_ROW
                    && let Some(row) = set.row_of(entity)
                {
                    // SAFETY: the set was found by the type, and has the row.
                    let old = unsafe { set.column_mut().replace(row, value, now) };
                    return self.replaced(old);
                }
            }
            std::hint::cold_path();
            let row = (&mut *self.table, self.row);
            let old = put_sparse(self.sparse, self.histories, row, entity, value, now);
            return self.replaced(old);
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

/// Stores a sparse value in any case, and returns the one that it replaces. It is not inlined, so that the
/// usual case keeps its state in registers.
#[inline(never)]
fn put_sparse<T: Component>(
    sparse: &mut SparseSets,
    histories: &mut TypeHistories,
    (table, row): (&mut Table, usize),
    entity: Entity,
    value: T,
    now: Stamp,
) -> Option<T> {
    let (index, set) = sparse.find_or_add::<T>(histories);
    if let Some(row) = set.row_of(entity) {
        // SAFETY: the set was found by the type, and has the row.
        return unsafe { set.column_mut().replace(row, value, now) };
    }
    // SAFETY: the set was found by the type.
    unsafe { set.push(entity, value, now) };
    table.presences.insert(index, row);
    None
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
        if !T::SPARSE {
            return;
        }
        if let Some((index, set)) = self.sparse.find_quickly::<T>()
            // SAFETY: the set was found by the type.
            && let Some(had_one) = unsafe { set.evict_quickly::<T>(self.entity) }
        {
            if had_one {
                self.table.presences.remove(index, self.row);
                if std::mem::needs_drop::<T>() {
                    self.sparse.evicted.push(index);
                }
            }
        } else {
            std::hint::cold_path();
            discard::<T>(self.sparse, self.table, self.row, self.entity);
        }
    }
}

/// The same in any case. It is not inlined, so that the usual case keeps its state in registers.
#[inline(never)]
fn discard<T: Component>(sparse: &mut SparseSets, table: &mut Table, row: usize, entity: Entity) {
    if let Some(set) = sparse.index_of(TypeId::of::<T>())
        && sparse[set].row_of(entity).is_some()
    {
        sparse.discard(set, entity);
        table.presences.remove(set, row);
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

/// Clones the values of an entity that has all of them, each of which `can_duplicate`.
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
            duplicate::<T>(unsafe { &*column.value_at(row).cast() })
        });
        clone.expect("the caller checked both")
    }
}
