//! Despawning and removing in a world that has checkpoints, observers or `reclaim` values.
#![expect(unsafe_code, reason = "moves values out of columns")]

use super::{
    Column, Duties, Observers, Parts, SparseSets, Step, Storage, UndoLog, batches::Flushing,
    edits::move_row, writer::Cloner,
};
use crate::{
    entity::{Entity, Location},
    history::Keeps,
    reclaim::Outbox,
};

/// Sends each value that leaves one entity where it must go.
struct Exit<'a> {
    entity: Entity,
    observers: &'a mut Observers,
    undo: &'a mut UndoLog,
    outbox: &'a mut Outbox,
}

impl Exit<'_> {
    /// Whether `leave` leaves the value for `drop_evicted`.
    fn drops(&self, column: &Column) -> bool {
        column.needs_drop() && !self.undo.is_recording() && !column.ty().value().is_reclaimed()
    }

    /// Removes `row` from `column`, and runs no user code.
    #[inline]
    fn leave(&mut self, column: &mut Column, row: usize) {
        self.observers.removed(column.id(), self.entity);
        if let Some(interval) = self.undo.current() {
            interval.bury(column, row, self.entity);
        } else if column.ty().value().is_reclaimed() {
            column.evict_into(row, self.outbox.staged(column.ty().value()));
        } else {
            assert!(row < column.len());
            // SAFETY: checked just now.
            unsafe { column.evict(row, false) };
        }
    }

    /// Takes the entity out of a set that has it. `SparseSets::drop_evicted` must follow.
    fn leave_set(&mut self, sparse: &mut SparseSets, set: u32) {
        self.undo.note(Step::SparseRemoved(self.entity, set));
        let (column, row) = sparse[set].unlink(self.entity);
        self.leave(column, row);
        if self.drops(column) {
            sparse.evicted.push(set);
        }
    }

    /// # Safety
    /// `leave_set` and `leave` were the last edits of the evicted sets and of `columns`.
    unsafe fn finish<'c>(
        &self,
        sparse: &mut SparseSets,
        columns: impl Iterator<Item = &'c mut Column>,
    ) {
        // SAFETY: by the caller's word.
        unsafe { sparse.drop_evicted(columns.filter(|column| self.drops(column))) }
    }
}

impl Storage {
    #[inline(never)]
    pub(super) fn despawn_one_with_duties(&mut self, entity: Entity, location: Location) {
        Flushing(self).0.despawn_with_duties(entity, location);
    }

    /// The caller must flush the outbox.
    pub(super) fn despawn_with_duties(&mut self, entity: Entity, location: Location) {
        let (table, row) = (
            &mut self.tables.all_mut()[location.table as usize],
            location.row as usize,
        );
        let mut exit = Exit {
            entity,
            observers: &mut self.observers,
            undo: &mut self.undo,
            outbox: &mut self.outbox,
        };
        if let Some(moved) = table.remove_entity(row, |set| exit.leave_set(&mut self.sparse, set)) {
            self.directory.relocate(moved, location);
        }
        self.directory.release(entity);
        exit.undo.note(Step::Despawned(entity, location));
        exit.observers.despawned(entity);
        table
            .columns
            .iter_mut()
            .for_each(|column| exit.leave(column, row));
        // SAFETY: the entity has just left all of these.
        unsafe { exit.finish(&mut self.sparse, table.columns.iter_mut()) };
    }

    /// Removes along the edge `route`, which is from the entity's table.
    #[inline(never)]
    pub(super) fn remove_with_duties(
        &mut self,
        route: u32,
        entity: Entity,
        location: &mut Location,
    ) {
        self.note_traffic(route, location.table);
        let flushing = Flushing(self);
        let Self {
            directory,
            tables,
            sparse,
            observers,
            undo,
            outbox,
            ..
        } = flushing.0;
        let (from, (edge, tables)) = (*location, tables.edge(route));
        let mut exit = Exit {
            entity,
            observers,
            undo,
            outbox,
        };
        for &set in &edge.sparse {
            if sparse[set].row_of(entity).is_some() {
                tables[from.table as usize]
                    .presence_mut(set)
                    .remove(from.row as usize);
                exit.leave_set(sparse, set);
            }
        }
        if edge.target != from.table {
            exit.undo.note(Step::Moved(entity, from));
            // SAFETY: the edge's moves are of its tables.
            *location = unsafe {
                move_row(
                    directory,
                    tables,
                    from,
                    edge.target,
                    &edge.moves,
                    |column, row| exit.leave(column, row),
                )
            };
        }
        // SAFETY: the entity has just left all of these.
        unsafe { exit.finish(sparse, edge.left_behind(&mut tables[from.table as usize])) };
    }

    /// `take`, of parts that the entity has, while a checkpoint needs the originals.
    #[cold]
    #[track_caller]
    pub(super) fn take_clones<P: Parts>(&mut self, entity: Entity, location: &mut Location) -> P {
        debug_assert!(self.duties.has(Duties::RECORDING));
        let mut types = Vec::new();
        P::list_types(&mut types);
        if let Some(ty) = types.iter().find(|ty| ty.keeps() == Keeps::Nothing) {
            panic!(
                "cannot take `{}` while a checkpoint lives, as a rewind would need it back; use `remove`, or `forget_all` first; only a type with `history` can be cloned out",
                ty.key().name
            );
        }
        let mut cloner = Cloner {
            storage: self,
            entity,
            location: *location,
        };
        // SAFETY: a cloner checks each type itself.
        let clones = unsafe { P::take(&mut cloner) };
        self.route_and_remove_with_duties::<P>(entity, location);
        clones
    }
}
