//! Fills an empty storage a column at a time.
#![expect(unsafe_code, reason = "pushes values onto columns")]

use std::any::TypeId;

use super::{ColumnType, Duties, Storage, Table};
use crate::{
    component::Component,
    entity::{BadId, Directory, Entity},
    tick::Stamp,
};

/// A storage whose tables have their entities, but not yet all their values.
///
/// Invariants: (1) no column of a table is longer than its list of entities; (2) only `finish` lets
/// the storage out. Dropping it sooner is safe, as each column knows its own length.
pub(crate) struct Loader {
    storage: Storage,
    tables: u32,
    now: Stamp,
}

/// Why a sparse value has no place.
pub(crate) enum BadOwner {
    Dead,
    Repeated,
}

impl Loader {
    /// All rows will count as added `now`.
    pub fn new(now: Stamp) -> Self {
        Self {
            storage: Storage::default(),
            tables: 0,
            now,
        }
    }

    /// Adds the next table, unless it has a type twice or there is one of the same types. The first
    /// must have no types.
    #[must_use]
    pub fn add_table(&mut self, types: Vec<ColumnType>, entities: Vec<Entity>) -> bool {
        let mut ids: Vec<TypeId> = types.iter().map(|ty| ty.key().id).collect();
        ids.sort_unstable();
        if ids.windows(2).any(|pair| pair[0] == pair[1]) {
            return false;
        }
        types.iter().for_each(|ty| self.note_type(ty));
        let Storage {
            tables, ledgers, ..
        } = &mut self.storage;
        if tables.table_for(types, ledgers) != self.tables {
            return false;
        }
        tables.all_mut()[self.tables as usize].entities = entities;
        self.tables += 1;
        true
    }

    fn note_type(&mut self, ty: &ColumnType) {
        if ty.value().is_reclaimed() {
            self.storage.duties.set(Duties::RECLAIMING, true);
        }
    }

    /// Sets the allocator, once all tables are added.
    pub fn set_ids(&mut self, free: Vec<Entity>, retired: &[u32]) -> Result<(), BadId> {
        let tables = self.storage.tables.all().iter().map(Table::entities);
        self.storage.directory = Directory::load(tables, free, retired)?;
        Ok(())
    }

    /// Gives a value from `next` to each row that lacks its `T`, in the order of iteration.
    #[inline]
    pub fn fill<T: Component, E>(
        &mut self,
        mut next: impl FnMut() -> Result<T, E>,
    ) -> Result<(), E> {
        /// How much to allocate for each row before its value has been read. The row's id took
        /// some of the file, so this is in proportion to the file however large `T` is.
        const TRUSTED_BYTES: usize = 64;
        for table in self.storage.tables.all_mut() {
            let Some(place) = table.column_of(TypeId::of::<T>()) else {
                continue;
            };
            let (column, rows) = (&mut table.columns[place], table.entities.len());
            let trusted = rows.saturating_mul(TRUSTED_BYTES) / size_of::<T>().max(1);
            while column.len() < rows {
                let first = column.len();
                let end = trusted.max(first * 2).max(first + 1).min(rows);
                column.grow(end);
                for entity in &table.entities[first..end] {
                    let value = next()?;
                    // SAFETY: the column was found by the type, and has room up to `end`. Nobody
                    // reads its stamps before `finish` sets them (2).
                    unsafe { column.push_unstamped(value, entity.index(), self.now) };
                }
            }
        }
        Ok(())
    }

    /// Adds a value of a sparse type, after `set_ids`.
    pub fn add_sparse<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), BadOwner> {
        let ty = ColumnType::of::<T>();
        self.note_type(&ty);
        let storage = &mut self.storage;
        let at = storage.directory.locate(entity).ok_or(BadOwner::Dead)?;
        let set = storage.sparse.register(&ty, &mut storage.ledgers);
        if storage.sparse[set].row_of(entity).is_some() {
            return Err(BadOwner::Repeated);
        }
        // SAFETY: the set was found by the type.
        unsafe { storage.sparse[set].push(entity, value, self.now) };
        storage.tables.all_mut()[at.table as usize]
            .presence_mut(set)
            .insert(at.row as usize);
        Ok(())
    }

    /// The storage, after `set_ids`, or a type that some row still lacks.
    pub fn finish(mut self) -> Result<Storage, TypeId> {
        for table in self.storage.tables.all_mut() {
            let rows = table.len();
            for column in &mut table.columns {
                if column.len() != rows {
                    return Err(column.id());
                }
                column.stamp_from(0, self.now);
            }
            table.capacity = rows;
        }
        Ok(self.storage)
    }
}
