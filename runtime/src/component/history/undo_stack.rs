//! A stack of old values that follows checkpoints.

use std::collections::VecDeque;

use super::{HistoryEvent, Rewindable, give_back_room};
use crate::base::entity::Entity;

pub(crate) trait UndoEntry {
    /// What it has on the heap, apart from what a user's value owns.
    fn owned_bytes(&self) -> usize {
        0
    }
}

/// What a `Mirror` had at an entity index.
impl<V> UndoEntry for (usize, Option<(Entity, V)>) {}

/// It keeps nothing until a checkpoint has been made in its lifetime.
pub(crate) struct UndoStack<T> {
    entries: VecDeque<T>,
    /// How many entries have been forgotten.
    first: u64,
    /// How many entries had been pushed at each checkpoint.
    ends: Rewindable<u64>,
    /// The sum of `owned_bytes` over `entries`.
    owned_bytes: usize,
}

impl<T> Default for UndoStack<T> {
    fn default() -> Self {
        Self {
            entries: VecDeque::new(),
            first: 0,
            ends: Rewindable::default(),
            owned_bytes: 0,
        }
    }
}

impl<T: UndoEntry> UndoStack<T> {
    #[inline]
    pub fn push(&mut self, old: T) {
        if self.ends.saved_count() != 0 {
            self.owned_bytes += old.owned_bytes();
            self.entries.push_back(old);
        }
    }

    /// Returns what a rewind must put back, newest first. If the rewind is to before the first
    /// checkpoint that knew of the stack, its owner must start afresh instead.
    pub fn follow(&mut self, event: HistoryEvent) -> impl Iterator<Item = T> + use<T> {
        let end = self.first + self.entries.len() as u64;
        let per_period = self.entries.len() / self.ends.saved_count().max(1);
        let end = self.ends.follow_from(end, event);
        let mut undone = VecDeque::new();
        if let Some(&oldest) = self.ends.oldest() {
            undone = self.entries.split_off((end - self.first) as usize);
            let forgotten = (oldest - std::mem::replace(&mut self.first, oldest)) as usize;
            let gone = self.entries.range(..forgotten).chain(&undone);
            self.owned_bytes -= gone.map(T::owned_bytes).sum::<usize>();
            self.entries.drain(..forgotten);
            if let HistoryEvent::Forgot(_) = event {
                give_back_room(&mut self.entries, per_period);
            }
        } else {
            *self = Self::default();
        }
        undone.into_iter().rev()
    }

    pub fn history_bytes(&self) -> usize {
        self.entries.len() * size_of::<T>() + self.owned_bytes + self.ends.history_bytes()
    }

    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        self.ends.shrink_to_fit();
    }
}
