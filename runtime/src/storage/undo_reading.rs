//! What readers of the past can ask of the undo log.

use std::{any::TypeId, mem, sync::atomic::Ordering::Relaxed};

use super::{Column, Step, UndoLog};
use crate::{
    base::{entity::Entity, tick::Tick},
    component::history::{Keeps, Serial},
};

/// Where a removed value is kept: the checkpoint before its removal, and its row among the
/// `RemovedValues` of its kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RemovedAt {
    pub checkpoint: Serial,
    pub row: usize,
}

/// How much of the log has been read: all before `checkpoint`, and part of its interval.
#[derive(Default)]
pub(crate) struct UndoCursor {
    checkpoint: Serial,
    steps: usize,
    removed_rows: Vec<usize>,
}

impl UndoCursor {
    /// At the start of the interval of `checkpoint`.
    pub fn at(checkpoint: Serial) -> Self {
        Self {
            checkpoint,
            ..Self::default()
        }
    }

    pub fn checkpoint(&self) -> Serial {
        self.checkpoint
    }
}

impl UndoLog {
    /// How many checkpoints are kept.
    pub fn kept(&self) -> usize {
        self.intervals.len()
    }

    /// A kept checkpoint, counted from the oldest.
    pub fn nth_checkpoint(&self, index: usize) -> Option<(Serial, Tick)> {
        (self.intervals.get(index)).map(|interval| (interval.checkpoint, interval.tick))
    }

    /// How many of the oldest checkpoints have a tick that `is_early`.
    pub fn count_early(&self, is_early: impl Fn(Tick) -> bool) -> usize {
        (self.intervals).partition_point(|interval| is_early(interval.tick))
    }

    /// Whether checkpoints and rewinds are forbidden at present.
    pub fn is_held(&self) -> bool {
        self.holds != 0
    }

    /// Changes whenever the stamps, cursors or `RemovedAt`s from earlier reads become invalid, except
    /// by a rewind.
    pub fn edition(&self) -> u64 {
        self.edition
    }

    /// How many steps `gainers_since` goes through.
    pub fn steps_since(&self, checkpoint: Serial) -> usize {
        let intervals = self.intervals.range(self.place_from(checkpoint)..);
        intervals.map(|interval| interval.edits.steps.len()).sum()
    }

    /// The entities that may have gained a component since `checkpoint`.
    pub fn gainers_since(&self, checkpoint: Serial) -> impl Iterator<Item = Entity> {
        let intervals = self.intervals.range(self.place_from(checkpoint)..);
        (intervals.flat_map(|interval| &interval.edits.steps)).filter_map(|step| match *step {
            Step::Spawned(entity) | Step::Moved(entity, _) | Step::SparseAdded(entity, _) => {
                Some(entity)
            }
            _ => None,
        })
    }

    /// The values of one kind that were removed since `checkpoint`, oldest first, with their owners.
    pub fn removed_since(
        &self,
        kind: TypeId,
        checkpoint: Serial,
    ) -> impl Iterator<Item = (Entity, RemovedAt)> {
        (self.intervals.range(self.place_from(checkpoint)..)).flat_map(move |interval| {
            let checkpoint = interval.checkpoint;
            (interval.edits.removed_of(kind).into_iter()).flat_map(move |removed| {
                (removed.rows_by_loss())
                    .map(move |row| (removed.owners[row], RemovedAt { checkpoint, row }))
            })
        })
    }

    /// The column that has the removed value.
    pub fn removed_column(&self, kind: TypeId, at: RemovedAt) -> Option<&Column> {
        let interval = self.intervals.get(self.place_from(at.checkpoint))?;
        Some(&interval.edits.removed_of(kind)?.column)
    }

    /// Moves `cursor` through the intervals of the checkpoints before `end`. It shows each step that
    /// it passes, with the checkpoint before it, and each removed value of a type with history,
    /// with its kind and owner.
    pub fn read_on(
        &self,
        cursor: &mut UndoCursor,
        end: Serial,
        mut on_step: impl FnMut(Step, Serial),
        mut on_removed: impl FnMut(TypeId, Entity, RemovedAt),
    ) {
        let intervals = self.intervals.range(self.place_from(cursor.checkpoint)..);
        for interval in intervals.take_while(|interval| interval.checkpoint < end) {
            let (checkpoint, edits) = (interval.checkpoint, &interval.edits);
            edits.was_indexed.store(!edits.steps.is_empty(), Relaxed);
            if mem::replace(&mut cursor.checkpoint, checkpoint) != checkpoint {
                cursor.steps = 0;
                cursor.removed_rows.clear();
            }
            for &step in &edits.steps[mem::replace(&mut cursor.steps, edits.steps.len())..] {
                on_step(step, checkpoint);
            }
            cursor.removed_rows.resize(edits.removed.len(), 0);
            for (removed, read) in edits.removed.iter().zip(&mut cursor.removed_rows) {
                let (ty, owners) = (removed.column.ty(), &removed.owners);
                if ty.keeps() != Keeps::Nothing {
                    for (row, &owner) in owners
                        .iter()
                        .enumerate()
                        .skip(mem::replace(read, owners.len()))
                    {
                        on_removed(ty.kind(), owner, RemovedAt { checkpoint, row });
                    }
                }
            }
        }
    }
}
