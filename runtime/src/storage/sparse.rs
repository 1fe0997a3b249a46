//! Components that live outside the tables, in one column for the whole world.
#![expect(unsafe_code, reason = "edits a column")]

use std::{
    any::TypeId,
    ops::{Index, IndexMut},
};

use super::{Column, ColumnType, deferred_panic::DeferredPanic, tables::ABSENT};
use crate::{
    component::Component,
    entity::Entity,
    tick::{Rebase, Stamp, Stamped},
    type_map::TypeMap,
};

/// Invariants: (1) `column` and `entities` have the same length; (2) `rows[entity.index()]` is the
/// place of each of `entities`, and every other item is `ABSENT`.
pub(crate) struct SparseSet {
    column: Column,
    entities: Vec<Entity>,
    rows: Vec<u32>,
}

impl SparseSet {
    #[inline]
    pub fn column(&self) -> &Column {
        &self.column
    }

    #[inline]
    pub(super) fn column_mut(&mut self) -> &mut Column {
        &mut self.column
    }

    #[inline]
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// The row of a live entity's value.
    #[inline]
    pub fn row_of(&self, entity: Entity) -> Option<usize> {
        self.rows
            .get(entity.index())
            .filter(|&&row| row != ABSENT)
            .map(|&row| row as usize)
    }

    /// Adds a value for an entity that has none.
    ///
    /// # Safety
    /// `T` is the set's type.
    #[inline]
    pub(super) unsafe fn push<T: Component>(&mut self, entity: Entity, value: T, now: Stamp) {
        self.column.reserve_one();
        if entity.index() >= self.rows.len() {
            self.cover(entity);
        }
        self.rows[entity.index()] = self.entities.len() as u32;
        self.entities.push(entity);
        // SAFETY: the type is right, and room was reserved.
        unsafe { self.column.push(value, [now; 2]) };
    }

    #[cold]
    fn cover(&mut self, entity: Entity) {
        self.rows
            .resize((entity.index() + 1).next_multiple_of(256), ABSENT);
    }

    /// Removes the value of an entity that has one, as [`Column::evict`] does.
    #[inline]
    pub(super) fn evict(&mut self, entity: Entity, keep: bool) {
        let row = std::mem::replace(&mut self.rows[entity.index()], ABSENT);
        self.entities.swap_remove(row as usize);
        if let Some(moved) = self.entities.get(row as usize) {
            self.rows[moved.index()] = row;
        }
        // SAFETY: `swap_remove` checked the row, and (1).
        unsafe { self.column.evict(row as usize, keep) };
    }
}

#[derive(Default)]
pub(crate) struct SparseSets {
    sets: Vec<SparseSet>,
    by_type: TypeMap<u32>,
    /// The sets whose evicted value an edit has yet to drop.
    pub(super) evicted: Vec<u32>,
}

impl SparseSets {
    #[inline]
    pub fn place_of(&self, id: TypeId) -> Option<u32> {
        self.by_type.get(&id).copied()
    }

    #[inline]
    pub fn find(&self, id: TypeId) -> Option<&SparseSet> {
        self.place_of(id).map(|set| &self[set])
    }

    pub(super) fn register(&mut self, ty: &ColumnType) -> u32 {
        *self.by_type.entry(ty.key().id).or_insert_with(|| {
            self.sets.push(SparseSet {
                column: Column::new(*ty),
                entities: Vec::new(),
                rows: Vec::new(),
            });
            (self.sets.len() - 1) as u32
        })
    }

    /// Removes the value of an entity that has one. `drop_evicted` must follow.
    #[inline]
    pub(super) fn discard(&mut self, set: u32, entity: Entity) {
        self[set].evict(entity, false);
        if self[set].column.needs_drop() {
            self.evicted.push(set);
        }
    }

    /// # Safety
    /// No set was edited since its `discard`.
    #[inline]
    pub(super) unsafe fn drop_evicted(&mut self, panic: &mut DeferredPanic) {
        if self.evicted.is_empty() {
            return;
        }
        for set in self.evicted.drain(..) {
            // SAFETY: by the caller's word.
            panic.run(|| unsafe { self.sets[set as usize].column.drop_evicted() });
        }
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &Column> {
        self.sets.iter().map(SparseSet::column)
    }

    pub(super) fn renumber(&mut self, rebase: &Rebase) {
        self.sets
            .iter_mut()
            .for_each(|set| set.column.renumber(rebase));
    }
}

impl Index<u32> for SparseSets {
    type Output = SparseSet;

    #[inline]
    fn index(&self, set: u32) -> &SparseSet {
        &self.sets[set as usize]
    }
}

impl IndexMut<u32> for SparseSets {
    #[inline]
    fn index_mut(&mut self, set: u32) -> &mut SparseSet {
        &mut self.sets[set as usize]
    }
}
