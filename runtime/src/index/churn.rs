//! Decides when a map stops moving entities one by one, and files them all again in a plain pass.

/// So few moves cost less than setting up a pass.
const LEAST_MOVES: usize = 256;

/// After a round that was worth a pass, the next gives up this many times sooner.
const HASTE: usize = 8;

/// Counts the entities whose key is new in one round of `put`s.
pub(super) struct Churn {
    moves: usize,
    limit: usize,
    /// The moves of the rounds since the last pass.
    since_pass: usize,
    /// The first round builds the map, and says nothing about the next.
    is_first: bool,
}

impl Churn {
    pub fn new() -> Self {
        Self {
            moves: 0,
            limit: LEAST_MOVES,
            since_pass: 0,
            is_first: true,
        }
    }

    /// Counts a move, and returns `needs_pass`.
    #[inline]
    pub fn count(&mut self) -> bool {
        self.moves += 1;
        self.needs_pass()
    }

    /// Whether the rest of this round is left to a pass.
    #[inline]
    pub fn needs_pass(&self) -> bool {
        self.moves > self.limit
    }

    /// Whether a map of `len` entities is still much as the last pass left it.
    pub fn is_near_pass(&self, len: usize) -> bool {
        self.since_pass < len / 8
    }

    /// Ends the round. A pass would now cost as much as `break_even` moves.
    #[inline]
    pub fn end_round(&mut self, break_even: usize) {
        let is_busy = self.moves > break_even && !self.is_first;
        let limit = if is_busy {
            break_even / HASTE
        } else {
            break_even
        };
        *self = Self {
            moves: 0,
            limit: limit.max(LEAST_MOVES),
            since_pass: if self.needs_pass() {
                0
            } else {
                self.since_pass.saturating_add(self.moves)
            },
            is_first: false,
        };
    }
}
