//! The part of a log that a seek has withdrawn, and that a later one may give back.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Weak},
};

use super::{Backlog, NOT_STARTED};
use crate::base::sync::{AtomicU64, Ordering::Relaxed};

pub(super) struct Ahead<T> {
    /// Runs of entries, each with the number of its first. The lowest is last. No checkpoint needs what
    /// is missing between them.
    runs: Vec<(u64, VecDeque<T>)>,
    /// How many entries `runs` has.
    entries: usize,
    /// By address, the cursors that a seek has cut back, and how far each had got. They return there,
    /// so that a reader in ordinary time gets no entry twice.
    reached: HashMap<usize, (Weak<AtomicU64>, u64)>,
}

impl<T> Default for Ahead<T> {
    fn default() -> Self {
        let (runs, entries, reached) = Default::default();
        Self {
            runs,
            entries,
            reached,
        }
    }
}

impl<T> Ahead<T> {
    pub fn bytes(&self) -> usize {
        self.entries * size_of::<T>() + size_of_val(&self.runs[..])
    }

    fn push(&mut self, first: u64, run: VecDeque<T>) {
        if !run.is_empty() {
            self.entries += run.len();
            self.runs.push((first, run));
        }
    }

    /// Takes the lowest run, if it starts before number `end`.
    fn pop_before(&mut self, end: u64) -> Option<(u64, VecDeque<T>)> {
        (self.runs.pop_if(|(first, _)| *first < end)).inspect(|(_, run)| self.entries -= run.len())
    }
}

impl<T> Backlog<T> {
    /// Goes from one checkpoint to that of `saved`, and drops no entry.
    #[cold]
    pub(super) fn seek(&mut self) {
        let mut ahead = self.ahead.take().unwrap_or_default();
        if self.saved.end < self.end() {
            self.withdraw(self.saved.end, &mut ahead);
        } else {
            self.give_back(self.saved.end, &mut ahead);
        }
        self.ahead = Some(ahead);
        self.go_back();
    }

    /// Moves the entries from number `end` on to `ahead`.
    fn withdraw(&mut self, end: u64, ahead: &mut Ahead<T>) {
        for cursor in (self.live_readers().iter()).filter_map(|(next, _)| next.upgrade()) {
            let next = cursor.load(Relaxed);
            if next > end && next != NOT_STARTED {
                let entry = ahead.reached.entry(Arc::as_ptr(&cursor).addr());
                let (_, reached) = entry.or_insert_with(|| (Arc::downgrade(&cursor), next));
                *reached = next.max(*reached);
            }
        }
        let first = end.max(self.first);
        let newest = self.entries.split_off((first - self.first) as usize);
        ahead.push(first, newest);
        while let Some((first, run)) = self.held.pop_run_from(end) {
            ahead.push(first, run);
        }
    }

    /// Takes the entries before number `end` from `ahead`.
    fn give_back(&mut self, end: u64, ahead: &mut Ahead<T>) {
        while let Some((first, mut run)) = ahead.pop_before(end) {
            self.skip_to(first);
            let count = (end - first).min(run.len() as u64);
            self.entries.extend(run.drain(..count as usize));
            ahead.push(end, run);
        }
        self.skip_to(end);
        ahead.reached.retain(|_, (cursor, reached)| {
            let cursor = cursor.upgrade();
            cursor.is_some_and(|next| {
                next.fetch_max(end.min(*reached), Relaxed);
                *reached > end
            })
        });
    }

    /// Makes `number` that of the next entry. Those before a gap serve only earlier checkpoints.
    fn skip_to(&mut self, number: u64) {
        if number > self.end() {
            if !self.entries.is_empty() {
                (self.held).extend(self.first..self.end(), self.entries.drain(..));
            }
            self.first = number;
        }
    }
}
