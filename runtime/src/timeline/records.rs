//! All that a timeline knows beside the values in its store.

use std::collections::{HashSet, VecDeque};

use super::{
    cells::Cells,
    events::{Events, State},
    forget::CutPoint,
    log::{NO_TOUCH, RunLog},
    order::Order,
    queue::Queue,
};

/// Invariant: the world is what the standing runs make of it, and each standing run saw what the
/// standing runs before it had left.
#[derive(Default)]
pub(super) struct Records {
    pub events: Events,
    pub queue: Queue,
    pub log: RunLog,
    pub cells: Cells,
    /// The times and keys of the inserted events.
    pub keys: HashSet<(u64, u64)>,
    /// No standing run is at or after this, so from here on is the present.
    pub frontier: Order,
    /// The latest time of any run before the frontier last moved back.
    pub latest: u64,
    /// How many runs have been undone since then.
    pub undone: usize,
    /// Oldest first.
    pub cut_points: VecDeque<CutPoint>,
    /// Runs before this time are final, and may be gone.
    pub floor: u64,
    /// How many more runs must be forgotten to pay for a pass over the recovered cells.
    pub until_pruning: usize,
    /// Set while runs are taken back or forgotten. A panic leaves it set, and since the invariant
    /// may not hold then, every later edit is refused.
    pub is_half_edited: bool,
}

impl Records {
    /// Starts an edit of several steps. `end_edit` must follow.
    ///
    /// # Panics
    /// If the last one did not end.
    #[inline]
    pub fn begin_edit(&mut self) {
        let is_broken = std::mem::replace(&mut self.is_half_edited, true);
        assert!(!is_broken, "{}", super::error::BROKEN);
    }

    #[inline]
    pub fn end_edit(&mut self) {
        self.is_half_edited = false;
    }

    /// Gives an event its turn again.
    pub fn requeue(&mut self, slot: u32) {
        self.events[slot].state = State::Pending;
        self.queue.push(self.events.order(slot));
    }

    /// Whether a standing run before `limit` has cancelled the event.
    #[inline]
    pub fn is_cancelled_before(&self, slot: u32, limit: Order) -> bool {
        let cancels = self.events[slot].cancels;
        cancels != NO_TOUCH
            && (self.log.chain(cancels, &self.events)).any(|(order, _)| order < limit)
    }

    /// Ends an event, and frees its key.
    #[inline]
    pub fn release(&mut self, slot: u32) {
        let order = self.events.order(slot);
        if let Some(key) = order.key().filter(|_| !self.events[slot].removed) {
            self.keys.remove(&(order.time, key));
        }
        self.events.release(slot);
    }
}
