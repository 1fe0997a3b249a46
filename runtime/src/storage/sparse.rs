//! Components that live outside the tables, in one column for the whole world.
#![expect(unsafe_code, reason = "edits a column")]

use std::{
    any::TypeId,
    hint::assert_unchecked,
    ops::{Index, IndexMut},
};

use super::{Column, ColumnType, slow_path::type_bit, tables::ABSENT};
use crate::{
    base::{
        entity::Entity,
        memory::{self, LargeVec},
        panics::FirstPanic,
        tick::Stamp,
        type_map::TypeIndexes,
    },
    component::{Component, history::TypeHistories},
};

/// Invariants: (1) `column` and `entities` have the same length; (2) `rows[entity.index()]` is the
/// row of each of `entities`, and every other item is `ABSENT`.
pub(crate) struct SparseSet {
    column: Column,
    entities: Vec<Entity>,
    rows: LargeVec<u32>,
    pub(super) type_bit: u64,
}

impl SparseSet {
    /// Without `histories`, it is a set outside the world, for values that have left it.
    pub(super) fn new(ty: ColumnType, histories: Option<&mut TypeHistories>) -> Self {
        Self {
            column: Column::new(ty, histories),
            entities: Vec::new(),
            rows: LargeVec::default(),
            type_bit: type_bit(ty.key().id),
        }
    }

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

    #[inline(always)]
    pub fn prefetch_row_number(&self, entity: Entity) {
        memory::prefetch(self.rows.as_ptr().wrapping_add(entity.index()));
    }

    /// Starts loading what removing the entity's value would write. It has no branch on whether there
    /// is one.
    #[inline(always)]
    pub(super) fn prefetch_value<T: Component>(&self, entity: Entity) {
        let row = self
            .rows
            .get(entity.index())
            .map_or(0, |&row| row as usize)
            .min(self.entities.len());
        memory::prefetch(self.entities.as_ptr().wrapping_add(row));
        self.column.prefetch_row_as::<T>(row);
    }

    /// Adds a value for an entity that has none.
    ///
    /// # Safety
    /// `T` is the set's type.
    #[inline]
    pub(super) unsafe fn push<T: Component>(&mut self, entity: Entity, value: T, now: Stamp) {
        self.column.reserve_one();
        self.link(entity);
        // SAFETY: the type is right, and room was reserved.
        unsafe { self.column.push(value, entity.index(), now) };
    }

    /// Gives the next row to an entity that has none. The caller must push its value.
    #[inline]
    pub(super) fn link(&mut self, entity: Entity) -> &mut Column {
        if entity.index() >= self.rows.len() {
            self.cover(entity);
        }
        self.rows[entity.index()] = self.entities.len() as u32;
        self.entities.push(entity);
        &mut self.column
    }

    #[cold]
    fn cover(&mut self, entity: Entity) {
        let length = (entity.index() + 1).next_multiple_of(256);
        self.rows.resize(length, ABSENT);
    }

    /// Takes away the row of an entity that has one, and returns it. The caller must remove that
    /// row from the column.
    #[inline(always)]
    pub(super) fn unlink(&mut self, entity: Entity) -> (&mut Column, usize) {
        let row = self.row_of(entity).expect("the entity has a value");
        // SAFETY: by (2) the set has that row, so it has a last entity, whose index is within `rows`.
        unsafe {
            assert_unchecked(row < self.entities.len());
            // The last entity is known before the row is, so the two cache misses overlap.
            let (last, rows) = (self.entities[self.entities.len() - 1], &mut self.rows[..]);
            self.entities.swap_remove(row);
            *rows.get_unchecked_mut(last.index()) = row as u32;
            rows[entity.index()] = ABSENT;
        }
        (&mut self.column, row)
    }

    /// Removes the value of an entity that has one, as [`Column::evict`] does.
    #[inline]
    pub(super) fn evict(&mut self, entity: Entity, keep: bool) {
        let (column, row) = self.unlink(entity);
        // SAFETY: `unlink` checked the row, and (1).
        unsafe { column.evict(row, keep) };
    }
}

#[derive(Default)]
pub(crate) struct SparseSets {
    sets: Vec<SparseSet>,
    by_type: TypeIndexes,
    /// The sets whose evicted value an edit has yet to drop.
    pub(super) evicted: Vec<u32>,
}

impl SparseSets {
    #[inline(always)]
    fn find_with_index(&self, id: TypeId) -> Option<(usize, &SparseSet)> {
        self.by_type.find(id, &self.sets, |set| set.column.id())
    }

    #[inline(always)]
    pub fn index_of(&self, id: TypeId) -> Option<u32> {
        self.find_with_index(id).map(|(index, _)| index as u32)
    }

    #[inline(always)]
    pub fn find(&self, id: TypeId) -> Option<&SparseSet> {
        self.find_with_index(id).map(|(_, set)| set)
    }

    pub(super) fn register(&mut self, ty: &ColumnType, histories: &mut TypeHistories) -> u32 {
        self.index_of(ty.key().id).unwrap_or_else(|| {
            self.by_type.push(ty.key().id);
            self.sets.push(SparseSet::new(*ty, Some(histories)));
            (self.sets.len() - 1) as u32
        })
    }

    /// The set of `T`, which is made if there is none, and its index.
    #[inline(always)]
    pub(super) fn find_or_add<T: Component>(
        &mut self,
        histories: &mut TypeHistories,
    ) -> (u32, &mut SparseSet) {
        #[cold]
        fn add<T: Component>(sets: &mut SparseSets, histories: &mut TypeHistories) -> u32 {
            sets.register(&ColumnType::of::<T>(), histories)
        }

        let index = (self.index_of(TypeId::of::<T>())).unwrap_or_else(|| add::<T>(self, histories));
        // SAFETY: both give the index of a set.
        (index, unsafe {
            self.sets.get_unchecked_mut(index as usize)
        })
    }

    /// Removes the `T` of a live entity, and returns the index of its set, if the entity has one.
    /// `drop_evicted` must follow.
    #[inline(always)]
    pub(super) fn discard_as<T: Component>(&mut self, entity: Entity) -> Option<u32> {
        let index = self.index_of(TypeId::of::<T>())?;
        // SAFETY: that is the index of a set.
        let set = unsafe { self.sets.get_unchecked_mut(index as usize) };
        set.row_of(entity)?;
        let (column, row) = set.unlink(entity);
        // SAFETY: the set was found by the type, `unlink` checked the row, and (1).
        unsafe { column.evict_as::<T>(row, false) };
        if std::mem::needs_drop::<T>() {
            self.evicted.push(index);
        }
        Some(index)
    }

    /// Removes the value of an entity that has one. `drop_evicted` must follow.
    #[inline]
    pub(super) fn discard(&mut self, set: u32, entity: Entity) {
        self[set].evict(entity, false);
        if self[set].column.needs_drop() {
            self.evicted.push(set);
        }
    }

    #[inline]
    pub(super) fn any_evicted(&self) -> bool {
        !self.evicted.is_empty()
    }

    /// Ends an edit: drops the evicted values of the sets, and then those of `columns`. If any
    /// destructor panics, the first panic goes on once all have run.
    ///
    /// # Safety
    /// The last edit of each of them was an eviction.
    #[inline(never)]
    pub(super) unsafe fn drop_evicted<'c>(
        &mut self,
        columns: impl Iterator<Item = &'c mut Column>,
    ) {
        let mut panic = FirstPanic::default();
        let mut drop_one = |column: &mut Column| {
            // SAFETY: the caller guarantees that the column's last edit was an eviction.
            panic.catch(|| unsafe { column.drop_evicted() });
        };
        self.evicted
            .drain(..)
            .for_each(|set| drop_one(&mut self.sets[set as usize].column));
        columns.for_each(drop_one);
        panic.resume();
    }

    pub(super) fn shrink_to_fit(&mut self) {
        for set in &mut self.sets {
            let last = set.entities.iter().map(|entity| entity.index()).max();
            set.rows.truncate(last.map_or(0, |last| last + 1));
            set.rows.shrink_to_fit();
            set.entities.shrink_to_fit();
            set.column.shrink_to_fit();
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.sets.iter().map(SparseSet::column)
    }

    pub(super) fn columns_mut(&mut self) -> impl Iterator<Item = &mut Column> {
        self.sets.iter_mut().map(SparseSet::column_mut)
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
