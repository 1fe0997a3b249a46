//! Rids the newest [`EditLog`] of the entities and values that came and went since its checkpoint.
//!
//! No checkpoint has those, but their steps cannot just be struck out, as they moved other rows. So the
//! log is replaced by one that leads between the same two states, rows included.

mod plan;
mod rows;

use std::{mem, sync::atomic::Ordering::Relaxed};

use self::{plan::Plan, rows::Map};
use super::{EditLog, Step, Storage, undo::RemovedValues};
use crate::component::reclaim::Batch;

/// A log is condensed only if about one step in so many would go.
const WASTE_SHARE: usize = 8;

/// Memory alone is no reason to condense a log of fewer bytes.
const SMALL: usize = 16 << 10;

/// A world whose frames never end reviews its log from so many steps on.
const LONG: usize = 1 << 18;

impl EditLog {
    /// A log is reviewed again once it has doubled, which bounds both the time for each step and the
    /// share of waste.
    #[inline]
    fn has_doubled(&self) -> bool {
        self.steps.len() > 2 * self.reviewed_steps
    }

    /// Whether anyone can tell when its values go.
    fn needs_disposal(&self) -> bool {
        (self.removed.iter()).any(|it| it.column.ty().value().needs_disposal())
    }

    /// Guesses, much faster than a [`Plan`] would tell, from the losses that follow a gain by the same
    /// entity.
    fn seems_wasteful(&self) -> bool {
        let mut gainers = vec![0_u32; self.steps.len().next_power_of_two()];
        let mut repeats = 0;
        for &step in &self.steps {
            let (index, loses, gains) = match step {
                Step::Spawned(it) | Step::SparseAdded(it, _) => (it.index(), false, true),
                Step::Despawned(it, _) | Step::SparseRemoved(it, _) => (it.index(), true, false),
                Step::Moved(it, _)
                | Step::Exchanged(it, _)
                | Step::Replaced(it, _)
                | Step::SparseReplaced(it, _) => (it.index(), true, true),
                Step::ResourceAdded(index) => (!index as usize, false, true),
                Step::ResourceRemoved(index) => (!index as usize, true, false),
                Step::Displaced(..) => continue,
            };
            let (word, bit) = ((index / 32) & (gainers.len() - 1), index % 32);
            repeats += usize::from(loses && gainers[word] >> bit & 1 != 0);
            gainers[word] |= u32::from(gains) << bit;
        }
        repeats * WASTE_SHARE > self.steps.len()
    }
}

impl Storage {
    /// With a checkpoint in every frame, a log is soon forgotten, and so its size is let be.
    #[inline]
    pub(super) fn review_edits_at_frame_end(&mut self) {
        if let Some(log) = self.undo.current()
            && !log.steps.is_empty()
        {
            let is_old = mem::replace(&mut log.has_seen_a_frame_end, true);
            if log.has_doubled() && (log.needs_disposal() || is_old && log.bytes() >= SMALL) {
                self.review_edits();
            }
        }
    }

    /// The last chance, as only the newest log can be condensed.
    #[inline]
    pub(super) fn review_edits_at_checkpoint(&mut self) {
        if self.undo.current().is_some_and(|log| log.needs_disposal()) {
            self.review_edits();
        }
    }

    #[inline]
    pub(super) fn review_edits_after_removal(&mut self) {
        if (self.undo.current()).is_some_and(|log| log.steps.len() >= LONG && log.has_doubled()) {
            self.review_edits();
        }
    }

    #[inline(never)]
    fn review_edits(&mut self) {
        let intervals = &self.undo.intervals;
        let log = &intervals.back().expect("there is a log").edits;
        // Reads of the past would have to index every log again.
        let is_affordable = || {
            let steps = intervals.iter().map(|it| it.edits.steps.len() + 1);
            !log.was_indexed.load(Relaxed) || steps.sum::<usize>() <= 3 * log.steps.len()
        };
        if log.seems_wasteful() && is_affordable() {
            self.condense_edits();
        } else if let Some(log) = self.undo.current() {
            log.reviewed_steps = log.steps.len();
        }
    }

    /// The values that no checkpoint has go to the reclaimer, as forgotten ones do.
    pub(super) fn condense_edits(&mut self) {
        let Some(log) = self.undo.intervals.back().map(|it| &it.edits) else {
            return;
        };
        // Of an owner's values of one kind, only the first to go can have been there at the checkpoint.
        // Each comes with how many went.
        let mut first_losses = Map::default();
        for (index, removed) in log.removed.iter().enumerate() {
            for (rank, row) in removed.rows_by_loss().enumerate() {
                let value = (removed.column.ty().kind(), removed.owners[row]);
                first_losses
                    .entry(value)
                    .or_insert(((index, row, rank), 0))
                    .1 += 1;
            }
        }
        let Plan { mut steps, values } = Plan::new(self, log, |kind, owner| {
            first_losses
                .get(&(kind, owner))
                .map_or(0, |&(_, count)| count)
        });
        let mut kept = vec![Vec::new(); log.removed.len()];
        for value in values.iter().rev() {
            let ((index, row, rank), _) = first_losses[value];
            kept[index].push((row, rank));
        }

        let log = self.undo.current().expect("there is a log");
        steps.reverse();
        steps.shrink_to_fit();
        (log.reviewed_steps, log.steps) = (steps.len(), steps);
        let unwanted = (log.removed.iter_mut().zip(kept)).map(|(it, kept)| it.keep_only(&kept));
        let unwanted = Vec::from_iter(unwanted);
        log.drop_empty_kinds();
        self.undo.edition += u64::from(mem::take(log.was_indexed.get_mut()));
        (unwanted.into_iter()).for_each(|values| self.outbox.forget(values));
    }
}

impl RemovedValues {
    /// Keeps the listed rows, in that order, and returns the other values. Each row comes with its rank in
    /// the order of loss.
    fn keep_only(&mut self, kept: &[(usize, usize)]) -> Batch {
        let mut old = mem::replace(self, Self::new(self.column.ty()));
        // Each move fills its hole with the last value. These follow the values by their first rows.
        let mut row_of = Vec::from_iter(0..old.owners.len());
        let mut first_row_of = row_of.clone();
        for &(first_row, _) in kept {
            let (row, filler) = (row_of[first_row], first_row_of[old.column.len() - 1]);
            old.column.move_to(row, &mut self.column);
            self.owners.push(old.owners[first_row]);
            (row_of[filler], first_row_of[row]) = (row, filler);
        }
        self.by_loss = Vec::from_iter(0..kept.len());
        self.by_loss.sort_unstable_by_key(|&row| kept[row].1);
        old.column.take_values()
    }
}
