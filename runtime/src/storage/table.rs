//! The entities that have the same table components, a row each.
#![expect(unsafe_code, reason = "lends the addresses of columns")]

use std::any::TypeId;

use super::{
    Column, ColumnType, EXISTENCE, Members,
    presence::{Presence, Presences},
    slow_path::type_bit,
};
use crate::{
    base::{
        entity::Entity,
        memory::{self, LargeVec, StableSlice},
        type_map::TypeIndexes,
    },
    component::history::TypeHistories,
};

/// Null, or a column of a table. It is valid for as long as that table is.
#[derive(Clone, Copy)]
pub struct ColumnAddress(pub(crate) *const Column);

// SAFETY: it is followed only through a borrow of its world, as a `&Column`.
unsafe impl Send for ColumnAddress {}
// SAFETY: as for `Send`.
unsafe impl Sync for ColumnAddress {}

/// Invariants, whenever user code can reach it: (1) each column has as many rows as `entities`;
/// (2) all have room for `capacity` rows; (3) `by_type` gives each column's index.
pub struct Table {
    pub(super) entities: LargeVec<Entity>,
    /// They stay put, and queries keep pointers to them.
    pub(super) columns: StableSlice<Column>,
    pub(super) presences: Presences,
    pub(super) capacity: usize,
    /// Rises whenever an entity leaves, or comes from another table, so that a copy of the rows can
    /// tell that it is out of date.
    pub(super) edition: u64,
    /// The slow-path bits of its types, and of existence itself.
    pub(super) type_bits: u64,
    /// Whether any of its types has a destructor.
    pub(super) needs_drop: bool,
    /// Its types that have hooks, if any, in the order that they were first used.
    pub(super) hooked: Option<Box<Members>>,
    by_type: TypeIndexes,
}

impl Table {
    pub(super) fn new(types: &[ColumnType], edition: u64, histories: &mut TypeHistories) -> Self {
        let mut by_type = TypeIndexes::default();
        types.iter().for_each(|ty| by_type.push(ty.key().id));
        Self {
            entities: LargeVec::new(),
            columns: types
                .iter()
                .map(|&ty| Column::new(ty, Some(histories)))
                .collect::<Box<_>>()
                .into(),
            presences: Presences::default(),
            capacity: 0,
            edition,
            type_bits: (types.iter())
                .fold(type_bit(EXISTENCE), |bits, ty| bits | type_bit(ty.key().id)),
            needs_drop: types.iter().any(|ty| ty.value().needs_drop()),
            hooked: None,
            by_type,
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.entities.len()
    }

    #[inline]
    pub(crate) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    #[inline]
    pub(crate) fn columns(&self) -> &[Column] {
        &self.columns
    }

    #[inline]
    pub(crate) fn column_of(&self, id: TypeId) -> Option<usize> {
        let found = self.by_type.find(id, &self.columns, Column::id);
        found.map(|(index, _)| index)
    }

    #[inline(always)]
    pub(crate) fn column(&self, id: TypeId) -> Option<&Column> {
        let found = self.by_type.find(id, &self.columns, Column::id);
        found.map(|(_, column)| column)
    }

    pub(crate) fn column_address(&self, id: TypeId) -> ColumnAddress {
        let index = self.column_of(id);
        ColumnAddress(index.map_or(std::ptr::null(), |index| self.columns.address(index)))
    }

    #[inline]
    pub(crate) fn edition(&self) -> u64 {
        self.edition
    }

    /// The rows that are in sparse set `set`, if there are any.
    #[inline]
    pub(crate) fn presence(&self, set: u32) -> Option<&Presence> {
        self.presences.get(set).filter(|it| it.count != 0)
    }

    /// Starts loading all that a move of `row` touches.
    #[inline]
    pub(super) fn prefetch_row(&self, row: usize) {
        memory::prefetch(self.entities.as_ptr().wrapping_add(row));
        (self.columns.iter()).for_each(|column| column.prefetch_row(row));
    }

    /// Makes room for `count` more rows.
    #[inline]
    pub(super) fn reserve(&mut self, count: usize) {
        if count > self.capacity - self.len() {
            self.grow(count);
        }
    }

    /// Makes room for `count` more rows, all of which are about to be written.
    #[inline]
    pub(super) fn reserve_batch(&mut self, count: usize) {
        if count > self.capacity - self.len() {
            self.grow(count);
            self.entities.expect_pushes(count);
            (self.columns.iter()).for_each(|column| column.expect_pushes(count));
        }
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        let capacity = self
            .len()
            .saturating_add(count)
            .max(self.capacity * 2)
            .max(4);
        self.entities.grow(capacity);
        self.columns
            .iter_mut()
            .for_each(|column| column.grow(capacity));
        self.capacity = capacity;
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.capacity = self.len();
        self.entities.shrink_to_fit();
        self.columns.iter_mut().for_each(Column::shrink_to_fit);
        self.presences.shrink_to_fit();
    }

    /// Starts a row. The caller must fill the columns.
    ///
    /// # Safety
    /// There is room.
    #[inline(always)]
    pub(super) unsafe fn push_entity(&mut self, entity: Entity) {
        // SAFETY: the caller guarantees `len < capacity`, and `entities` has that room (2).
        unsafe { std::hint::assert_unchecked(self.entities.len() < self.entities.capacity()) };
        self.entities.push(entity);
    }

    /// Exchanges `row` and the last row.
    pub(super) fn swap_with_last(&mut self, row: usize) {
        let last = self.len() - 1;
        self.entities.swap(row, last);
        self.edition += 1;
        self.columns
            .iter_mut()
            .for_each(|column| column.swap_with_last(row));
        self.presences.swap_rows(row, last);
    }

    /// Takes `row` out of all but the columns, and moves the last row into its place. Shows each
    /// sparse set that the row was in. Returns the entity that was last, which may be the one that left.
    #[inline(always)]
    pub(super) fn remove_entity(&mut self, row: usize, was_in: impl FnMut(u32)) -> Entity {
        // Stores that miss the cache wait for each other. After prefetches, the misses overlap.
        memory::prefetch(&self.entities[row]);
        let last = self.len() - 1;
        let moved = self.entities[last];
        self.entities.swap_remove(row);
        self.edition += 1;
        if !self.presences.is_empty() {
            self.presences.replace_row(row, last, was_in);
        }
        moved
    }
}
