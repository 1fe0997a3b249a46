//! The slow path of despawns and removals, for a world with checkpoints, readers of events or
//! `reclaim` values. A rewind removes values this way too.
#![expect(unsafe_code, reason = "moves values out of columns")]

use std::{any::TypeId, collections::HashSet};

use super::{
    Column, EXISTENCE, EditLog, Events, Parts, SparseSets, Step, Storage, Table,
    batches::Flushing,
    edits::move_row,
    events::{Cause, EventKind},
    tables::Direction,
    writer::Cloner,
};
use crate::{
    base::{
        entity::{Directory, Entity, Location},
        panics::FirstPanic,
    },
    component::{
        TypeInfo,
        reclaim::{Batch, Outbox},
    },
};

/// Announces each value that leaves one entity, and sends it where it must go.
pub(super) struct Removal<'a> {
    pub entity: Entity,
    pub cause: Cause,
    pub events: &'a mut Events,
    /// Takes the values, and the steps that remove them, if the edit can be undone.
    pub log: Option<&'a mut EditLog>,
    pub outbox: &'a mut Outbox,
    /// What the running rewind has brought back, and not yet announced. Readers believe it gone, so
    /// they must not hear of it if it goes again.
    pub unannounced: Option<&'a mut HashSet<(TypeId, Entity)>>,
    /// Takes the transient values during a rewind, which must run no user code.
    pub transients: Option<&'a mut Vec<Batch>>,
}

impl Removal<'_> {
    #[inline]
    fn announce(&mut self, ty: TypeId) {
        let entity = self.entity;
        if !(self.unannounced.as_mut()).is_some_and(|set| set.remove(&(ty, entity))) {
            (self.events).announce(EventKind::Removed, ty, &[entity], self.cause);
        }
    }

    #[inline]
    pub fn note(&mut self, step: Step) {
        if let Some(log) = &mut self.log {
            log.steps.push(step);
        }
    }

    /// Whether `leave` leaves the value for `drop_evicted`.
    fn drops(&self, column: &Column) -> bool {
        column.needs_drop() && self.log.is_none() && !column.ty().value().is_reclaimed()
    }

    /// Removes `row` from `column`, and runs no user code.
    #[inline]
    pub fn leave(&mut self, column: &mut Column, row: usize) {
        self.announce(column.id());
        if let Some(log) = &mut self.log {
            log.keep_removed(column, row, self.entity);
        } else {
            self.discard(column, row);
        }
    }

    /// Removes `row` from `column` for good. Unless the reclaimer gets the value, it is left evicted.
    #[inline]
    fn discard(&mut self, column: &mut Column, row: usize) {
        if column.ty().value().is_reclaimed() {
            column.evict_into(row, self.outbox.staged(column.ty().value()));
        } else {
            assert!(row < column.len());
            // SAFETY: checked just now.
            unsafe { column.evict(row, false) };
        }
    }

    /// Takes the entity out of a set that has it. Outside a rewind, `finish` must follow.
    fn leave_set(&mut self, sparse: &mut SparseSets, set: u32) {
        let (column, row) = sparse[set].unlink(self.entity);
        let must_drop = if column.ty().key().transient {
            self.leave_unrecorded(column, row)
        } else {
            self.note(Step::SparseRemoved(self.entity, set));
            self.leave(column, row);
            self.drops(column)
        };
        if must_drop {
            sparse.evicted.push(set);
        }
    }

    /// `leave`, for a transient value, which no log gets. Returns whether it is left for `drop_evicted`.
    fn leave_unrecorded(&mut self, column: &mut Column, row: usize) -> bool {
        self.announce(column.id());
        if let Some(batches) = &mut self.transients {
            column.evict_into(row, Batch::of_type_in(batches, column.ty().value()));
            return false;
        }
        self.discard(column, row);
        column.needs_drop() && !column.ty().value().is_reclaimed()
    }

    /// Like `leave_set`, for an entity that stays in `row` of `table`.
    pub fn remove_sparse(
        &mut self,
        sparse: &mut SparseSets,
        set: u32,
        table: &mut Table,
        row: u32,
    ) {
        self.leave_set(sparse, set);
        table.presences.remove(set, row as usize);
    }

    /// Removes the entity's row and all its values. The caller must free its id.
    #[inline]
    pub fn remove_row(
        &mut self,
        directory: &mut Directory,
        table: &mut Table,
        sparse: &mut SparseSets,
        location: Location,
    ) {
        let row = location.row as usize;
        let moved = table.remove_entity(row, |set| self.leave_set(sparse, set));
        directory.relocate(moved, location);
        self.note(Step::Despawned(self.entity, location));
        self.announce(EXISTENCE);
        (table.columns.iter_mut()).for_each(|column| self.leave(column, row));
    }

    /// Drops the values that went nowhere else.
    ///
    /// # Safety
    /// `leave_set` and `leave` were the last edits of the evicted sets and of `columns`.
    unsafe fn finish<'c>(
        &self,
        sparse: &mut SparseSets,
        columns: impl Iterator<Item = &'c mut Column>,
    ) {
        // SAFETY: the same contract.
        unsafe { sparse.drop_evicted(columns.filter(|column| self.drops(column))) }
    }
}

/// The `Removal` from `$entity` that an edit makes. As a method, it would borrow all the storage.
macro_rules! removal {
    ($storage:expr, $entity:expr, $cause:expr) => {
        Removal {
            entity: $entity,
            cause: $cause,
            events: &mut $storage.events,
            log: $storage.undo.current(),
            outbox: &mut $storage.outbox,
            unannounced: None,
            transients: None,
        }
    };
}

impl Storage {
    /// The caller must flush the outbox.
    pub(super) fn despawn_slowly(&mut self, entity: Entity, location: Location) {
        let table = &mut self.tables.all_mut()[location.table as usize];
        let mut removal = removal!(self, entity, Cause::Despawn);
        removal.remove_row(&mut self.directory, table, &mut self.sparse, location);
        self.directory.release(entity);
        // SAFETY: the entity has just left all of these.
        unsafe { removal.finish(&mut self.sparse, table.columns.iter_mut()) };
        self.review_edits_after_removal();
    }

    #[inline(never)]
    pub(super) fn remove_slowly<P: Parts>(&mut self, entity: Entity, location: &mut Location) {
        let route = self.route::<P>(location.table, Direction::Remove);
        self.remove_along(route, entity, location);
    }

    /// Removes `types`, all of which the entity has. In each table, `key` stands for the same ones.
    pub(crate) fn remove_listed(
        &mut self,
        entity: Entity,
        mut location: Location,
        key: TypeId,
        types: &[&TypeInfo],
    ) {
        let source = location.table;
        let route =
            (self.tables.known_route(source, Direction::Remove, key)).unwrap_or_else(|| {
                let columns = types
                    .iter()
                    .filter_map(|ty| self.tables[source].column(ty.id));
                let in_table = Vec::from_iter(columns.map(|column| *column.ty()));
                self.add_edge(source, Direction::Remove, key, &in_table)
            });
        let mut removal = removal!(self, entity, Cause::Remove);
        let (table, sparse) = (
            &mut self.tables.all_mut()[source as usize],
            &mut self.sparse,
        );
        for ty in types.iter().filter(|ty| ty.sparse) {
            let set = sparse.index_of(ty.id).expect("the entity has a value");
            removal.remove_sparse(sparse, set, table, location.row);
        }
        let mut panic = FirstPanic::default();
        // SAFETY: the entity has just left the evicted sets.
        panic.catch(|| unsafe { removal.finish(sparse, std::iter::empty()) });
        panic.catch(|| self.remove_along(route, entity, &mut location));
        panic.resume();
    }

    /// Removes along the edge `route`, which is from the entity's table.
    #[inline(never)]
    fn remove_along(&mut self, route: u32, entity: Entity, location: &mut Location) {
        self.note_traffic(route, location.table);
        let Flushing(ref mut storage) = Flushing(self);
        let (directory, sparse) = (&mut storage.directory, &mut storage.sparse);
        let (from, (edge, tables)) = (*location, storage.tables.edge(route));
        let mut removal = removal!(storage, entity, Cause::Remove);
        for &set in &edge.sparse {
            if sparse[set].row_of(entity).is_some() {
                removal.remove_sparse(sparse, set, &mut tables[from.table as usize], from.row);
            }
        }
        if edge.target != from.table {
            removal.note(Step::Moved(entity, from));
            let leave = |column: &mut Column, row| removal.leave(column, row);
            // SAFETY: the edge's moves are of its tables.
            *location =
                unsafe { move_row(directory, tables, from, edge.target, &edge.moves, leave) };
        }
        // SAFETY: the entity has just left all of these.
        unsafe { removal.finish(sparse, edge.left_behind(&mut tables[from.table as usize])) };
        storage.review_edits_after_removal();
    }

    /// Panics if a checkpoint needs a part of `P` that cannot be cloned.
    #[track_caller]
    pub(crate) fn assert_can_take<P: Parts>(&self) {
        if !self.undo.is_recording() {
            return;
        }
        let mut types = Vec::new();
        P::list_types(&mut types);
        if let Some(ty) = types
            .iter()
            .find(|ty| !ty.info().can_duplicate && !ty.key().transient)
        {
            panic!(
                "cannot take `{}` while a checkpoint lives, as a rewind would need it back; use `remove`, or `forget_all` first; only a type with `history` can be cloned out, or an immutable one that is `Clone` and has no `reclaim = path`",
                ty.key().name
            );
        }
    }

    /// `take`, of parts that the entity has, while a checkpoint needs the originals.
    #[cold]
    #[track_caller]
    pub(super) fn take_clones<P: Parts>(&mut self, entity: Entity, location: &mut Location) -> P {
        self.assert_can_take::<P>();
        let clones = if const { P::ANY_TRANSIENT } {
            self.take_transients_and_clone_others(entity, *location)
        } else {
            let mut cloner = Cloner {
                storage: self,
                entity,
                location: *location,
            };
            // SAFETY: a cloner checks each type itself.
            unsafe { P::take(&mut cloner) }
        };
        self.remove_slowly::<P>(entity, location);
        clones
    }
}
