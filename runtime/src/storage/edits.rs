//! Spawning, despawning, inserting and removing.
//!
//! Each edit first does what can refuse, then moves values, and drops old ones only when the
//! storage is whole again. If a user's `Drop` panics, the other values are still dropped.
#![expect(unsafe_code, reason = "moves values between columns")]

use std::slice;

use super::{
    Parts, SparseSets, Storage, Table,
    deferred_panic::DeferredPanic,
    parts::{Sink, Source},
    tables::{ABSENT, BARE, Direction, Edge},
};
use crate::{
    component::Component,
    entity::{Directory, Entity, Location},
    tick::Stamp,
};

impl Storage {
    /// Spawns under a new id, or under `reserved`, which the directory must hold in reserve.
    #[inline]
    pub(crate) fn spawn<P: Parts>(
        &mut self,
        reserved: Option<Entity>,
        parts: P,
        now: Stamp,
    ) -> (Entity, Location) {
        let (edge, tables) = self
            .tables
            .edge::<P>(BARE, Direction::Insert, &mut self.sparse);
        let table = &mut tables[edge.target as usize];
        let (entity, location) = add_row(&mut self.directory, reserved, table, edge.target);
        let mut writer =
            Writer::<NEW_ROW>::new(edge, table, &mut self.sparse, entity, location, now);
        // SAFETY: the edge is for `P`, and `add_row` made room.
        unsafe { parts.put(&mut writer) };
        (entity, location)
    }

    /// Returns the ids of the new entities. If `batch` panics, those before stay spawned.
    #[inline]
    pub(crate) fn spawn_batch<P: Parts>(
        &mut self,
        batch: impl Iterator<Item = P>,
        now: Stamp,
    ) -> &[Entity] {
        /// Stamps the new rows in bulk, however the batch ends.
        struct Unstamped<'a> {
            table: &'a mut Table,
            first: usize,
            now: Stamp,
        }

        impl Drop for Unstamped<'_> {
            fn drop(&mut self) {
                self.table
                    .columns
                    .iter_mut()
                    .for_each(|column| column.stamp_from(self.first, self.now));
            }
        }

        let expected = batch.size_hint().0;
        self.directory.reserve(expected);
        let (edge, tables) = self
            .tables
            .edge::<P>(BARE, Direction::Insert, &mut self.sparse);
        let table = &mut tables[edge.target as usize];
        table.reserve(expected);
        let first = table.len();
        let rows = Unstamped { table, first, now };
        for parts in batch {
            let (entity, location) = add_row(&mut self.directory, None, rows.table, edge.target);
            let mut writer =
                Writer::<BATCH_ROW>::new(edge, rows.table, &mut self.sparse, entity, location, now);
            // SAFETY: the edge is for `P`, `add_row` made room, and `rows` stamps the row.
            unsafe { parts.put(&mut writer) };
        }
        drop(rows);
        &tables[edge.target as usize].entities[first..]
    }

    /// Returns whether the entity was alive.
    pub(crate) fn despawn(&mut self, entity: Entity) -> bool {
        let Some(location) = self.directory.locate(entity) else {
            return false;
        };
        if self.observed {
            self.announce_despawn(entity, location);
        }
        let (table, row) = (
            &mut self.tables.all_mut()[location.table as usize],
            location.row as usize,
        );
        if let Some(moved) = table.remove_entity(row, |set| self.sparse.discard(set, entity)) {
            self.directory.relocate(moved, location);
        }
        self.directory.release(entity);
        let mut any_to_drop = false;
        for column in &mut table.columns {
            // SAFETY: `remove_entity` checked the row.
            unsafe { column.evict(row, false) };
            any_to_drop |= column.needs_drop();
        }
        let mut panic = DeferredPanic::default();
        // SAFETY: these sets and columns were evicted just now.
        unsafe {
            self.sparse.drop_evicted(&mut panic);
            if any_to_drop {
                table
                    .columns
                    .iter_mut()
                    .for_each(|column| panic.run(|| column.drop_evicted()));
            }
        }
        panic.resume();
        true
    }

    /// Inserts into the entity at `location`, and keeps `location` up to date.
    #[inline]
    pub(crate) fn insert<P: Parts>(
        &mut self,
        entity: Entity,
        location: &mut Location,
        parts: P,
        now: Stamp,
    ) {
        let (edge, tables) =
            self.tables
                .edge::<P>(location.table, Direction::Insert, &mut self.sparse);
        if P::ANY_IN_TABLE && edge.target != location.table {
            *location = move_row(&mut self.directory, tables, edge, *location, false);
        }
        let table = &mut tables[location.table as usize];
        let mut writer =
            Writer::<OLD_ROW>::new(edge, table, &mut self.sparse, entity, *location, now);
        // SAFETY: the edge is for `P`. The columns that lack the row have room for it.
        drop(unsafe { parts.put(&mut writer) });
    }

    /// Removes those parts of `P` that the entity has.
    #[inline]
    pub(crate) fn remove<P: Parts>(&mut self, entity: Entity, location: &mut Location) {
        if self.observed {
            self.announce_removal::<P>(entity, *location);
        }
        let from = *location;
        let (edge, tables) = self
            .tables
            .edge::<P>(from.table, Direction::Remove, &mut self.sparse);
        let moves = P::ANY_IN_TABLE && edge.target != from.table;
        if moves {
            *location = move_row(&mut self.directory, tables, edge, from, false);
        }
        let mut panic = DeferredPanic::default();
        if P::ANY_SPARSE {
            for &set in &edge.sparse {
                if self.sparse[set].row_of(entity).is_some() {
                    tables[location.table as usize]
                        .presence_mut(set)
                        .remove(location.row as usize);
                    self.sparse.discard(set, entity);
                }
            }
            // SAFETY: each set was edited once, as a bundle has no type twice.
            unsafe { self.sparse.drop_evicted(&mut panic) };
        }
        if moves {
            let columns = tables[from.table as usize]
                .columns
                .iter_mut()
                .zip(&edge.moves);
            for (column, _) in columns.filter(|(_, place)| **place == ABSENT) {
                // SAFETY: `move_row` evicted from each column that the target lacks.
                panic.run(|| unsafe { column.drop_evicted() });
            }
        }
        panic.resume();
    }

    /// Removes and returns `P` if the entity has all of it.
    #[inline]
    pub(crate) fn take<P: Parts>(&mut self, entity: Entity, location: &mut Location) -> Option<P> {
        let from = *location;
        let (edge, tables) = self
            .tables
            .edge::<P>(from.table, Direction::Remove, &mut self.sparse);
        if edge.slots.contains(&ABSENT)
            || edge
                .sparse
                .iter()
                .any(|&set| self.sparse[set].row_of(entity).is_none())
        {
            return None;
        }
        if self.observed {
            let mut types = Vec::new();
            P::list_types(&mut types);
            types
                .iter()
                .for_each(|ty| self.observers.removed(ty.key().id, entity));
        }
        if edge.target != from.table {
            *location = move_row(&mut self.directory, tables, edge, from, true);
        }
        for &set in &edge.sparse {
            tables[location.table as usize]
                .presence_mut(set)
                .remove(location.row as usize);
            self.sparse[set].evict(entity, true);
        }
        let mut evicted = Evicted {
            slots: edge.slots.iter(),
            table: &mut tables[from.table as usize],
            sparse: &mut self.sparse,
        };
        // SAFETY: the edge is for `P`, and each of its parts was evicted and kept.
        Some(unsafe { P::take(&mut evicted) })
    }
}

impl Storage {
    #[cold]
    fn announce_despawn(&mut self, entity: Entity, location: Location) {
        let table = &self.tables[location.table];
        let sets = table
            .presences
            .iter()
            .filter(|presence| presence.rows.contains(location.row as usize));
        for column in table
            .columns
            .iter()
            .chain(sets.map(|presence| self.sparse[presence.set].column()))
        {
            self.observers.removed(column.id(), entity);
        }
    }

    #[cold]
    fn announce_removal<P: Parts>(&mut self, entity: Entity, location: Location) {
        let (edge, tables) =
            self.tables
                .edge::<P>(location.table, Direction::Remove, &mut self.sparse);
        let columns = tables[location.table as usize]
            .columns
            .iter()
            .zip(&edge.moves);
        let columns = columns
            .filter(|(_, place)| **place == ABSENT)
            .map(|(column, _)| column);
        let sets = edge
            .sparse
            .iter()
            .map(|&set| &self.sparse[set])
            .filter(|set| set.row_of(entity).is_some());
        for column in columns.chain(sets.map(|set| set.column())) {
            self.observers.removed(column.id(), entity);
        }
    }
}

/// Makes an entity at the end of `table`, whose columns get room for it.
#[inline]
fn add_row(
    directory: &mut Directory,
    reserved: Option<Entity>,
    table: &mut Table,
    id: u32,
) -> (Entity, Location) {
    table.reserve(1);
    let location = Location {
        table: id,
        row: table.len() as u32,
    };
    let entity = match reserved {
        Some(entity) => {
            directory.claim(entity, location);
            entity
        }
        None => {
            directory.reserve(1);
            directory.allocate(location)
        }
    };
    table.entities.push(entity);
    (entity, location)
}

/// Moves a row along `edge`, which leads from its table to another. Values that the target has no
/// column for are evicted; columns that the source lacks get room for the row.
fn move_row(
    directory: &mut Directory,
    tables: &mut [Table],
    edge: &Edge,
    from: Location,
    keep: bool,
) -> Location {
    let [source, target] = tables
        .get_disjoint_mut([from.table as usize, edge.target as usize])
        .expect("an edge joins two tables");
    target.reserve(1);
    let (row, new_row) = (from.row as usize, target.len());
    let to = Location {
        table: edge.target,
        row: new_row as u32,
    };
    let entity = source.entities[row];
    target.entities.push(entity);
    if let Some(moved) = source.remove_entity(row, |set| target.presence_mut(set).insert(new_row)) {
        directory.relocate(moved, from);
    }
    directory.relocate(entity, to);
    for (column, &place) in source.columns.iter_mut().zip(&edge.moves) {
        // SAFETY: the row was checked above. The edge pairs columns of one type, and there is room.
        unsafe {
            match target.columns.get_mut(place as usize) {
                Some(target) => column.transfer(row, target),
                None => _ = column.evict(row, keep),
            }
        }
    }
    to
}

/// The row was just made.
const NEW_ROW: u8 = 0;
/// The row was just made, and its table columns are stamped later.
const BATCH_ROW: u8 = 1;
/// The row may have some of the parts already.
const OLD_ROW: u8 = 2;

/// Stores the parts of one entity along an insert edge.
struct Writer<'a, const ROW: u8> {
    slots: slice::Iter<'a, u32>,
    table: &'a mut Table,
    sparse: &'a mut SparseSets,
    entity: Entity,
    row: usize,
    now: Stamp,
}

impl<'a, const ROW: u8> Writer<'a, ROW> {
    #[inline(always)]
    fn new(
        edge: &'a Edge,
        table: &'a mut Table,
        sparse: &'a mut SparseSets,
        entity: Entity,
        location: Location,
        now: Stamp,
    ) -> Self {
        Self {
            slots: edge.slots.iter(),
            table,
            sparse,
            entity,
            row: location.row as usize,
            now,
        }
    }
}

impl<const ROW: u8> Sink for Writer<'_, ROW> {
    #[inline(always)]
    unsafe fn put<T: Component>(&mut self, value: T) -> Option<T> {
        // SAFETY: the next slot is the place of a set or column of `T`. A column either has the
        // row, or ends just before it and has room.
        unsafe {
            let slot = *self.slots.next().unwrap_unchecked();
            if T::SPARSE {
                let set = &mut self.sparse[slot];
                if ROW == OLD_ROW
                    && let Some(row) = set.row_of(self.entity)
                {
                    return Some(set.column_mut().replace(row, value, self.now));
                }
                set.push(self.entity, value, self.now);
                self.table.presence_mut(slot).insert(self.row);
                return None;
            }
            let column = self.table.columns.get_unchecked_mut(slot as usize);
            match ROW {
                OLD_ROW if self.row < column.len() => {
                    return Some(column.replace(self.row, value, self.now));
                }
                BATCH_ROW => column.push_unstamped(value),
                _ => column.push(value, [self.now; 2]),
            }
            None
        }
    }
}

/// Collects the values that a removal evicted.
struct Evicted<'a> {
    slots: slice::Iter<'a, u32>,
    table: &'a mut Table,
    sparse: &'a mut SparseSets,
}

impl Source for Evicted<'_> {
    #[inline(always)]
    unsafe fn take<T: Component>(&mut self) -> T {
        // SAFETY: the next slot is the place of a set or column of `T`, which has kept its value.
        unsafe {
            let slot = *self.slots.next().unwrap_unchecked();
            let column = if T::SPARSE {
                self.sparse[slot].column_mut()
            } else {
                &mut self.table.columns[slot as usize]
            };
            column.take_evicted()
        }
    }
}
