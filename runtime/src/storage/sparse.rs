//! Components that live outside the tables, in one column for the whole world.
#![expect(unsafe_code, reason = "edits a column")]

use std::{
    any::TypeId,
    hint::assert_unchecked,
    ops::{Index, IndexMut},
};

use super::{Column, ColumnType, slow_path::type_bit};
use crate::{
    base::{
        entity::Entity,
        memory::{self, LargeVec, MostlyEmpty},
        panics::FirstPanic,
        tick::Stamp,
        type_map::TypeIndexes,
    },
    component::{Component, history::TypeHistories},
};

/// Invariants: (1) `column` and `entities` have the same length; (2) `rows[entity.index()]` is one
/// more than the row of each of `entities`, and every other item is 0.
pub(crate) struct SparseSet {
    column: Column,
    entities: LargeVec<Entity>,
    rows: MostlyEmpty<u32>,
    pub(super) type_bit: u64,
}

impl SparseSet {
    /// Without `histories`, it is a set outside the world, for values that have left it.
    pub(super) fn new(ty: ColumnType, histories: Option<&mut TypeHistories>) -> Self {
        Self {
            column: Column::new(ty, histories),
            entities: LargeVec::new(),
            rows: MostlyEmpty::default(),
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

    /// Each entity with its row, ascending. The set's own order depends on rewinds, and equal worlds
    /// should give equal files.
    #[cfg(feature = "save")]
    pub fn by_entity(&self) -> impl Iterator<Item = (Entity, usize)> {
        let mut rows = Vec::from_iter(0..self.entities.len() as u32);
        rows.sort_unstable_by_key(|&row| self.entities[row as usize]);
        (rows.into_iter()).map(|row| (self.entities[row as usize], row as usize))
    }

    /// The row of a live entity's value.
    #[inline]
    pub fn row_of(&self, entity: Entity) -> Option<usize> {
        (self.rows.get(entity.index()) as usize).checked_sub(1)
    }

    #[inline(always)]
    pub fn prefetch_row_number(&self, entity: Entity) {
        self.rows.prefetch(entity.index());
    }

    /// Starts loading what removing the entity's value would write. It has no branch on whether there
    /// is one.
    #[inline(always)]
    pub(super) fn prefetch_value<T: Component>(&self, entity: Entity) {
        let row = self.rows.get(entity.index()).saturating_sub(1) as usize;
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
        self.entities.push(entity);
        let holders = self.entities.len();
        self.rows.set(entity.index(), holders, holders as u32);
        &mut self.column
    }

    /// Takes away the row of an entity that has one, and returns it. The caller must remove that
    /// row from the column.
    #[inline(always)]
    pub(super) fn unlink(&mut self, entity: Entity) -> (&mut Column, usize) {
        let row = self.row_of(entity).expect("the entity has a value");
        let holders = self.entities.len();
        // SAFETY: by (2) the set has that row.
        unsafe { assert_unchecked(row < holders) };
        // The last entity is known before the row is, so the two cache misses overlap.
        let last = self.entities[holders - 1];
        self.entities.swap_remove(row);
        self.rows.set(last.index(), holders, row as u32 + 1);
        self.rows.set(entity.index(), holders, 0);
        (&mut self.column, row)
    }

    /// `push` in the usual case, which needs no call. It gives `value` back if the entity has a value, or
    /// an array would have to grow.
    ///
    /// # Safety
    /// `T` is the set's type.
    #[inline(always)]
    pub(super) unsafe fn push_quickly<T: Component>(
        &mut self,
        entity: Entity,
        value: T,
        now: Stamp,
    ) -> Result<(), T> {
        let row = self.entities.len();
        // SAFETY: (1).
        unsafe { assert_unchecked(self.column.len() == row) };
        match self.rows.front_mut().get_mut(entity.index()) {
            Some(place @ 0) if self.column.has_room() && row != self.entities.capacity() => {
                self.entities.push(entity);
                // SAFETY: the caller guarantees the type, and there is room.
                unsafe { self.column.push(value, entity.index(), now) };
                *place = row as u32 + 1;
                Ok(())
            }
            _ => Err(value),
        }
    }

    /// `evict` in the usual case, which needs no call. Returns whether the entity had a value, or `None`,
    /// with nothing done, if it is not that case.
    ///
    /// # Safety
    /// `T` is the set's type.
    #[inline(always)]
    pub(super) unsafe fn evict_quickly<T: Component>(&mut self, entity: Entity) -> Option<bool> {
        let places = self.rows.front_mut();
        let place = *places.get(entity.index())?;
        if place == 0 {
            return Some(false);
        }
        let row = place as usize - 1;
        // SAFETY: by (2) the set has that row.
        unsafe { assert_unchecked(row < self.entities.len()) };
        let last_place = places.get_mut(self.entities[self.entities.len() - 1].index())?;
        self.entities.swap_remove(row);
        *last_place = place;
        places[entity.index()] = 0;
        // SAFETY: the caller guarantees the type, and by (1) the column has the row.
        unsafe { self.column.evict_as::<T>(row, false) };
        Some(true)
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

    /// The set of `T` and its index, if it can be found with no call, as most can.
    #[inline(always)]
    pub(super) fn find_quickly<T: 'static>(&mut self) -> Option<(u32, &mut SparseSet)> {
        (self.by_type).guess_mut(TypeId::of::<T>(), &mut self.sets, |set| set.column.id())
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

        let index = self
            .index_of(TypeId::of::<T>())
            .unwrap_or_else(|| add::<T>(self, histories));
        // SAFETY: both give the index of a set.
        (index, unsafe {
            self.sets.get_unchecked_mut(index as usize)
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
