//! Starts, undoes and forgets the intervals between checkpoints.
#![expect(unsafe_code, reason = "moves old values back into columns")]

use std::{any::TypeId, collections::HashSet};

use super::{
    ABSENT, Column, Duties, Interval, Observers, Step, Storage, edits::move_row, spawning::add_row,
};
use crate::{
    entity::{Entity, Location, Trail},
    history::{Period, Serial},
    panics::between_steps,
    reclaim::Batch,
    tick::{Stamp, Tick},
};

/// The state of one rewind.
struct Rewind {
    now: Stamp,
    /// The values of the undone branch, to be dropped when the world is whole again.
    undone: Vec<Batch>,
    /// What has been brought back so far, if anyone observes. They believe it gone, so they must
    /// not hear of it if it goes again.
    revived: Option<HashSet<(TypeId, Entity)>>,
}

impl Rewind {
    /// Reverses the addition of `row`.
    fn discard(
        &mut self,
        column: &mut Column,
        row: usize,
        owner: Entity,
        observers: &mut Observers,
    ) {
        if self
            .revived
            .as_mut()
            .is_some_and(|revived| !revived.remove(&(column.id(), owner)))
        {
            observers.removed(column.id(), owner);
        }
        column.evict_into(
            row,
            Batch::of_type_in(&mut self.undone, column.ty().value()),
        );
    }

    /// Reverses the latest removal of the column's type, and appends the value to it.
    fn revive(&mut self, interval: &mut Interval, column: &mut Column) {
        let grave = interval.grave_mut(column.ty());
        let owner = grave
            .owners
            .pop()
            .expect("each logged removal has its value");
        grave.column.move_to(grave.owners.len(), column);
        // SAFETY: a rewind has the storage to itself.
        unsafe { column.note_revived(owner, self.now) };
        if let Some(revived) = &mut self.revived {
            revived.insert((column.id(), owner));
        }
    }
}

impl Interval {
    /// Panics unless the newest removed value of the type of each of `columns` was `owner`'s.
    fn assert_buried<'c>(&self, owner: Entity, mut columns: impl Iterator<Item = &'c Column>) {
        let newest_owner = |column: &Column| self.grave(column.ty().kind())?.owners.last();
        assert!(columns.all(|column| newest_owner(column) == Some(&owner)));
    }
}

impl Storage {
    fn period_after(&self, checkpoint: Stamp) -> Period {
        // One row for each entity, or one for a resource.
        Period::after(checkpoint, self.directory.indexes().max(1))
    }

    /// Makes a checkpoint of the state at `tick`, which has `stamp`. The clock is past it.
    pub(crate) fn begin_interval(&mut self, tick: Tick, stamp: Stamp) -> Serial {
        let trail = self.directory.start_trail();
        if let Some(previous) = self.undo.current() {
            previous.trail = trail;
        }
        self.undo.checkpoints += 1;
        let (checkpoint, tables) = (self.undo.checkpoints, self.tables.all().len());
        let (steps, graves) = Default::default();
        self.undo.intervals.push_back(Interval {
            checkpoint,
            tick,
            tables,
            trail: Trail::default(),
            steps,
            graves,
        });
        self.ledgers.mark(checkpoint, self.period_after(stamp));
        self.duties.set(Duties::RECORDING, true);
        checkpoint
    }

    /// Goes back to the checkpoint of the interval at `place`, whose stamp is `checkpoint`.
    /// Nothing else may have the stamp `now`. Returns the undone values, for the caller to drop.
    ///
    /// Each step checks that it can be made before it edits. If one panics, the storage is whole
    /// but only partly rewound, and `abandon_rewind` must follow.
    #[must_use]
    pub(crate) fn rewind(&mut self, place: usize, checkpoint: Stamp, now: Stamp) -> Vec<Batch> {
        let revived = self.duties.has(Duties::OBSERVED).then(HashSet::new);
        let mut rewind = Rewind {
            now,
            undone: Vec::new(),
            revived,
        };
        self.undo.edition += 1;
        self.undo.has_rewound = true;
        let trail = self.directory.end_trail();
        self.undo
            .current()
            .expect("the place is of an interval")
            .trail = trail;
        loop {
            let mut interval = self
                .undo
                .intervals
                .pop_back()
                .expect("the place is of an interval");
            // Nodes are of rows that the checkpoint had, so the structure goes back first.
            while let Some(step) = interval.steps.pop() {
                between_steps();
                self.reverse(step, &mut interval, &mut rewind);
            }
            between_steps();
            self.directory.retrace(std::mem::take(&mut interval.trail));
            self.tables.truncate(interval.tables);
            between_steps();
            self.restore_values(interval.checkpoint, now);
            self.ledgers.truncate(
                interval.checkpoint,
                self.period_after(checkpoint),
                &mut rewind.undone,
            );
            if self.undo.intervals.len() == place {
                interval.graves.clear();
                self.undo.intervals.push_back(interval);
                break;
            }
        }
        self.directory.start_trail();
        for (id, entity) in rewind.revived.into_iter().flatten() {
            self.observers.gained(id, entity);
        }
        for reclaimed in rewind
            .undone
            .extract_if(.., |batch| batch.ty().is_reclaimed())
        {
            self.outbox.forget(reclaimed);
        }
        rewind.undone
    }

    fn reverse(&mut self, step: Step, interval: &mut Interval, rewind: &mut Rewind) {
        let Self {
            directory,
            tables,
            sparse,
            resources,
            observers,
            ..
        } = self;
        let tables = tables.all_mut();
        let locate = |entity| {
            directory
                .locate(entity)
                .expect("later steps have been undone")
        };
        match step {
            Step::Spawned(entity) => {
                let Location { table, row } = locate(entity);
                let (table, row) = (&mut tables[table as usize], row as usize);
                assert_eq!(row + 1, table.len());
                table.remove_entity(row, |set| {
                    let (column, row) = sparse[set].unlink(entity);
                    rewind.discard(column, row, entity, observers);
                });
                table
                    .columns
                    .iter_mut()
                    .for_each(|column| rewind.discard(column, row, entity, observers));
                directory.vacate(entity);
            }
            Step::Despawned(entity, was) => {
                let table = &mut tables[was.table as usize];
                assert!(directory.is_vacant(entity) && was.row as usize <= table.len());
                interval.assert_buried(entity, table.columns().iter());
                add_row(directory, Some(entity), table, was.table);
                table
                    .columns
                    .iter_mut()
                    .for_each(|column| rewind.revive(interval, column));
                self.send_last_row_to(was);
            }
            Step::Moved(entity, was) => {
                let at = locate(entity);
                let (source, target) = (&tables[at.table as usize], &tables[was.table as usize]);
                assert!(was.row as usize <= target.len());
                let is_missing = |column: &&Column| source.column(column.id()).is_none();
                interval.assert_buried(entity, target.columns().iter().filter(is_missing));
                let place = |column: &Column| {
                    tables[was.table as usize]
                        .column_of(column.id())
                        .map_or(ABSENT, |place| place as u32)
                };
                let moves: Vec<u32> = tables[at.table as usize]
                    .columns
                    .iter()
                    .map(place)
                    .collect();
                let discard =
                    |column: &mut Column, row| rewind.discard(column, row, entity, observers);
                // SAFETY: the moves were just made from the two tables.
                let back = unsafe { move_row(directory, tables, at, was.table, &moves, discard) };
                let columns = tables[was.table as usize].columns.iter_mut();
                columns
                    .filter(|column| column.len() == back.row as usize)
                    .for_each(|column| rewind.revive(interval, column));
                self.send_last_row_to(was);
            }
            Step::SparseAdded(entity, set) => {
                let at = locate(entity);
                let (column, row) = sparse[set].unlink(entity);
                tables[at.table as usize]
                    .presence_mut(set)
                    .remove(at.row as usize);
                rewind.discard(column, row, entity, observers);
            }
            Step::SparseRemoved(entity, set) => {
                let at = locate(entity);
                assert!(sparse[set].row_of(entity).is_none());
                interval.assert_buried(entity, [sparse[set].column()].into_iter());
                tables[at.table as usize]
                    .presence_mut(set)
                    .insert(at.row as usize);
                rewind.revive(interval, sparse[set].link(entity));
            }
            Step::ResourceAdded(place) => {
                let column = resources.column_at(place);
                column.evict_into(
                    0,
                    Batch::of_type_in(&mut rewind.undone, column.ty().value()),
                );
            }
            Step::ResourceRemoved(place) => {
                assert_eq!(resources.column_at(place).len(), 0);
                rewind.revive(interval, resources.column_at(place));
            }
        }
    }

    /// Ends all history after a rewind that panicked, since the log no longer fits the storage.
    #[cold]
    pub(crate) fn abandon_rewind(&mut self) {
        self.directory.withdraw_live_indexes();
        self.forget_all();
    }

    /// Reverses the move that filled the hole at `hole`, once the row that left it is last.
    fn send_last_row_to(&mut self, hole: Location) {
        let table = &mut self.tables.all_mut()[hole.table as usize];
        table.swap_with_last(hole.row as usize);
        for row in [hole.row, table.len() as u32 - 1] {
            self.directory
                .relocate(table.entities[row as usize], Location { row, ..hole });
        }
    }

    /// Ends the checkpoints before the interval at `place`.
    pub(crate) fn forget_before(&mut self, place: usize) {
        self.forget_intervals(place);
        self.ledgers
            .forget_before(self.undo.intervals[0].checkpoint, &mut self.outbox);
    }

    pub(crate) fn forget_all(&mut self) {
        self.forget_intervals(self.undo.intervals.len());
        self.undo.intervals.shrink_to_fit();
        self.undo.edition += 1;
        self.ledgers.forget_all(&mut self.outbox);
        self.directory.end_trail();
        self.duties.set(Duties::RECORDING, false);
    }

    fn forget_intervals(&mut self, count: usize) {
        for mut grave in self
            .undo
            .intervals
            .drain(..count)
            .flat_map(|interval| interval.graves)
        {
            let mut values = grave.column.take_values();
            if values.ty().is_reclaimed() {
                self.outbox.staged(values.ty()).append(&mut values);
            } else {
                self.outbox.forget(values);
            }
        }
        self.outbox.flush();
    }
}
