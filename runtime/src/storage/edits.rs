//! Spawning, despawning, inserting and removing.
//!
//! Each edit first does what can refuse, then moves values, and drops old ones only when the
//! storage is whole again. If a user's `Drop` panics, the other values are still dropped.
#![expect(unsafe_code, reason = "moves values between columns")]

use super::{
    Column, Duties, Parts, Step, Storage, Table,
    tables::{BARE, Direction, Edge},
    writer::{BATCH_ROW, Evicted, NEW_ROW, OLD_ROW, Writer},
};
use crate::{
    entity::{Directory, Entity, Location},
    tick::Stamp,
};

impl Storage {
    #[inline(always)]
    pub(super) fn route<P: Parts>(&mut self, source: u32, direction: Direction) -> u32 {
        if P::ANY_RECLAIMED {
            self.duties.set(Duties::RECLAIMING, true);
        }
        self.tables
            .route::<P>(source, direction, &mut self.sparse, &mut self.ledgers)
    }

    /// Spawns under a new id, or under `reserved`, which the directory must hold in reserve.
    #[inline]
    pub(crate) fn spawn<P: Parts>(
        &mut self,
        reserved: Option<Entity>,
        parts: P,
        now: Stamp,
    ) -> (Entity, Location) {
        let route = self.route::<P>(BARE, Direction::Insert);
        let (edge, tables) = self.tables.edge(route);
        let table = &mut tables[edge.target as usize];
        let (entity, location) = add_row(&mut self.directory, reserved, table, edge.target);
        let (sparse, outbox, row) = (&mut self.sparse, &mut self.outbox, location.row as usize);
        let mut writer = Writer::<NEW_ROW> {
            slots: edge.slots.iter(),
            table,
            sparse,
            outbox,
            entity,
            row,
            now,
        };
        // SAFETY: the edge is for `P`, and `add_row` made room.
        unsafe { parts.put(&mut writer) };
        if self
            .duties
            .has(Duties::RECORDING | Duties::OBSERVED_INSERTS)
        {
            self.undo.note_spawns(&[entity]);
            self.observers.inserted(&edge.parts, &[entity]);
        }
        (entity, location)
    }

    /// Returns the ids of the new entities. If `batch` panics, those before stay spawned.
    #[inline]
    pub(crate) fn spawn_batch<P: Parts>(
        &mut self,
        batch: impl Iterator<Item = P>,
        now: Stamp,
    ) -> &[Entity] {
        /// Stamps and logs the new rows in bulk, however the batch ends.
        struct Unfinished<'a> {
            table: &'a mut Table,
            undo: &'a mut super::UndoLog,
            observers: &'a mut super::Observers,
            parts: &'a [std::any::TypeId],
            first: usize,
            now: Stamp,
        }

        impl Drop for Unfinished<'_> {
            fn drop(&mut self) {
                self.table
                    .columns
                    .iter_mut()
                    .for_each(|column| column.stamp_from(self.first, self.now));
                self.undo.note_spawns(&self.table.entities[self.first..]);
                self.observers
                    .inserted(self.parts, &self.table.entities[self.first..]);
            }
        }

        let expected = batch.size_hint().0;
        self.directory.reserve(expected);
        let route = self.route::<P>(BARE, Direction::Insert);
        let (edge, tables) = self.tables.edge(route);
        let table = &mut tables[edge.target as usize];
        table.reserve(expected);
        let first = table.len();
        let rows = Unfinished {
            table,
            undo: &mut self.undo,
            observers: &mut self.observers,
            parts: &edge.parts,
            first,
            now,
        };
        for parts in batch {
            let (table, sparse, outbox) = (&mut *rows.table, &mut self.sparse, &mut self.outbox);
            let (entity, location) = add_row(&mut self.directory, None, table, edge.target);
            let row = location.row as usize;
            let mut writer = Writer::<BATCH_ROW> {
                slots: edge.slots.iter(),
                table,
                sparse,
                outbox,
                entity,
                row,
                now,
            };
            // SAFETY: the edge is for `P`, `add_row` made room, and `rows` stamps the row.
            unsafe { parts.put(&mut writer) };
        }
        drop(rows);
        &tables[edge.target as usize].entities[first..]
    }

    /// Returns whether the entity was alive.
    pub(crate) fn despawn(&mut self, entity: Entity) -> bool {
        if self.duties.any() {
            return self.despawn_batch([entity].into_iter()) == 1;
        }
        let Some(location) = self.directory.locate(entity) else {
            return false;
        };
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
        if any_to_drop || self.sparse.any_evicted() {
            // SAFETY: these sets and columns were evicted just now.
            unsafe { self.sparse.drop_evicted(table.columns.iter_mut()) };
        }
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
        let route = self.route::<P>(location.table, Direction::Insert);
        if self.duties.has(
            Duties::RECORDING
                | Duties::OBSERVED_GAINS
                | Duties::OBSERVED_INSERTS
                | Duties::COUNTING_MOVES,
        ) {
            self.note_insert(route, entity, *location);
        }
        let (edge, tables) = self.tables.edge(route);
        if P::ANY_IN_TABLE && edge.target != location.table {
            *location = move_row_whole(&mut self.directory, tables, edge, *location);
        }
        // SAFETY: an edge's target is a table, and the entity is in it now.
        let table = unsafe { tables.get_unchecked_mut(edge.target as usize) };
        let row = location.row as usize;
        let (sparse, outbox) = (&mut self.sparse, &mut self.outbox);
        let mut writer = Writer::<OLD_ROW> {
            slots: edge.slots.iter(),
            table,
            sparse,
            outbox,
            entity,
            row,
            now,
        };
        // SAFETY: the edge is for `P`. The columns that lack the row have room for it.
        let replaced = unsafe { parts.put(&mut writer) };
        if P::ANY_RECLAIMED {
            self.outbox.flush();
        }
        drop(replaced);
    }

    #[cold]
    fn note_insert(&mut self, route: u32, entity: Entity, location: Location) {
        self.note_traffic(route, location.table);
        let (edge, tables) = self.tables.edge(route);
        self.observers.inserted(&edge.parts, &[entity]);
        if edge.target != location.table {
            self.undo.note(Step::Moved(entity, location));
            if self.duties.has(Duties::OBSERVED_GAINS) {
                let source = &tables[location.table as usize];
                let ids = tables[edge.target as usize].columns.iter().map(Column::id);
                ids.filter(|&id| source.column_of(id).is_none())
                    .for_each(|id| self.observers.gained(id, entity));
            }
        }
        for &set in edge
            .sparse
            .iter()
            .filter(|&&set| self.sparse[set].row_of(entity).is_none())
        {
            self.undo.note(Step::SparseAdded(entity, set));
            self.observers
                .gained(self.sparse[set].column().id(), entity);
        }
    }

    /// Removes those parts of `P` that the entity has.
    #[inline]
    pub(crate) fn remove<P: Parts>(&mut self, entity: Entity, location: &mut Location) {
        let from = *location;
        let route = self.route::<P>(from.table, Direction::Remove);
        if self.duties.any() {
            return self.remove_with_duties(route, entity, location);
        }
        let (edge, tables) = self.tables.edge(route);
        if P::ANY_IN_TABLE && edge.target != from.table {
            *location = move_row_evicting(&mut self.directory, tables, edge, from, false);
        }
        if P::ANY_SPARSE {
            for &set in &edge.sparse {
                if self.sparse[set].row_of(entity).is_some() {
                    tables[location.table as usize]
                        .presence_mut(set)
                        .remove(location.row as usize);
                    self.sparse.discard(set, entity);
                }
            }
        }
        if std::mem::needs_drop::<P>() {
            // SAFETY: each set was edited once, as a bundle has no type twice, and the move evicted
            // from each column that it left behind.
            unsafe {
                self.sparse
                    .drop_evicted(edge.left_behind(&mut tables[from.table as usize]))
            };
        }
    }

    /// Removes and returns `P` if the entity has all of it.
    ///
    /// # Panics
    /// If a checkpoint needs a part that has no history. Nothing has changed then.
    #[inline]
    #[track_caller]
    pub(crate) fn take<P: Parts>(&mut self, entity: Entity, location: &mut Location) -> Option<P> {
        // First, because a new route can make a table, which affects the order of iteration.
        if !P::are_all_on(self, entity, *location) {
            return None;
        }
        if self.duties.has(Duties::RECORDING) {
            return Some(self.take_clones(entity, location));
        }
        let from = *location;
        let route = self.route::<P>(from.table, Direction::Remove);
        if self.duties.any() {
            self.note_traffic(route, from.table);
            let (edge, tables) = self.tables.edge(route);
            let sets = edge
                .sparse
                .iter()
                .map(|&set| self.sparse[set].column().id());
            let columns = edge
                .left_behind(&mut tables[from.table as usize])
                .map(|column| column.id());
            columns
                .chain(sets)
                .for_each(|id| self.observers.removed(id, entity));
        }
        let (edge, tables) = self.tables.edge(route);
        if edge.target != from.table {
            *location = move_row_evicting(&mut self.directory, tables, edge, from, true);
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

/// Makes an entity at the end of `table`, whose columns get room for it.
#[inline(always)]
pub(super) fn add_row(
    directory: &mut Directory,
    known: Option<Entity>,
    table: &mut Table,
    id: u32,
) -> (Entity, Location) {
    table.reserve(1);
    let location = Location {
        table: id,
        row: table.len() as u32,
    };
    let entity = match known {
        Some(entity) => {
            directory.claim(entity, location);
            entity
        }
        None => directory.allocate(location),
    };
    // SAFETY: room was reserved above.
    unsafe { table.push_entity(entity) };
    (entity, location)
}

/// [`move_row`] along an insert edge, which leaves nothing behind.
fn move_row_whole(
    directory: &mut Directory,
    tables: &mut [Table],
    edge: &Edge,
    from: Location,
) -> Location {
    // SAFETY: the edge's moves are of its tables.
    unsafe {
        move_row(
            directory,
            tables,
            from,
            edge.target,
            &edge.moves,
            |_, _| unreachable!(),
        )
    }
}

/// [`move_row`], which evicts the values that it leaves behind.
fn move_row_evicting(
    directory: &mut Directory,
    tables: &mut [Table],
    edge: &Edge,
    from: Location,
    keep: bool,
) -> Location {
    // SAFETY: `move_row` gives only rows that exist, and the edge's moves are of its tables.
    unsafe {
        move_row(
            directory,
            tables,
            from,
            edge.target,
            &edge.moves,
            |column, row| column.evict(row, keep),
        )
    }
}

/// Moves a row to the end of another table. Columns that the source lacks get room for it, and
/// `leave` must remove it from each column that the target lacks.
///
/// # Safety
/// `moves` gives, for each column of the source, the column of its type in the target or `ABSENT`.
#[inline(always)]
pub(super) unsafe fn move_row(
    directory: &mut Directory,
    tables: &mut [Table],
    from: Location,
    to: u32,
    moves: &[u32],
    mut leave: impl FnMut(&mut Column, usize),
) -> Location {
    let [source, target] = tables
        .get_disjoint_mut([from.table as usize, to as usize])
        .expect("a move is between two tables");
    target.reserve(1);
    let (row, new_row) = (from.row as usize, target.len());
    let to = Location {
        table: to,
        row: new_row as u32,
    };
    let entity = source.entities[row];
    if let Some(moved) = source.remove_entity(row, |set| target.presence_mut(set).insert(new_row)) {
        directory.relocate(moved, from);
    }
    // SAFETY: room was reserved above.
    unsafe { target.push_entity(entity) };
    directory.relocate(entity, to);
    for (column, &place) in source.columns.iter_mut().zip(moves) {
        match target.columns.get_mut(place as usize) {
            // SAFETY: the row was checked above, the types are the same, and there is room.
            Some(target) => unsafe { column.transfer(row, target) },
            None => leave(column, row),
        }
    }
    to
}
