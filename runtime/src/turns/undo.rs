//! A stack of old values that follows checkpoints.

use std::collections::VecDeque;

use crate::component::history::{HistoryEvent, Saved, give_back_room};

pub(super) trait Entry {
    /// What it has on the heap, apart from what a user's value owns.
    fn owned_bytes(&self) -> usize {
        0
    }
}

/// It keeps nothing while no checkpoint knows of it.
pub(super) struct Undo<T> {
    entries: VecDeque<T>,
    /// How many have been forgotten.
    first: u64,
    ends: Saved<u64>,
    /// The sum for `entries`.
    owned_bytes: usize,
}

impl<T> Default for Undo<T> {
    fn default() -> Self {
        Self {
            entries: VecDeque::new(),
            first: 0,
            ends: Saved::default(),
            owned_bytes: 0,
        }
    }
}

impl<T: Entry> Undo<T> {
    #[inline]
    pub fn push(&mut self, old: T) {
        if self.ends.newest().is_some() {
            self.owned_bytes += old.owned_bytes();
            self.entries.push_back(old);
        }
    }

    /// Returns what a rewind must put back, newest first. If the rewind is to before the first
    /// checkpoint that knew of the stack, its owner must start afresh instead.
    pub fn follow(&mut self, history_event: HistoryEvent) -> impl Iterator<Item = T> + use<T> {
        let end = self.first + self.entries.len() as u64;
        let per_period = self.entries.len() / self.ends.len().max(1);
        self.ends.follow(history_event, || end);
        let mut undone = VecDeque::new();
        match (self.ends.oldest(), self.ends.newest()) {
            (Some(&oldest), Some(&newest)) => {
                if let HistoryEvent::Rewound(_) = history_event {
                    undone = self.entries.split_off((newest - self.first) as usize);
                }
                let forgotten = (oldest - std::mem::replace(&mut self.first, oldest)) as usize;
                let gone = self.entries.range(..forgotten).chain(&undone);
                self.owned_bytes -= gone.map(T::owned_bytes).sum::<usize>();
                self.entries.drain(..forgotten);
                if let HistoryEvent::Forgot(_) = history_event {
                    give_back_room(&mut self.entries, per_period);
                }
            }
            _ => *self = Self::default(),
        }
        undone.into_iter().rev()
    }

    pub fn bytes(&self) -> usize {
        self.entries.len() * size_of::<T>() + self.owned_bytes + self.ends.bytes()
    }

    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        self.ends.shrink_to_fit();
    }
}
