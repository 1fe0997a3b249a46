//! Adds up the bytes of a list of intervals without visiting them all again.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The bytes of the intervals before one, forgotten ones included, counted from 1. It is 0 until a
/// count passes, so a world that never asks does none. Threads that count at once store the same values.
///
/// Only the last interval of a list may change. Whoever alters another must reset all of these.
#[derive(Default)]
pub(super) struct BytesBefore(AtomicU64);

impl BytesBefore {
    fn get(&self) -> Option<u64> {
        Some(self.0.load(Relaxed)).filter(|&sum| sum != 0)
    }

    fn get_or_set(&self, sum: u64) -> u64 {
        self.get().unwrap_or_else(|| {
            self.0.store(sum, Relaxed);
            sum
        })
    }
}

/// It visits only the last interval that an earlier call saw, and those after it.
pub(super) fn total_bytes<'a, T: 'a>(
    intervals: impl DoubleEndedIterator<Item = &'a T> + ExactSizeIterator + Clone,
    before: fn(&T) -> &BytesBefore,
    bytes: fn(&T) -> usize,
) -> usize {
    let Some(first) = intervals.clone().next() else {
        return 0;
    };
    let start = before(first).get_or_set(1);
    let last_seen = (intervals.clone()).rposition(|it| before(it).get().is_some());
    let end = (intervals.clone().skip(last_seen.unwrap_or(0))).fold(start, |sum, it| {
        before(it).get_or_set(sum) + bytes(it) as u64
    });
    let total = (end - start) as usize;
    // The unit test counts visits. The other tests of history get this check.
    #[cfg(not(test))]
    debug_assert_eq!(total, intervals.map(bytes).sum::<usize>());
    total
}

#[cfg(test)]
mod tests {
    use std::{cell::Cell, collections::VecDeque};

    use super::*;

    #[derive(Default)]
    struct Interval {
        before: BytesBefore,
        bytes: usize,
        visits: Cell<usize>,
    }

    fn total(list: &VecDeque<Interval>) -> usize {
        let bytes = |it: &Interval| {
            it.visits.update(|visits| visits + 1);
            it.bytes
        };
        total_bytes(list.iter(), |it| &it.before, bytes)
    }

    #[test]
    fn a_sliding_window_is_counted_exactly_with_two_visits_to_each_interval() {
        let mut list = VecDeque::new();
        for bytes in 0..1000 {
            list.push_back(Interval {
                bytes,
                ..Interval::default()
            });
            if list.len() > 100 {
                assert_eq!(list.pop_front().unwrap().visits.get(), 2);
            }
            assert_eq!(total(&list), list.iter().map(|it| it.bytes).sum::<usize>());
        }
    }
}
