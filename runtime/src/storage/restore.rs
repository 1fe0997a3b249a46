//! Starts, undoes and forgets the intervals between checkpoints.

use std::{mem, sync::atomic::Ordering::Relaxed};

use super::{
    Interval, Storage,
    restore_values::{Direction, Rewind},
    reverse::Reversal,
    slow_path,
};
use crate::{
    base::{
        memory::PushSparingly,
        panics::between_steps,
        tick::{Stamp, Tick},
    },
    component::{
        history::{HistoryEvent, Period, Serial, give_back_room},
        reclaim::Batch,
    },
};

impl Storage {
    pub(super) fn period_after(&self, checkpoint: Stamp) -> Period {
        // One row for each entity, or one for a resource.
        Period::after(checkpoint, self.directory.indexes().max(1))
    }

    /// Makes a checkpoint of the state at `tick`, which has `stamp`. The clock is past it.
    pub(crate) fn begin_interval(&mut self, tick: Tick, stamp: Stamp) -> Serial {
        self.review_edits_at_checkpoint();
        let id_undo = self.directory.start_undo();
        if let Some(previous) = self.undo.intervals.back_mut() {
            previous.id_undo = id_undo;
        }
        self.undo.checkpoints += 1;
        let (checkpoint, tables) = (self.undo.checkpoints, self.tables.all().len());
        (self.undo.intervals).push_sparingly(Interval::new(checkpoint, tick, tables));
        self.histories.mark(checkpoint, self.period_after(stamp));
        self.slow_path.set(slow_path::RECORDING, true);
        checkpoint
    }

    /// Goes back to the checkpoint of the interval at `index`, whose stamp is `checkpoint`.
    /// Nothing else may have the stamp `now`. Returns the undone values, for the caller to drop.
    ///
    /// Each step checks that it can be made before it edits. If one panics, the storage is whole
    /// but only partly rewound, and `abandon_rewind` must follow.
    #[must_use]
    pub(crate) fn rewind(&mut self, index: usize, checkpoint: Stamp, now: Stamp) -> Vec<Batch> {
        let (mut reversal, mut undone) = (Reversal::new(now), Vec::new());
        let mut interval = self.begin_rewind(now);
        loop {
            self.undo_for_good(&mut interval, &mut reversal, &mut undone);
            if self.undo.intervals.len() == index {
                break;
            }
            interval = (self.undo.intervals.pop_back()).expect("the index is of an interval");
        }
        (self.histories).end_rewind(interval.checkpoint, self.period_after(checkpoint));
        self.end_rewind(interval, reversal, undone)
    }

    /// Stops recording, and takes out the newest interval.
    #[inline]
    pub(super) fn begin_rewind(&mut self, now: Stamp) -> Interval {
        self.histories.begin_rewind();
        self.undo.last_rewind = now;
        let mut interval = self
            .undo
            .intervals
            .pop_back()
            .expect("there is a checkpoint");
        interval.id_undo = self.directory.end_undo();
        interval
    }

    /// Undoes an interval that leads to the present. The values of its writes go to `undone`.
    pub(super) fn undo_for_good(
        &mut self,
        interval: &mut Interval,
        reversal: &mut Reversal,
        undone: &mut Vec<Batch>,
    ) {
        self.undo_interval::<Rewind>(interval, reversal);
        self.histories.truncate(interval.checkpoint, undone);
    }

    /// Empties an interval that leads to the present. Its nodes are left with the later values, and
    /// the caller must take them out.
    #[inline]
    pub(super) fn undo_interval<D: Direction>(
        &mut self,
        interval: &mut Interval,
        reversal: &mut Reversal,
    ) {
        if let Some(undone) = interval.undone.take() {
            undone.store(true, Relaxed);
        }
        // Nodes are of rows that the checkpoint had, so the structure goes back first.
        self.reverse_all(&mut interval.edits, reversal);
        between_steps();
        self.directory.undo_to(mem::take(&mut interval.id_undo));
        self.tables.truncate(interval.tables);
        between_steps();
        self.restore_values::<D>(interval.checkpoint, reversal.now);
        if let Some(lists) = interval.edits.lists.take() {
            self.reverse_list_edits(*lists, reversal.inverse.lists.get_or_insert_default());
        }
    }

    /// Goes on recording in `interval`. Returns `undone` with the values of `reversal`, to be dropped.
    pub(super) fn end_rewind(
        &mut self,
        interval: Interval,
        reversal: Reversal,
        mut undone: Vec<Batch>,
    ) -> Vec<Batch> {
        self.undo.intervals.push_back(interval);
        self.directory.start_undo();
        for mut values in reversal
            .finish(&mut self.events, &mut undone)
            .into_batches()
        {
            Batch::of_type_in(&mut undone, values.ty()).append(&mut values);
        }
        self.spare_reclaimed(undone)
    }

    /// Hands over the values that only the reclaimer may drop, and returns the others.
    pub(crate) fn spare_reclaimed(&mut self, mut undone: Vec<Batch>) -> Vec<Batch> {
        for reclaimed in undone.extract_if(.., |batch| batch.ty().is_reclaimed()) {
            self.outbox.forget(reclaimed);
        }
        undone
    }

    /// Keeps the logs of events in step with the checkpoints.
    pub(crate) fn follow(&mut self, history_event: HistoryEvent) {
        self.events.follow(history_event);
    }

    /// What the storage holds for checkpoints, beside the pages of old values.
    pub(crate) fn history_bytes(&self) -> usize {
        self.undo.bytes()
            + self.histories.bytes()
            + self.directory.id_undo().bytes()
            + self.events.history_bytes()
    }

    /// Ends all history after a rewind that panicked, since the log no longer fits the storage.
    #[cold]
    pub(crate) fn abandon_rewind(&mut self) {
        self.directory.withdraw_live_indexes();
        self.forget_all();
    }

    /// Ends the checkpoints before the interval at `index`.
    pub(crate) fn forget_before(&mut self, index: usize) {
        self.forget_intervals(index);
        give_back_room(&mut self.undo.intervals, 1);
        self.histories
            .forget_before(self.undo.intervals[0].checkpoint, &mut self.outbox);
    }

    pub(crate) fn forget_all(&mut self) {
        let ahead = self.undo.ahead.take().into_iter();
        (ahead.flat_map(|it| it.into_batches())).for_each(|values| self.outbox.forget(values));
        self.forget_intervals(self.undo.intervals.len());
        self.undo.intervals.shrink_to_fit();
        self.histories.forget_all(&mut self.outbox);
        self.directory.end_undo();
        self.slow_path.set(slow_path::RECORDING, false);
    }

    fn forget_intervals(&mut self, count: usize) {
        let intervals = self.undo.intervals.drain(..count);
        for mut values in intervals.flat_map(|interval| interval.edits.into_batches()) {
            if values.ty().is_reclaimed() {
                self.outbox.staged(values.ty()).append(&mut values);
            } else {
                self.outbox.forget(values);
            }
        }
        self.outbox.flush();
    }
}
