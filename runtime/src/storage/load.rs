//! Fills an empty storage a column at a time.
#![expect(unsafe_code, reason = "pushes values onto columns")]

use std::any::{Any, TypeId};

use super::{ColumnType, One, Storage, Table};
use crate::{
    base::{
        entity::{BadId, Directory, Entity},
        tick::Stamp,
        type_map::TypeMap,
    },
    component::Component,
};

/// A storage whose tables have their entities, but not yet all their values.
///
/// Invariants: (1) no column of a table is longer than its list of entities; (2) only `finish` lets
/// the storage out. Dropping it sooner is safe, as each column knows its own length.
pub(crate) struct Loader {
    storage: Storage,
    /// For each table of the file, the one that has its rows, and where they end in it.
    runs: Vec<(u32, usize)>,
    /// The entities that await a value of each type that was saved in tables and is sparse now.
    owners: TypeMap<Vec<Entity>>,
    /// The values of types that were sparse and are in tables now. They move rows, so they go last.
    inserts: Vec<Box<dyn Inserts>>,
    /// Whether the directory has every row of the tables.
    has_ids: bool,
    now: Stamp,
}

/// The values of one type, each with its living entity.
trait Inserts: Any {
    /// Stops at the first entity that has the type already.
    fn apply(self: Box<Self>, storage: &mut Storage, now: Stamp) -> Result<(), Entity>;
}

impl<T: Component> Inserts for Vec<(Entity, T)> {
    fn apply(self: Box<Self>, storage: &mut Storage, now: Stamp) -> Result<(), Entity> {
        for (entity, value) in *self {
            let mut at = storage.directory.locate(entity).expect("it was alive");
            let table = &storage.tables[at.table];
            if table.column_of(TypeId::of::<T>()).is_some() {
                return Err(entity);
            }
            storage.insert(entity, &mut at, One(value), now);
        }
        Ok(())
    }
}

/// Why the values do not make a storage.
pub(crate) enum BadValues {
    /// Some row has no value of this type.
    Lacking(TypeId),
    /// The entity has two values of one type.
    Repeated(Entity),
}

/// Why a value that names its entity is refused.
pub(crate) enum BadOwner {
    Dead,
    Repeated,
}

impl Loader {
    /// All rows will count as added `now`.
    pub fn new(now: Stamp) -> Self {
        Self {
            storage: Storage::default(),
            runs: Vec::new(),
            owners: TypeMap::default(),
            inserts: Vec::new(),
            has_ids: false,
            now,
        }
    }

    /// Adds the next table. The first must have no types. Tables become one if they have the same
    /// types, or differ only in those that are sparse now.
    pub fn add_table(&mut self, mut types: Vec<ColumnType>, entities: Vec<Entity>) {
        assert!(!self.has_ids, "tables come before `set_ids`");
        let mut listed = TypeMap::default();
        types.retain(|ty| listed.insert(ty.key().id, ()).is_none());
        types.iter().for_each(|ty| self.storage.note_type(ty));
        for ty in types.extract_if(.., |ty| ty.key().sparse) {
            self.owners
                .entry(ty.key().id)
                .or_default()
                .extend(&entities);
        }
        let Storage {
            tables, histories, ..
        } = &mut self.storage;
        let table = tables.table_for(types, histories);
        let rows = &mut tables.all_mut()[table as usize].entities;
        if rows.is_empty() {
            *rows = entities.into();
        } else {
            rows.extend(entities);
        }
        self.runs.push((table, rows.len()));
    }

    /// Sets the allocator, once all tables are added.
    pub fn set_ids(&mut self, free: Vec<Entity>, retired: &[u32]) -> Result<(), BadId> {
        let tables = self.storage.tables.all().iter().map(Table::entities);
        self.storage.directory = Directory::load(tables, free, retired)?;
        self.has_ids = true;
        Ok(())
    }

    /// Gives a value from `next` to each entity whose table in the file has `T`, in the file's order.
    /// It comes after `set_ids`, and before any `add_owned`.
    #[inline]
    pub fn fill<T: Component, E>(
        &mut self,
        mut next: impl FnMut() -> Result<T, E>,
    ) -> Result<(), E> {
        /// How much to allocate for each row before its value has been read. The row's id took
        /// some of the file, so this is in proportion to the file however large `T` is.
        const TRUSTED_BYTES: usize = 64;
        if T::SPARSE {
            for entity in self.owners.remove(&TypeId::of::<T>()).unwrap_or_default() {
                let added = self.add_owned(entity, next()?);
                assert!(
                    added.is_ok(),
                    "`set_ids` has checked the entities of the tables"
                );
            }
            return Ok(());
        }
        for &(table, rows) in &self.runs {
            let table = &mut self.storage.tables.all_mut()[table as usize];
            let Some(index) = table.column_of(TypeId::of::<T>()) else {
                continue;
            };
            let column = &mut table.columns[index];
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

    /// Adds a value that was saved with its entity, after `set_ids`.
    pub fn add_owned<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), BadOwner> {
        let ty = ColumnType::of::<T>();
        self.storage.note_type(&ty);
        let storage = &mut self.storage;
        let at = storage.directory.locate(entity).ok_or(BadOwner::Dead)?;
        if !T::SPARSE {
            // A file has the values of a type together.
            let last = self
                .inserts
                .last_mut()
                .map(|list| &mut **list as &mut dyn Any);
            match last.and_then(|list| list.downcast_mut::<Vec<(Entity, T)>>()) {
                Some(list) => list.push((entity, value)),
                None => self.inserts.push(Box::new(vec![(entity, value)])),
            }
            return Ok(());
        }
        let set = storage.sparse.register(&ty, &mut storage.histories);
        if storage.sparse[set].row_of(entity).is_some() {
            return Err(BadOwner::Repeated);
        }
        // SAFETY: the set was found by the type.
        unsafe { storage.sparse[set].push(entity, value, self.now) };
        storage.tables.all_mut()[at.table as usize]
            .presences
            .insert(set, at.row as usize);
        Ok(())
    }

    /// The storage, after `set_ids`.
    pub fn finish(mut self) -> Result<Storage, BadValues> {
        assert!(self.has_ids, "`set_ids` comes before `finish`");
        if let Some((&id, _)) = self.owners.iter().find(|(_, owners)| !owners.is_empty()) {
            return Err(BadValues::Lacking(id));
        }
        for table in self.storage.tables.all_mut() {
            let rows = table.len();
            for column in &mut table.columns {
                if column.len() != rows {
                    return Err(BadValues::Lacking(column.id()));
                }
                column.stamp_from(0, self.now);
            }
            table.capacity = rows;
        }
        for list in self.inserts {
            (list.apply(&mut self.storage, self.now)).map_err(BadValues::Repeated)?;
        }
        Ok(self.storage)
    }
}

/// What a save has beside the values. There must be no checkpoint yet.
#[cfg(feature = "save")]
impl Storage {
    /// Gives a component the stamps that it was saved with. Returns whether there is such a component.
    pub(crate) fn redate(&mut self, ty: &ColumnType, entity: Entity, stamps: [Stamp; 2]) -> bool {
        let mut redate = || {
            let (id, at) = (ty.key().id, self.directory.locate(entity)?);
            if ty.key().sparse {
                let set = self.sparse.index_of(id)?;
                let row = self.sparse[set].row_of(entity)?;
                self.sparse[set].column_mut().redate(row, stamps);
            } else {
                let table = &mut self.tables.all_mut()[at.table as usize];
                let column = table.column_of(id)?;
                table.columns[column].redate(at.row as usize, stamps);
            }
            Some(())
        };
        redate().is_some()
    }

    /// Likewise for the resources that `wanted` picks by their numbers and types.
    pub(crate) fn redate_resources(
        &mut self,
        wanted: impl Fn(usize, &ColumnType) -> bool,
        stamps: [Stamp; 2],
    ) {
        for (number, column) in self.resources.columns.iter_mut().enumerate() {
            if column.len() != 0 && wanted(number, column.ty()) {
                column.redate(0, stamps);
            }
        }
    }
}
