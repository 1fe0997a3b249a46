//! The order in which events run.

/// An event's position among all events. But for `slot`, it follows from the event's ancestry
/// alone, so arrival cannot affect it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Order {
    pub time: u64,
    pub rank: Rank,
    /// Where the event is stored. No two events share it, so no two have the same order.
    pub slot: u32,
}

/// Orders the events of one instant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// The top bits are 0 for an inserted event, and otherwise the length of its chain at this
    /// instant. The rest, with `low`, is its key or a hash of its ancestry.
    high: u64,
    low: u64,
    /// Tells apart scheduled events with one hash. It is 0 for an inserted event.
    tie_break: u64,
}

const HASH_BITS: u32 = 48;

/// The most events in a chain at one instant.
pub(super) const LONGEST_CHAIN: u64 = u64::MAX >> HASH_BITS;

impl Order {
    #[inline]
    pub fn inserted(time: u64, key: u64) -> Self {
        let mut order = Self::default();
        (order.time, order.rank.low) = (time, key);
        order
    }

    /// Not after any event at `time`.
    #[inline]
    pub fn start_of(time: u64) -> Self {
        Self::inserted(time, 0)
    }

    /// After every event at `time`.
    pub fn end_of(time: u64) -> Self {
        let ([high, low, tie_break], slot) = ([u64::MAX; 3], u32::MAX);
        let rank = Rank {
            high,
            low,
            tie_break,
        };
        Self { time, rank, slot }
    }

    /// The key of an inserted event.
    #[inline]
    pub fn key(self) -> Option<u64> {
        (self.rank.high == 0).then_some(self.rank.low)
    }

    /// The first order after this one.
    #[inline]
    pub fn next(self) -> Self {
        Self {
            slot: self.slot.saturating_add(1),
            ..self
        }
    }

    /// The order of the `nth` event that this one schedules, for a `time` that is not earlier.
    /// `None` if the chain would be too long. Its `slot` is set when the event is stored.
    #[inline]
    pub fn child(self, nth: usize, time: u64) -> Option<Self> {
        let chain = if time == self.time {
            (self.rank.high >> HASH_BITS).max(1) + 1
        } else {
            1
        };
        // A Feistel network, which absorbs the time and `nth` so that no two inputs cancel out.
        let left = self.rank.high ^ mix(self.rank.low);
        let right = self.rank.low ^ mix(left ^ self.time);
        let left = left ^ mix(right ^ nth as u64);
        // The hash, `nth` and the bits that the hash leaves out determine an inserted parent, so
        // the children of those never tie. A scheduled parent also passes its own tie-break on.
        let inherited = match self.key() {
            Some(_) => 0,
            None => mix(mix(self.rank.tie_break) ^ self.time),
        };
        let rank = Rank {
            high: chain << HASH_BITS | left >> (u64::BITS - HASH_BITS),
            low: right ^ mix(left),
            tie_break: (left << HASH_BITS | nth as u64) ^ inherited,
        };
        let slot = 0;
        (chain <= LONGEST_CHAIN).then_some(Self { time, rank, slot })
    }
}

/// A step of SplitMix64.
#[inline]
fn mix(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
