//! How much one client may be sent, and when.

use std::collections::VecDeque;

use crate::channel::{WINDOW_BYTES, WINDOW_MESSAGES};

/// The window holds this many budgets, which keeps up the full rate for a round trip of as many ticks.
const WINDOW_TICKS: usize = 32;

/// Renet's acknowledgements say that a packet has arrived, and not that the game has taken it from the
/// channel. So the window goes by the client's own count of the updates that it has applied.
pub(super) struct Pacing {
    pub budget: usize,
    /// By how much earlier messages have passed the budget, as one with a single large value does.
    debt: usize,
    /// The lengths of the messages that the client has not applied, oldest first, and their sum.
    unapplied: VecDeque<usize>,
    unapplied_bytes: usize,
}

impl Pacing {
    pub fn new(budget: usize) -> Self {
        Self {
            budget,
            debt: 0,
            unapplied: VecDeque::new(),
            unapplied_bytes: 0,
        }
    }

    /// Whether a message may go in this tick. Call it once for each.
    pub fn begin_tick(&mut self) -> bool {
        let was_in_debt = self.debt > 0;
        self.debt = self.debt.saturating_sub(self.budget);
        let window = (WINDOW_TICKS * self.budget).min(WINDOW_BYTES);
        !was_in_debt && self.unapplied.len() < WINDOW_MESSAGES && self.unapplied_bytes < window
    }

    pub fn note_sent(&mut self, len: usize) {
        self.debt = len.saturating_sub(self.budget);
        self.unapplied.push_back(len);
        self.unapplied_bytes += len;
    }

    /// The count may be too high, if it covers updates from before a restart.
    pub fn note_applied(&mut self, count: u64) {
        let count = count.min(self.unapplied.len() as u64) as usize;
        self.unapplied_bytes -= self.unapplied.drain(..count).sum::<usize>();
    }
}
