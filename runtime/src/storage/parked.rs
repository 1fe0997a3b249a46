//! Despawned entities that can come back one at a time, in any order.
#![expect(unsafe_code, reason = "reads and restamps parked rows")]

use std::{any::TypeId, iter, mem};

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
    sets: Vec<ParkedSet>,
    by_type: TypeMap<u32>,
    /// By entity index.
    entries: Vec<Entry>,
}

/// Both are `ABSENT` unless the entity is parked.
#[derive(Clone, Copy)]
struct Entry {
    /// The table that it left.
    table: u32,
    /// The start of a chain through the sets that have its values.
    first_set: u32,
}

impl Entry {
    const VACANT: Self = Self {
        table: ABSENT,
        first_set: ABSENT,
    };
}

struct ParkedSet {
    values: SparseSet,
    /// For each row, the next set in its entity's chain, or `ABSENT`.
    next_sets: Vec<u32>,
}

impl ParkedSet {
    fn next_set(&self, entity: Entity) -> Option<u32> {
        Some(self.next_sets[self.values.row_of(entity)?])
    }

    /// Like [`SparseSet::unlink`]. It does not mend the entity's chain.
    fn unlink(&mut self, entity: Entity) -> (&mut Column, usize) {
        let (column, row) = self.values.unlink(entity);
        self.next_sets.swap_remove(row);
        (column, row)
    }
}

impl ParkedEntities {
    fn take_in(&mut self, entity: Entity, column: &mut Column, row: usize) {
        let index = *self.by_type.entry(column.id()).or_insert_with(|| {
            let (values, next_sets) = (SparseSet::new(*column.ty(), None), Vec::new());
            self.sets.push(ParkedSet { values, next_sets });
            self.sets.len() as u32 - 1
        });
        let (set, entry) = (
            &mut self.sets[index as usize],
            &mut self.entries[entity.index()],
        );
        set.next_sets
            .push(mem::replace(&mut entry.first_set, index));
        column.move_to(row, set.values.link(entity));
    }

    /// The sets that have the entity's values.
    fn sets_of(&self, entity: Entity) -> impl Iterator<Item = &SparseSet> {
        let first = self.entries.get(entity.index());
        let first = first.and_then(|entry| self.sets.get(entry.first_set as usize));
        iter::successors(first, move |set| {
            self.sets.get(set.next_set(entity)? as usize)
        })
        .map(|set| &set.values)
    }

    /// Forgets that the entity is parked, and shows each set that has its values. `take` must unlink it.
    fn release(&mut self, entity: Entity, mut take: impl FnMut(&mut ParkedSet)) {
        let entry = self.entries.get_mut(entity.index());
        let mut next = entry.map_or(ABSENT, |it| mem::replace(it, Entry::VACANT).first_set);
        while let Some(set) = self.sets.get_mut(next as usize) {
            next = set.next_set(entity).expect("its chain leads here");
            take(set);
        }
    }

    /// Despawns a live entity, and keeps its values and its id. The transient values go to `to_drop`,
    /// if it is given.
    pub fn park(
        &mut self,
        storage: &mut Storage,
        entity: Entity,
        mut to_drop: Option<&mut Vec<Batch>>,
    ) {
        let location = storage.directory.locate(entity).expect("it is alive");
        assert!(self.table_left_by(entity).is_none() && !storage.undo.is_recording());
        if entity.index() >= self.entries.len() {
            self.entries.resize(entity.index() + 1, Entry::VACANT);
        }
        self.entries[entity.index()].table = location.table;
        let table = &mut storage.tables.all_mut()[location.table as usize];
        let mut announce =
            |ty| (storage.events).announce(EventKind::Removed, ty, &[entity], Cause::Despawn);
        let moved = table.remove_entity(location.row as usize, |set| {
            let (column, row) = storage.sparse[set].unlink(entity);
            announce(column.id());
            if column.ty().key().transient
                && let Some(to_drop) = &mut to_drop
            {
                column.evict_into(row, Batch::of_type_in(to_drop, column.ty().value()));
            } else {
                self.take_in(entity, column, row);
            }
        });
        storage.directory.relocate(moved, location);
        storage.directory.withhold(entity);
        announce(EXISTENCE);
        for column in &mut table.columns {
            announce(column.id());
            self.take_in(entity, column, location.row as usize);
        }
    }

    fn table_left_by(&self, entity: Entity) -> Option<u32> {
        Some(self.entries.get(entity.index())?.table).filter(|&table| table != ABSENT)
    }

    /// Whether the entity's parked values are one for each column of `table`, and any others sparse.
    fn fits(&self, storage: &Storage, entity: Entity, table: u32) -> bool {
        let (table, mut columns_filled) = (&storage.tables[table], 0);
        self.sets_of(entity).all(|parked| {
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
        let table = &mut storage.tables.all_mut()[id as usize];
        let (_, location) = add_row(&mut storage.directory, Some(entity), table, id);
        let mut announce =
            |ty| (storage.events).announce(EventKind::Added, ty, &[entity], Cause::Repair);
        announce(EXISTENCE);
        self.release(entity, |parked| {
            let id = parked.values.column().id();
            if let Some(column) = table.column_of(id) {
                give_back(parked, entity, &mut table.columns[column], now);
            } else {
                let set = (storage.sparse.index_of(id)).expect("what is in no table is sparse");
                table.presences.insert(set, location.row as usize);
                give_back(parked, entity, storage.sparse[set].link(entity), now);
            }
            announce(id);
        });
    }

    /// Moves the values of a parked entity to `batches`. Its id stays reserved.
    pub fn discard(&mut self, entity: Entity, batches: &mut Vec<Batch>) {
        self.release(entity, |parked| {
            let (column, row) = parked.unlink(entity);
            column.evict_into(row, Batch::of_type_in(batches, column.ty().value()));
        });
    }

    /// Moves the values of every parked entity to `batches`. Their ids stay reserved.
    pub fn discard_all(&mut self, batches: &mut Vec<Batch>) {
        let sets = mem::take(self).sets.into_iter();
        batches.extend(sets.map(|mut parked| parked.values.column_mut().take_values()));
    }

    /// The `T` of a parked entity.
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        let parked = &self.sets[*self.by_type.get(&TypeId::of::<T>())? as usize].values;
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

fn give_back(parked: &mut ParkedSet, entity: Entity, target: &mut Column, now: Stamp) {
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
