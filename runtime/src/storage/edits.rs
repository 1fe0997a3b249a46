//! Despawning, inserting and removing.
//!
//! Each edit first does what can refuse, then moves values, and drops old ones only when the
//! storage is whole again. If a user's `Drop` panics, the other values are still dropped.
#![expect(unsafe_code, reason = "moves values between columns")]

use std::{any::TypeId, hint::assert_unchecked};

use super::{
    Column, ColumnType, InsertMode, One, Parts, Step, Storage, Table,
    batches::Flushing,
    events::{Cause, EventKind},
    parts::assert_distinct_types,
    slow_path::{self, EditKind},
    tables::{Direction, Edge},
    writer::{Discarder, Evicted, OLD_ROW, Writer},
};
use crate::{
    base::{
        entity::{Directory, Entity, Location},
        tick::Stamp,
    },
    component::Component,
};

impl Storage {
    #[inline(always)]
    pub(super) fn note_types<P: Parts>(&mut self) {
        if P::ANY_RECLAIMED {
            self.slow_path.set(slow_path::RECLAIMING, true);
        }
        if P::ANY_HOOKED {
            self.slow_path.set(slow_path::REACTING, true);
        }
    }

    /// `note_types`, for a type that is known only at run time.
    pub(super) fn note_type(&mut self, ty: &ColumnType) {
        if ty.value().is_reclaimed() {
            self.slow_path.set(slow_path::RECLAIMING, true);
        }
        if ty.info().hooks.any() {
            self.slow_path.set(slow_path::REACTING, true);
        }
    }

    /// Makes an edge for `types`, which `key` stands for. It is not the type of any parts.
    #[cold]
    pub(super) fn add_edge(
        &mut self,
        source: u32,
        direction: Direction,
        key: TypeId,
        types: &[ColumnType],
    ) -> u32 {
        let (sparse, histories) = (&mut self.sparse, &mut self.histories);
        (self.tables).add_edge(
            source,
            direction,
            key,
            &|list| list.extend(types),
            sparse,
            histories,
        )
    }

    #[inline(always)]
    pub(super) fn route<P: Parts>(&mut self, source: u32, direction: Direction) -> u32 {
        self.note_types::<P>();
        self.tables
            .route::<P>(source, direction, &mut self.sparse, &mut self.histories)
    }

    /// Returns whether the entity was alive.
    #[inline]
    pub(crate) fn despawn(&mut self, entity: Entity) -> bool {
        if self.despawns_are_plain() {
            self.despawn_plainly(entity)
        } else {
            self.despawn_and_flush(entity)
        }
    }

    #[inline(always)]
    pub(crate) fn despawn_and_flush(&mut self, entity: Entity) -> bool {
        match self.directory.locate(entity) {
            Some(location) if self.despawns_slowly(location) => {
                Flushing(self).0.despawn_slowly(entity, location);
                true
            }
            _ => self.despawn_plainly(entity),
        }
    }

    /// `despawn`, unless that `despawns_slowly`.
    #[inline(never)]
    pub(crate) fn despawn_plainly(&mut self, entity: Entity) -> bool {
        let Some(location) = self.directory.locate(entity) else {
            return false;
        };
        let (tables, row) = (self.tables.all_mut(), location.row as usize);
        // SAFETY: the directory gives a row that exists (1).
        let table = unsafe {
            let table = tables.get_unchecked_mut(location.table as usize);
            assert_unchecked(row < table.len());
            table
        };
        let sparse = &mut self.sparse;
        let moved = table.remove_entity(row, move |set| sparse.discard(set, entity));
        prefetch_next_mover(&self.directory, table);
        self.directory.relocate(moved, location);
        self.directory.release(entity);
        for column in &mut table.columns {
            // SAFETY: as above.
            unsafe { column.evict(row, false) };
        }
        if table.needs_drop || self.sparse.any_evicted() {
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
        let is_noted = self.edits_slowly::<P>(EditKind::Insert);
        self.insert_noting(is_noted, entity, location, parts, now);
    }

    /// `insert`, given what `edits_slowly` says. Inlining it joins that test to those in here.
    #[inline(always)]
    pub(crate) fn insert_noting<P: Parts>(
        &mut self,
        is_noted: bool,
        entity: Entity,
        location: &mut Location,
        parts: P,
        now: Stamp,
    ) {
        if P::ANY_IMMUTABLE {
            return self.insert_carefully(
                entity,
                location,
                (parts, None),
                InsertMode::Replace,
                now,
            );
        }
        self.debug_assert_at(entity, *location);
        self.note_types::<P>();
        let (slots, tables) = if P::ANY_IN_TABLE || P::ANY_RECLAIMED || is_noted {
            let route = self.route::<P>(location.table, Direction::Insert);
            if is_noted {
                self.note_insert(route, entity, *location, InsertMode::Replace);
            }
            let (edge, tables) = self.tables.edge(route);
            if P::ANY_IN_TABLE && edge.target != location.table {
                *location = move_row_evicting(&mut self.directory, tables, edge, *location, false);
            }
            (&edge.slots[..], tables)
        } else {
            assert_distinct_types::<P>();
            (&[][..], self.tables.all_mut())
        };
        // SAFETY: the entity is in this table.
        let table = unsafe { tables.get_unchecked_mut(location.table as usize) };
        let row = location.row as usize;
        let (sparse, outbox) = (&mut self.sparse, &mut self.outbox);
        let mut writer = Writer::<OLD_ROW> {
            slots: slots.iter(),
            table,
            sparse,
            histories: &mut self.histories,
            outbox,
            entity,
            row,
            now,
        };
        // SAFETY: the slots are for `P`. The columns that lack the row have room for it.
        let replaced = unsafe { parts.put(&mut writer) };
        if P::ANY_RECLAIMED {
            self.outbox.flush();
        }
        drop(replaced);
    }

    /// Tells the readers of inserts that the entity's `T` was exchanged in place for an inserted one.
    #[inline]
    pub(crate) fn announce_replaced<T: Component>(&mut self, entity: Entity) {
        if self.edits_slowly::<One<T>>(EditKind::Insert) {
            let ty = TypeId::of::<T>();
            (self.events).announce(EventKind::Replaced, ty, &[entity], Cause::Insert);
        }
    }

    #[cold]
    pub(super) fn note_insert(
        &mut self,
        route: u32,
        entity: Entity,
        location: Location,
        mode: InsertMode,
    ) {
        self.note_traffic(route, location.table);
        let (edge, tables) = self.tables.edge(route);
        let mut announce = |ty, had_one| {
            let kind = match (had_one, mode) {
                (false, _) => EventKind::Added,
                (true, InsertMode::Replace) => EventKind::Replaced,
                (true, InsertMode::Keep) => return,
            };
            self.events.announce(kind, ty, &[entity], Cause::Insert);
        };
        for &ty in &edge.in_tables {
            announce(ty, tables[location.table as usize].column(ty).is_some());
        }
        if edge.target != location.table {
            self.undo.note(Step::Moved(entity, location));
        }
        for &set in &edge.sparse {
            let had_one = self.sparse[set].row_of(entity).is_some();
            let key = self.sparse[set].column().ty().key();
            announce(key.id, had_one);
            if !had_one && !key.transient {
                self.undo.note(Step::SparseAdded(entity, set));
            }
        }
    }

    /// Removes those parts of `P` that the entity has.
    #[inline]
    pub(crate) fn remove<P: Parts>(&mut self, entity: Entity, location: &mut Location) {
        let is_noted = self.edits_slowly::<P>(EditKind::Removal);
        self.remove_noting::<P>(is_noted, entity, location);
    }

    /// `remove`, given what `edits_slowly` says.
    #[inline(always)]
    pub(crate) fn remove_noting<P: Parts>(
        &mut self,
        is_noted: bool,
        entity: Entity,
        location: &mut Location,
    ) {
        self.debug_assert_at(entity, *location);
        let from = *location;
        let mut moved_along = None;
        if is_noted {
            // Where no row moves, lending a copy lets the caller keep its own in registers.
            let location = if P::ANY_IN_TABLE {
                location
            } else {
                &mut { from }
            };
            return self.remove_slowly::<P>(entity, location);
        } else if P::ANY_IN_TABLE {
            let route = self.route::<P>(from.table, Direction::Remove);
            let (edge, tables) = self.tables.edge(route);
            if edge.target != from.table {
                *location = move_row_evicting(&mut self.directory, tables, edge, from, false);
                moved_along = Some(route);
            }
        } else {
            assert_distinct_types::<P>();
        }
        if P::ANY_SPARSE {
            P::visit(&mut Discarder {
                // SAFETY: the entity is in this table.
                table: unsafe {
                    self.tables
                        .all_mut()
                        .get_unchecked_mut(location.table as usize)
                },
                sparse: &mut self.sparse,
                entity,
                row: location.row as usize,
            });
        }
        if std::mem::needs_drop::<P>() {
            let left = moved_along.map(|route| {
                let (edge, tables) = self.tables.edge(route);
                edge.left_behind(&mut tables[from.table as usize])
            });
            // SAFETY: each set was edited once, as a bundle has no type twice, and a move evicted from
            // each column that it left behind.
            unsafe { self.sparse.drop_evicted(left.into_iter().flatten()) };
        }
    }

    /// Removes and returns `P` if the entity has all of it.
    ///
    /// # Panics
    /// If a checkpoint needs a part that cannot be cloned. Nothing has changed then.
    #[inline]
    #[track_caller]
    pub(crate) fn take<P: Parts>(&mut self, entity: Entity, location: &mut Location) -> Option<P> {
        let is_noted = self.edits_slowly::<P>(EditKind::Removal);
        self.take_noting(is_noted, entity, location)
    }

    /// `take`, given what `edits_slowly` says.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn take_noting<P: Parts>(
        &mut self,
        is_noted: bool,
        entity: Entity,
        location: &mut Location,
    ) -> Option<P> {
        self.debug_assert_at(entity, *location);
        // First, because a new route can make a table, which affects the order of iteration.
        if !P::are_all_on(self, entity, *location) {
            return None;
        }
        if const { P::ANY_RECORDED } && is_noted && self.slow_path.has(slow_path::RECORDING) {
            return Some(self.take_clones(entity, location));
        }
        let from = *location;
        let route = self.route::<P>(from.table, Direction::Remove);
        if is_noted {
            self.note_traffic(route, from.table);
            for ty in self.tables.edge(route).0.types(&self.sparse) {
                (self.events).announce(EventKind::Removed, ty, &[entity], Cause::Remove);
            }
        }
        let (edge, tables) = self.tables.edge(route);
        if edge.target != from.table {
            *location = move_row_evicting(&mut self.directory, tables, edge, from, true);
        }
        for &set in &edge.sparse {
            tables[location.table as usize]
                .presences
                .remove(set, location.row as usize);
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

/// Starts loading the slot of an entity that will soon fill a hole, if more rows leave `table`.
#[inline(always)]
fn prefetch_next_mover(directory: &Directory, table: &Table) {
    const AHEAD: usize = 4;
    if let Some(mover) = table.entities.get(table.len().wrapping_sub(AHEAD)) {
        directory.prefetch(mover.index() as u32);
    }
}

/// [`move_row`], which evicts the values that it leaves behind.
pub(super) fn move_row_evicting(
    directory: &mut Directory,
    tables: &mut [Table],
    edge: &Edge,
    from: Location,
    keep: bool,
) -> Location {
    // SAFETY: `move_row` gives only rows that exist, and the edge is from the row's table.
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
    let moved = source.remove_entity(row, |set| target.presences.insert(set, new_row));
    directory.relocate(moved, from);
    prefetch_next_mover(directory, source);
    // SAFETY: room was reserved above.
    unsafe { target.push_entity(entity) };
    target.edition += 1;
    directory.relocate(entity, to);
    for (column, &index) in source.columns.iter_mut().zip(moves) {
        match target.columns.get_mut(index as usize) {
            // SAFETY: the row was checked above, the types are the same, and there is room.
            Some(target) => unsafe { column.transfer(row, target) },
            None => leave(column, row),
        }
    }
    to
}
