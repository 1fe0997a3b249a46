//! Goes from one checkpoint to another, in either direction, and keeps the way back.

use std::mem;

use super::{
    Interval, Storage,
    ahead::UndoneInterval,
    restore_values::{Redo, Undo},
    reverse::Reversal,
    running_total::BytesBefore,
};
use crate::{
    base::{panics::between_steps, tick::Clock},
    component::{history::Serial, reclaim::Batch},
};

impl Storage {
    /// Undoes the newest interval for good, and then goes to `target`, which is kept. Otherwise it is
    /// like [`rewind`](Self::rewind), where `now` is the clock's.
    #[must_use]
    pub(crate) fn seek(&mut self, target: Serial, clock: &Clock) -> Vec<Batch> {
        let (mut reversal, mut undone) = (Reversal::new(clock.now()), Vec::new());
        // The interval of the checkpoint that has been reached, which is empty.
        let mut open = self.begin_rewind(reversal.now);
        self.undo_for_good(&mut open, &mut reversal, &mut undone);
        let discarded = mem::take(&mut reversal.inverse);
        while open.checkpoint > target {
            open = self.step_back(&open, &mut reversal);
        }
        let period = self.period_after(clock.stamp_of(open.tick));
        self.histories.end_rewind(open.checkpoint, period);
        while open.checkpoint < target {
            open = self.step_forward(open, &mut reversal, clock);
        }
        reversal.inverse = discarded;
        self.end_rewind(open, reversal, undone)
    }

    /// Undoes the interval that leads to the checkpoint of `left`, and returns it.
    fn step_back(&mut self, left: &Interval, reversal: &mut Reversal) -> Interval {
        let mut interval = self.undo.intervals.pop_back().expect("the target is kept");
        let tables = self.tables.types_from(interval.tables);
        let ids = self.directory.inverse_of(&interval.id_undo);
        let loss_orders = (interval.edits.removed.iter_mut())
            .filter(|it| !it.by_loss.is_empty())
            .map(|it| (it.column.ty().kind(), mem::take(&mut it.by_loss)))
            .collect();
        self.undo_interval::<Undo>(&mut interval, reversal);
        let undone = UndoneInterval {
            checkpoint: left.checkpoint,
            tick: left.tick,
            tables,
            ids,
            edits: mem::take(&mut reversal.inverse),
            loss_orders,
            writes: self.histories.split_off(interval.checkpoint),
            bytes_before: BytesBefore::default(),
        };
        (self.undo.ahead.get_or_insert_default().intervals).push(undone);
        interval
    }

    /// Redoes the nearest interval ahead, into `interval`, and returns the next. These are the steps of
    /// `undo_interval` in reverse.
    fn step_forward(
        &mut self,
        mut interval: Interval,
        reversal: &mut Reversal,
        clock: &Clock,
    ) -> Interval {
        let ahead = self.undo.ahead.as_mut().and_then(|it| it.intervals.pop());
        let mut next = ahead.expect("the target lies ahead");
        interval.id_undo = self.directory.inverse_of(&next.ids);
        self.directory.make_slots_for(&next.ids);
        if let Some(lists) = next.edits.lists.take() {
            self.reverse_list_edits(*lists, reversal.inverse.lists.get_or_insert_default());
        }
        let period = self.period_after(clock.stamp_of(next.tick));
        self.histories.append(next.writes, next.checkpoint, period);
        between_steps();
        self.restore_values::<Redo>(interval.checkpoint, reversal.now);
        for types in next.tables {
            let count = self.tables.all().len();
            assert_eq!(
                self.tables.table_for(types, &mut self.histories) as usize,
                count
            );
        }
        self.reverse_all(&mut next.edits, reversal);
        between_steps();
        self.directory.undo_to(next.ids);
        interval.edits = mem::take(&mut reversal.inverse);
        for (kind, by_loss) in next.loss_orders {
            let removed = interval.edits.removed_of_mut(kind);
            removed.expect("its removals were redone").by_loss = by_loss;
        }
        self.undo.intervals.push_back(interval);
        Interval::new(next.checkpoint, next.tick, self.tables.all().len())
    }

    /// Ends the checkpoints that lie ahead. Returns their values, for the caller to drop.
    #[must_use]
    pub(crate) fn end_ahead(&mut self) -> Vec<Batch> {
        let ahead = self.undo.ahead.take().unwrap_or_default();
        self.spare_reclaimed(ahead.into_batches().collect())
    }
}
