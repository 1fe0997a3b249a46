//! The entries of a log that only checkpoints still need.

use std::{collections::VecDeque, ops::Range};

use crate::component::history::give_back_room;

/// Invariant: `runs` ascend, and give the number of each of `entries`.
pub(super) struct Held<T> {
    entries: VecDeque<T>,
    runs: VecDeque<Range<u64>>,
}

impl<T> Default for Held<T> {
    fn default() -> Self {
        Self {
            entries: VecDeque::new(),
            runs: VecDeque::new(),
        }
    }
}

impl<T> Held<T> {
    /// Adds the entries with these `numbers`, which are above all earlier ones.
    pub fn extend(&mut self, numbers: Range<u64>, entries: impl Iterator<Item = T>) {
        match self.runs.back_mut() {
            Some(last) if last.end == numbers.start => last.end = numbers.end,
            _ => self.runs.push_back(numbers),
        }
        self.entries.extend(entries);
    }

    /// Takes out the entries from `number` on.
    pub fn split_off(&mut self, number: u64) -> VecDeque<T> {
        let mut count = 0;
        while let Some(run) = self.runs.pop_back_if(|run| run.start >= number) {
            count += run.end - run.start;
        }
        if let Some(run) = self.runs.back_mut().filter(|run| run.end > number) {
            count += std::mem::replace(&mut run.end, number) - number;
        }
        self.entries.split_off(self.entries.len() - count as usize)
    }

    /// Takes out the last run, or its part from `number` on, with the number of its first entry.
    pub fn pop_run_from(&mut self, number: u64) -> Option<(u64, VecDeque<T>)> {
        let run = self.runs.back().filter(|run| run.end > number)?;
        let first = run.start.max(number);
        Some((first, self.split_off(first)))
    }

    /// Drops the entries before `number`. All of them came in so many `periods`.
    pub fn forget_before(&mut self, number: u64, periods: usize) {
        let mut count = 0;
        while let Some(run) = self.runs.pop_front_if(|run| run.end <= number) {
            count += run.end - run.start;
        }
        if let Some(run) = self.runs.front_mut().filter(|run| run.start < number) {
            count += number - std::mem::replace(&mut run.start, number);
        }
        let per_period = self.entries.len() / periods.max(1);
        self.entries.drain(..count as usize);
        give_back_room(&mut self.entries, per_period);
        give_back_room(&mut self.runs, 1);
    }

    pub fn bytes(&self) -> usize {
        self.entries.len() * size_of::<T>() + self.runs.len() * size_of::<Range<u64>>()
    }

    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        self.runs.shrink_to_fit();
    }
}
