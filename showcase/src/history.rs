//! One line of checkpoints, which serves undo, redo and the slider. Each of those is a `seek`, so
//! no edit and no system has code to reverse it.

use std::collections::VecDeque;

use pagemark::all::*;

use crate::components::Clock;

/// A checkpoint keeps one old value of whatever was written, however often. So fewer of them
/// reach further back in the same memory.
const TICKS_PER_MOMENT: u64 = 6;

/// A state that the city can go to.
pub struct Moment {
    checkpoint: Checkpoint,
    /// The clock's tick.
    pub tick: u64,
    /// What the player did to get here from the moment before, if anything.
    pub edit: Option<String>,
}

/// The moments that are kept.
pub struct History {
    moments: VecDeque<Moment>,
    shown: usize,
    budget: usize,
}

impl History {
    /// Oldest first. There is always one.
    pub fn moments(&self) -> &VecDeque<Moment> {
        &self.moments
    }

    /// The index of the moment that the city is at, or has just left.
    pub fn shown(&self) -> usize {
        self.shown
    }

    /// The most bytes that they may hold, unless the last step alone needs more.
    pub fn budget(&self) -> usize {
        self.budget
    }

    /// The index of the moment that an undo would take back.
    pub fn last_edit(&self) -> Option<usize> {
        // What came before the oldest moment is forgotten.
        (1..=self.shown).rfind(|&index| self.moments[index].edit.is_some())
    }

    /// The index of the moment that a redo would go to.
    pub fn next_edit(&self) -> Option<usize> {
        (self.shown + 1..self.moments.len()).find(|&index| self.moments[index].edit.is_some())
    }

    pub(crate) fn begin(world: &mut World, budget: usize) -> Self {
        let mut history = Self {
            moments: VecDeque::new(),
            shown: 0,
            budget,
        };
        history.record(world, None);
        history
    }

    /// Makes the present a moment, in place of any that lay ahead.
    pub(crate) fn record(&mut self, world: &mut World, edit: Option<String>) {
        self.moments.truncate(self.shown + 1);
        self.moments.push_back(Moment {
            checkpoint: world.checkpoint(),
            tick: world.resource::<Clock>().tick,
            edit,
        });
        while world.history_bytes() > self.budget && self.moments.len() > 2 {
            self.moments.pop_front();
            let oldest = self.moments[0].checkpoint;
            world.forget_before(oldest).expect("it is in the past");
        }
        self.shown = self.moments.len() - 1;
    }

    pub(crate) fn after_tick(&mut self, world: &mut World) {
        let has_branched = self.shown + 1 < self.moments.len();
        if has_branched || self.unrecorded_ticks(world) >= TICKS_PER_MOMENT {
            self.record(world, None);
        }
    }

    /// Records the ticks since the last moment, which a seek would otherwise undo for good.
    pub(crate) fn catch_up(&mut self, world: &mut World) {
        if self.unrecorded_ticks(world) > 0 {
            self.record(world, None);
        }
    }

    /// Goes to the moment whose index `choose` gives, if it gives one.
    pub(crate) fn seek(
        &mut self,
        world: &mut World,
        choose: impl FnOnce(&Self) -> Option<usize>,
    ) -> Option<usize> {
        self.catch_up(world);
        self.shown = choose(self)?.min(self.moments.len() - 1);
        let checkpoint = self.moments[self.shown].checkpoint;
        world.seek(checkpoint).expect("every moment is kept");
        Some(self.shown)
    }

    fn unrecorded_ticks(&self, world: &World) -> u64 {
        world.resource::<Clock>().tick - self.moments[self.shown].tick
    }
}
