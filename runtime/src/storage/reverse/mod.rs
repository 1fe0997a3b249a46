//! Reverses one structural edit. That is an edit too, and is logged as one: its inverse.
#![expect(unsafe_code, reason = "moves removed values back into columns")]

use std::{any::TypeId, collections::HashSet};

use super::{
    ABSENT, Column, EXISTENCE, EditLog, Events, Step, Storage,
    edits::move_row,
    events::{Cause, EventKind},
    removal::Removal,
    spawning::add_row,
};
use crate::{
    base::{
        entity::{Entity, Location},
        panics::between_steps,
        tick::Stamp,
    },
    component::reclaim::Batch,
};

/// The state of one pass backwards over some [`EditLog`]s. No value is dropped or copied: those in the
/// logs go back into the storage, and those that leave the storage go to `inverse`.
pub(super) struct Reversal {
    pub now: Stamp,
    /// Reversing this makes the edits again.
    pub inverse: EditLog,
    /// What has come back so far, of the types that have readers.
    unannounced: HashSet<(TypeId, Entity)>,
    /// The transient values of the entities that have gone. They never come back, so `inverse` lacks them.
    transients: Vec<Batch>,
}

impl Reversal {
    /// Nothing else may have the stamp `now`.
    pub fn new(now: Stamp) -> Self {
        let (inverse, unannounced, transients) = Default::default();
        Self {
            now,
            inverse,
            unannounced,
            transients,
        }
    }

    /// Announces what has come back, and returns the inverse of all that was reversed. The transient
    /// values that have lost their entities go to `to_drop`.
    pub fn finish(self, events: &mut Events, to_drop: &mut Vec<Batch>) -> EditLog {
        to_drop.extend(self.transients);
        let mut restored = Vec::from_iter(self.unannounced);
        restored.sort_unstable_by_key(|&(_, entity)| entity);
        for (ty, entity) in restored {
            events.announce(EventKind::Added, ty, &[entity], Cause::Rewind);
        }
        self.inverse
    }

    fn note_restored(&mut self, ty: TypeId, owner: Entity, events: &Events) {
        if events.is_read(ty) && owner != Entity::PLACEHOLDER {
            self.unannounced.insert((ty, owner));
        }
    }

    /// Appends the newest removed value of the column's type to it.
    fn restore(&mut self, log: &mut EditLog, column: &mut Column, events: &Events) {
        let owner = self.bring_back(log, column, self.now);
        self.note_restored(column.id(), owner, events);
    }

    /// Like `restore`, but the value counts as `added` then, and is not announced. Returns its owner.
    #[inline]
    fn bring_back(&self, log: &mut EditLog, column: &mut Column, added: Stamp) -> Entity {
        let removed = log.removed_mut(column.ty());
        let owner = (removed.owners.pop()).expect("each logged removal has its value");
        removed.column.move_to(removed.owners.len(), column);
        // SAFETY: a reversal has the storage to itself.
        unsafe { column.note_brought_back(owner, [added, self.now]) };
        owner
    }

    /// Exchanges `row` with the value that it replaced. To readers that is a write.
    fn replace(&mut self, log: &mut EditLog, column: &mut Column, row: usize, owner: Entity) {
        log.assert_removed(owner, [&*column]);
        let added = column.added_stamp(row);
        self.inverse.keep_removed(column, row, owner);
        self.bring_back(log, column, added);
        column.swap_with_last(row);
    }
}

impl EditLog {
    /// Panics unless the newest removed value of the type of each of `columns` was `owner`'s.
    fn assert_removed<'c>(&self, owner: Entity, columns: impl IntoIterator<Item = &'c Column>) {
        let newest_owner = |column: &Column| self.removed_of(column.ty().kind())?.owners.last();
        assert!((columns.into_iter()).all(|column| newest_owner(column) == Some(&owner)));
    }
}

impl Storage {
    /// Reverses every step of `log`, newest first, which leaves it empty. The id allocator is the
    /// caller's to put back.
    ///
    /// Each step checks that it can be made before it edits, so the storage is whole after a panic.
    pub(super) fn reverse_all(&mut self, log: &mut EditLog, reversal: &mut Reversal) {
        while let Some(step) = log.steps.pop() {
            between_steps();
            self.reverse(step, log, reversal);
        }
        log.drop_empty_kinds();
        (log.reviewed_steps, log.has_seen_a_frame_end) = (0, false);
    }

    fn reverse(&mut self, step: Step, log: &mut EditLog, reversal: &mut Reversal) {
        let Self {
            directory,
            tables,
            sparse,
            resources,
            events,
            outbox,
            ..
        } = self;
        let tables = tables.all_mut();
        let locate = |entity| (directory.locate(entity)).expect("later steps have been undone");
        macro_rules! removal {
            ($entity:expr) => {
                Removal {
                    entity: $entity,
                    cause: Cause::Rewind,
                    events,
                    log: Some(&mut reversal.inverse),
                    outbox,
                    unannounced: Some(&mut reversal.unannounced).filter(|set| !set.is_empty()),
                    transients: Some(&mut reversal.transients),
                }
            };
        }
        match step {
            Step::Spawned(entity) => {
                let at = locate(entity);
                removal!(entity).remove_row(directory, &mut tables[at.table as usize], sparse, at);
                directory.vacate(entity);
            }
            Step::Despawned(entity, was) => {
                let table = &mut tables[was.table as usize];
                assert!(directory.is_vacant(entity) && was.row as usize <= table.len());
                log.assert_removed(entity, table.columns());
                add_row(directory, Some(entity), table, was.table);
                (table.columns.iter_mut()).for_each(|column| reversal.restore(log, column, events));
                reversal.note_restored(EXISTENCE, entity, events);
                reversal.inverse.steps.push(Step::Spawned(entity));
                self.send_last_row_to(was);
            }
            Step::Moved(entity, was) => {
                let at = locate(entity);
                let (source, target) = (&tables[at.table as usize], &tables[was.table as usize]);
                assert!(was.row as usize <= target.len());
                let is_missing = |column: &&Column| source.column(column.id()).is_none();
                log.assert_removed(entity, target.columns().iter().filter(is_missing));
                let in_target =
                    |it: &Column| target.column_of(it.id()).map_or(ABSENT, |at| at as u32);
                let moves: Vec<u32> = source.columns().iter().map(in_target).collect();
                let mut removal = removal!(entity);
                removal.note(Step::Moved(entity, at));
                let leave = |column: &mut Column, row| removal.leave(column, row);
                // SAFETY: the moves were just made from the two tables.
                let back = unsafe { move_row(directory, tables, at, was.table, &moves, leave) };
                (tables[was.table as usize].columns.iter_mut())
                    .filter(|column| column.len() == back.row as usize)
                    .for_each(|column| reversal.restore(log, column, events));
                self.send_last_row_to(was);
            }
            Step::Displaced(entity, row) => {
                let at = locate(entity);
                assert!((row as usize) < tables[at.table as usize].len());
                reversal.inverse.steps.push(Step::Displaced(entity, at.row));
                // Three exchanges with the last row make one of the two rows, unless one is the last.
                let last = tables[at.table as usize].len() as u32 - 1;
                let (low, high) = (row.min(at.row), row.max(at.row));
                for &row in &[low, high, low][..if high == last { 1 } else { 3 }] {
                    self.send_last_row_to(Location { row, ..at });
                }
            }
            Step::Exchanged(entity, index) => {
                let at = locate(entity);
                let column = &mut tables[at.table as usize].columns[index as usize];
                log.assert_removed(entity, [&*column]);
                removal!(entity).leave(column, at.row as usize);
                reversal.restore(log, column, events);
                column.swap_with_last(at.row as usize);
                reversal.inverse.steps.push(step);
            }
            Step::Replaced(entity, index) => {
                let at = locate(entity);
                let column = &mut tables[at.table as usize].columns[index as usize];
                reversal.replace(log, column, at.row as usize, entity);
                reversal.inverse.steps.push(step);
            }
            Step::SparseReplaced(entity, set) => {
                let row = (sparse[set].row_of(entity)).expect("later steps have been undone");
                reversal.replace(log, sparse[set].column_mut(), row, entity);
                reversal.inverse.steps.push(step);
            }
            Step::SparseAdded(entity, set) => {
                let at = locate(entity);
                removal!(entity).remove_sparse(sparse, set, &mut tables[at.table as usize], at.row);
            }
            Step::SparseRemoved(entity, set) => {
                let at = locate(entity);
                assert!(sparse[set].row_of(entity).is_none());
                log.assert_removed(entity, [sparse[set].column()]);
                (tables[at.table as usize].presences).insert(set, at.row as usize);
                reversal.restore(log, sparse[set].link(entity), events);
                reversal.inverse.steps.push(Step::SparseAdded(entity, set));
            }
            Step::ResourceAdded(index) => {
                (reversal.inverse).keep_removed(resources.column_at(index), 0, Entity::PLACEHOLDER);
                reversal.inverse.steps.push(Step::ResourceRemoved(index));
            }
            Step::ResourceRemoved(index) => {
                assert_eq!(resources.column_at(index).len(), 0);
                reversal.restore(log, resources.column_at(index), events);
                reversal.inverse.steps.push(Step::ResourceAdded(index));
            }
        }
    }

    /// Reverses the move that filled the hole at `hole`, once the row that left it is last.
    fn send_last_row_to(&mut self, hole: Location) {
        let table = &mut self.tables.all_mut()[hole.table as usize];
        table.swap_with_last(hole.row as usize);
        for row in [hole.row, table.len() as u32 - 1] {
            (self.directory).relocate(table.entities[row as usize], Location { row, ..hole });
        }
    }
}

#[cfg(test)]
mod tests;
