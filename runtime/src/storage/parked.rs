//! Despawned entities that can come back one at a time, in any order.
#![expect(unsafe_code, reason = "reads and restamps parked rows")]

use std::any::TypeId;

use super::{
    ABSENT, Column, EXISTENCE, SparseSet, Storage,
    events::{Cause, EventKind},
    spawning::add_row,
};
use crate::{
    base::{entity::Entity, tick::Stamp, type_map::TypeMap},
    component::{
        Component,
        change::Signal,
        history::{FieldsHeader, Keeps},
        reclaim::Batch,
    },
};

/// The values of the parked entities of one storage, which has no checkpoint. Their ids stay
/// reserved. No method runs user code, and each checks all that it relies on before it edits, so a
/// wrong call panics and changes nothing.
#[derive(Default)]
pub(crate) struct ParkedEntities {
    sets: Vec<SparseSet>,
    by_type: TypeMap<usize>,
    /// The table that each parked entity left, by index, and `ABSENT` for the others.
    tables: Vec<u32>,
}

impl ParkedEntities {
    fn take_in(&mut self, entity: Entity, column: &mut Column, row: usize) {
        let index = *self.by_type.entry(column.id()).or_insert_with(|| {
            self.sets.push(SparseSet::new(*column.ty(), None));
            self.sets.len() - 1
        });
        column.move_to(row, self.sets[index].link(entity));
    }

    /// Despawns a live entity, and keeps its values and its id.
    pub fn park(&mut self, storage: &mut Storage, entity: Entity) {
        let location = storage.directory.locate(entity).expect("it is alive");
        assert!(self.table_left_by(entity).is_none() && !storage.undo.is_recording());
        let table = &mut storage.tables.all_mut()[location.table as usize];
        let mut announce =
            |ty| (storage.events).announce(EventKind::Removed, ty, &[entity], Cause::Despawn);
        let moved = table.remove_entity(location.row as usize, |set| {
            let (column, row) = storage.sparse[set].unlink(entity);
            announce(column.id());
            self.take_in(entity, column, row);
        });
        storage.directory.relocate(moved, location);
        storage.directory.withhold(entity);
        announce(EXISTENCE);
        for column in &mut table.columns {
            announce(column.id());
            self.take_in(entity, column, location.row as usize);
        }
        if entity.index() >= self.tables.len() {
            self.tables.resize(entity.index() + 1, ABSENT);
        }
        self.tables[entity.index()] = location.table;
    }

    fn table_left_by(&self, entity: Entity) -> Option<u32> {
        (self.tables.get(entity.index()).copied()).filter(|&table| table != ABSENT)
    }

    /// Whether the entity's parked values are one for each column of `table`, and any others sparse.
    fn fits(&self, storage: &Storage, entity: Entity, table: u32) -> bool {
        let (table, mut columns_filled) = (&storage.tables[table], 0);
        let mut sets = (self.sets.iter()).filter(|parked| parked.row_of(entity).is_some());
        sets.all(|parked| {
            let id = parked.column().id();
            let is_in_table = table.column(id).is_some();
            columns_filled += usize::from(is_in_table);
            is_in_table || storage.sparse.find(id).is_some()
        }) && columns_filled == table.columns().len()
    }

    /// Brings a parked entity back, with every component added `now`.
    pub fn unpark(&mut self, storage: &mut Storage, entity: Entity, now: Stamp) {
        assert!(storage.directory.is_reserved(entity) && !storage.undo.is_recording());
        let id = self.table_left_by(entity).expect("it is parked");
        assert!(self.fits(storage, entity, id));
        self.tables[entity.index()] = ABSENT;
        let table = &mut storage.tables.all_mut()[id as usize];
        let (_, location) = add_row(&mut storage.directory, Some(entity), table, id);
        let mut announce =
            |ty| (storage.events).announce(EventKind::Added, ty, &[entity], Cause::Repair);
        announce(EXISTENCE);
        for column in &mut table.columns {
            let parked = &mut self.sets[self.by_type[&column.id()]];
            give_back(parked, entity, column, now);
            announce(column.id());
        }
        for parked in &mut self.sets {
            if parked.row_of(entity).is_some() {
                let set = storage.sparse.index_of(parked.column().id());
                let set = set.expect("what is in no table is sparse");
                table.presences.insert(set, location.row as usize);
                give_back(parked, entity, storage.sparse[set].link(entity), now);
                announce(parked.column().id());
            }
        }
    }

    /// Moves the values of a parked entity to `batches`. Its id stays reserved.
    pub fn discard(&mut self, entity: Entity, batches: &mut Vec<Batch>) {
        if let Some(table) = self.tables.get_mut(entity.index()) {
            *table = ABSENT;
        }
        for parked in &mut self.sets {
            if parked.row_of(entity).is_some() {
                let (column, row) = parked.unlink(entity);
                column.evict_into(row, Batch::of_type_in(batches, column.ty().value()));
            }
        }
    }

    /// Moves the values of every parked entity to `batches`. Their ids stay reserved.
    pub fn discard_all(&mut self, batches: &mut Vec<Batch>) {
        let sets = std::mem::take(self).sets.into_iter();
        batches.extend(sets.map(|mut parked| parked.column_mut().take_values()));
    }

    /// The `T` of a parked entity.
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        let parked = &self.sets[*self.by_type.get(&TypeId::of::<T>())?];
        // SAFETY: the column is of `T` and has the row, and only `&mut self` edits it.
        Some(unsafe { &*parked.column().value_at(parked.row_of(entity)?).cast() })
    }
}

impl Storage {
    /// Brings the headers of the rows written after `since` up to date. Readers in simulated time
    /// go by those, and writes that a `SideHistory` kept have left them alone.
    pub(crate) fn date_headers(&mut self, since: Stamp) {
        let columns = self.tables.columns_mut().chain(self.sparse.columns_mut());
        for column in columns.filter(|column| column.ty().keeps() != Keeps::Nothing) {
            // SAFETY: `&mut self` keeps writers away.
            let stamps = unsafe { column.stamps(Signal::Changed) };
            for (row, &stamp) in stamps.iter().enumerate().filter(|(_, at)| **at > since) {
                // SAFETY: as above, and every row of a type with history has a header.
                unsafe { (*column.header_at(row)).stamp = stamp };
            }
        }
    }
}

fn give_back(parked: &mut SparseSet, entity: Entity, target: &mut Column, now: Stamp) {
    let (column, row) = parked.unlink(entity);
    // The clock does not renumber the stamps of a parked value, so none of them may leave it.
    column.restamp(row, [now; 2]);
    if column.ty().keeps() != Keeps::Nothing {
        let fresh = FieldsHeader::new(entity.index() as u32, now).header;
        // SAFETY: `restamp` checked the row, and a type with history has headers.
        unsafe { column.header_at(row).write(fresh) };
    }
    column.move_to(row, target);
}
