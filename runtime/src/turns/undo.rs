//! A stack of old values that follows checkpoints.

use std::collections::VecDeque;

use crate::history::{Moment, Saved};

/// It keeps nothing while no checkpoint knows of it.
pub(super) struct Undo<T> {
    entries: VecDeque<T>,
    /// How many have been forgotten.
    first: u64,
    ends: Saved<u64>,
}

impl<T> Default for Undo<T> {
    fn default() -> Self {
        Self {
            entries: VecDeque::new(),
            first: 0,
            ends: Saved::default(),
        }
    }
}

impl<T> Undo<T> {
    #[inline]
    pub fn push(&mut self, old: T) {
        if self.ends.newest().is_some() {
            self.entries.push_back(old);
        }
    }

    /// Returns what a rewind must put back, newest first. If the rewind is to before the first
    /// checkpoint that knew of the stack, its owner must start afresh instead.
    pub fn follow(&mut self, moment: Moment) -> impl Iterator<Item = T> + use<T> {
        let end = self.first + self.entries.len() as u64;
        self.ends.follow(moment, || end);
        let mut undone = VecDeque::new();
        match (self.ends.oldest(), self.ends.newest()) {
            (Some(&oldest), Some(&newest)) => {
                if let Moment::Rewound(_) = moment {
                    undone = self.entries.split_off((newest - self.first) as usize);
                }
                self.entries
                    .drain(..(oldest - std::mem::replace(&mut self.first, oldest)) as usize);
            }
            _ => (self.entries, self.first) = (VecDeque::new(), 0),
        }
        undone.into_iter().rev()
    }
}
