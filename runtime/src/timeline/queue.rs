//! The pending events, in order: a timing wheel for the future and a heap for what is due.
//!
//! Nothing is taken out early. An entry counts only while its slot is pending at that time.

use std::{cmp::Reverse, collections::BinaryHeap, mem};

use super::{
    events::{Events, State},
    order::Order,
};
use crate::base::memory::prefetch;

const DIGIT: u32 = 6;
const BUCKETS: usize = 1 << DIGIT;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT) as usize;

/// An emptied bucket keeps at most this much room, so that a burst is not paid for ever.
const KEPT_ROOM: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
struct Entry {
    time: u64,
    slot: u32,
}

impl Entry {
    #[inline]
    fn of(Order { time, slot, .. }: Order) -> Self {
        Self { time, slot }
    }

    #[inline]
    fn counts(self, events: &Events) -> bool {
        let slot = &events[self.slot];
        slot.state == State::Pending && slot.time == self.time
    }
}

pub(super) struct Queue {
    /// The wheel holds the times after this, and `due` the others.
    hand: u64,
    due: BinaryHeap<Reverse<Order>>,
    /// A time's level is the highest digit in which it differs from `hand`, and its bucket is
    /// that digit.
    buckets: Vec<Vec<Entry>>,
    occupied: [u64; LEVELS],
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            hand: 0,
            due: BinaryHeap::new(),
            buckets: vec![Vec::new(); LEVELS * BUCKETS],
            occupied: [0; LEVELS],
        }
    }
}

impl Queue {
    #[inline]
    pub fn push(&mut self, order: Order) {
        if order.time <= self.hand {
            self.due.push(Reverse(order));
        } else {
            self.file(Entry::of(order));
        }
    }

    /// Puts an entry in its bucket of the wheel, and returns the level.
    #[inline]
    fn file(&mut self, entry: Entry) -> usize {
        let level = (entry.time ^ self.hand).ilog2() / DIGIT;
        let bucket = (entry.time >> (level * DIGIT)) as usize % BUCKETS;
        let level = level as usize;
        self.occupied[level] |= 1 << bucket;
        self.buckets[level * BUCKETS + bucket].push(entry);
        level
    }

    /// The first pending event, if it is not after `limit`.
    #[inline]
    pub fn peek(&mut self, limit: u64, events: &Events) -> Option<Order> {
        loop {
            let Some(&Reverse(order)) = self.due.peek() else {
                self.turn(limit, events)?;
                continue;
            };
            if events[order.slot].state == State::Pending && events.order(order.slot) == order {
                return (order.time <= limit).then_some(order);
            }
            self.due.pop();
        }
    }

    /// Like `peek`, but takes the event out.
    #[inline]
    pub fn pop(&mut self, limit: u64, events: &Events) -> Option<Order> {
        let first = self.peek(limit, events)?;
        self.due.pop();
        Some(first)
    }

    /// Empties the first bucket into lower levels, unless it starts after `limit`.
    fn turn(&mut self, limit: u64, events: &Events) -> Option<()> {
        let level = self.occupied.iter().position(|&buckets| buckets != 0)?;
        let bucket = self.occupied[level].trailing_zeros() as usize;
        let shift = level as u32 * DIGIT;
        let start = (self.hand >> shift & !(BUCKETS as u64 - 1) | bucket as u64) << shift;
        if start > limit {
            return None;
        }
        self.occupied[level] &= !(1 << bucket);
        let mut entries = mem::take(&mut self.buckets[level * BUCKETS + bucket]);
        // `tidy` may have emptied the bucket, and the hand must not pass later ones.
        let earliest = entries.iter().map(|entry| entry.time).min();
        self.hand = earliest.unwrap_or(start).min(limit);
        for entry in entries.drain(..) {
            let slot = &events[entry.slot];
            if entry.time != self.hand {
                if self.file(entry) == 0 {
                    // A slot spans two cache lines.
                    prefetch(slot);
                    prefetch(std::ptr::from_ref(slot).cast::<u8>().wrapping_add(64));
                }
            } else if entry.counts(events) {
                self.due.push(Reverse(events.order(entry.slot)));
            }
        }
        if entries.capacity() <= KEPT_ROOM {
            self.buckets[level * BUCKETS + bucket] = entries;
        }
        Some(())
    }

    /// Puts the hand at `time`, so that many undone events go through the wheel too.
    pub fn turn_back(&mut self, time: u64, events: &Events) {
        let old = mem::take(self);
        self.hand = time;
        let due = old.due.into_iter().map(|Reverse(order)| Entry::of(order));
        for entry in due.chain(old.buckets.into_iter().flatten()) {
            if entry.counts(events) {
                self.push(events.order(entry.slot));
            }
        }
    }

    /// Drops the entries that no longer count, once they must be the greater part.
    pub fn tidy(&mut self, events: &Events) {
        let levels = self.buckets.chunks_mut(BUCKETS).zip(self.occupied);
        let mut buckets: Vec<_> = (levels.filter(|(_, occupied)| *occupied != 0))
            .flat_map(|(buckets, _)| buckets)
            .filter(|bucket| !bucket.is_empty())
            .collect();
        if buckets.iter().map(|bucket| bucket.len()).sum::<usize>() > 2 * events.len() {
            for bucket in &mut buckets {
                bucket.retain(|entry| entry.counts(events));
                bucket.sort_unstable();
                bucket.dedup();
                bucket.shrink_to_fit();
            }
        }
    }
}
