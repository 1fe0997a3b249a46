//! The entities that have the same table components, a row each.

use std::any::TypeId;

use super::{Column, ColumnType};
use crate::{change::RowSet, entity::Entity, history::Ledgers, memory, type_map::TypeMap};

/// The rows of a table whose entities are in one sparse set.
pub(crate) struct Presence {
    pub set: u32,
    pub rows: RowSet,
    pub count: usize,
}

impl Presence {
    #[inline]
    pub(super) fn insert(&mut self, row: usize) {
        self.rows.insert(row);
        self.count += 1;
    }

    #[inline]
    pub(super) fn remove(&mut self, row: usize) -> bool {
        let removed = self.count != 0 && self.rows.remove(row);
        self.count -= usize::from(removed);
        removed
    }
}

/// Invariants, whenever user code can reach it: (1) each column has as many rows as `entities`;
/// (2) all have room for `capacity` rows; (3) `by_type` gives each column's place.
pub struct Table {
    pub(super) entities: Vec<Entity>,
    pub(super) columns: Box<[Column]>,
    pub(super) presences: Vec<Presence>,
    pub(super) capacity: usize,
    by_type: TypeMap<u32>,
}

impl Table {
    pub(super) fn new(types: &[ColumnType], ledgers: &mut Ledgers) -> Self {
        Self {
            entities: Vec::new(),
            columns: types
                .iter()
                .map(|&ty| Column::new(ty, Some(ledgers)))
                .collect(),
            presences: Vec::new(),
            capacity: 0,
            by_type: types.iter().map(|ty| ty.key().id).zip(0..).collect(),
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
        self.by_type.get(&id).map(|&column| column as usize)
    }

    /// The rows that are in sparse set `set`, if there are any.
    #[inline]
    pub(crate) fn presence(&self, set: u32) -> Option<&Presence> {
        self.presences
            .iter()
            .find(|presence| presence.set == set && presence.count != 0)
    }

    #[inline]
    pub(super) fn presence_mut(&mut self, set: u32) -> &mut Presence {
        match self
            .presences
            .iter()
            .position(|presence| presence.set == set)
        {
            Some(place) => &mut self.presences[place],
            None => self.presences.push_mut(Presence {
                set,
                rows: RowSet::default(),
                count: 0,
            }),
        }
    }

    /// Makes room for `count` more rows.
    #[inline]
    pub(super) fn reserve(&mut self, count: usize) {
        if count > self.capacity - self.len() {
            self.grow(count);
        }
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        let capacity = self
            .len()
            .saturating_add(count)
            .max(self.capacity * 2)
            .max(4);
        memory::grow_vec(&mut self.entities, capacity);
        self.columns
            .iter_mut()
            .for_each(|column| column.grow(capacity));
        self.capacity = capacity;
    }

    /// Starts a row. The caller must fill the columns.
    ///
    /// # Safety
    /// There is room.
    #[inline(always)]
    #[expect(unsafe_code, reason = "skips a second test of the capacity")]
    pub(super) unsafe fn push_entity(&mut self, entity: Entity) {
        // SAFETY: (2), and the caller's word.
        unsafe { std::hint::assert_unchecked(self.entities.len() < self.entities.capacity()) };
        self.entities.push(entity);
    }

    /// Exchanges `row` and the last row.
    pub(super) fn swap_with_last(&mut self, row: usize) {
        let last = self.len() - 1;
        self.entities.swap(row, last);
        self.columns
            .iter_mut()
            .for_each(|column| column.swap_with_last(row));
        for presence in &mut self.presences {
            let were_in = [presence.remove(row), presence.remove(last)];
            for (was_in, now_at) in were_in.into_iter().zip([last, row]) {
                if was_in {
                    presence.insert(now_at);
                }
            }
        }
    }

    /// Takes `row` out of all but the columns, and moves the last row into its place. Shows each
    /// sparse set that the row was in, and returns the entity that moved.
    #[inline]
    pub(super) fn remove_entity(
        &mut self,
        row: usize,
        mut was_in: impl FnMut(u32),
    ) -> Option<Entity> {
        self.entities.swap_remove(row);
        let last = self.entities.len();
        for presence in &mut self.presences {
            if presence.remove(row) {
                was_in(presence.set);
            }
            if presence.remove(last) {
                presence.insert(row);
            }
        }
        self.entities.get(row).copied()
    }
}
