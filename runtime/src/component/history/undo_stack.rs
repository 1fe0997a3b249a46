//! A stack of old values that follows checkpoints.

use std::{collections::VecDeque, mem};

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
    /// The entries that seeks have undone, the next to be redone last. Each has what it then displaced.
    ahead: Vec<T>,
    /// How many entries have been forgotten.
    first: u64,
    /// How many entries had been pushed at each checkpoint.
    ends: Rewindable<u64>,
    /// The sum of `owned_bytes` over `entries` and `ahead`.
    owned_bytes: usize,
}

impl<T> Default for UndoStack<T> {
    fn default() -> Self {
        Self {
            entries: VecDeque::new(),
            ahead: Vec::new(),
            first: 0,
            ends: Rewindable::default(),
            owned_bytes: 0,
        }
    }
}

impl<T: UndoEntry> UndoStack<T> {
    #[inline]
    pub fn push(&mut self, old: T) {
        if self.ends.is_saved() {
            self.owned_bytes += old.owned_bytes();
            self.entries.push_back(old);
        }
    }

    /// Has `exchange` swap each entry that is undone or redone with the owner's present state, so that
    /// doing it again reverses it. Returns the entries that have ended, for the caller to drop.
    ///
    /// It cannot undo what came before the first checkpoint that knew of it. If the world goes further
    /// back, the owner must start afresh, and after a seek keep its state for the way forward.
    pub fn follow(&mut self, event: HistoryEvent, mut exchange: impl FnMut(&mut T)) -> VecDeque<T> {
        let per_period = self.entries.len() / self.ends.saved_count().max(1);
        let (end, left) = (self.end(), self.ends.at_checkpoint());
        let reached = self.ends.follow_from(end, event);
        if !self.ends.is_saved() {
            let mut ended = mem::take(self);
            ended.entries.extend(ended.ahead);
            return ended.entries;
        }
        let mut ended = VecDeque::new();
        if event.restores() {
            let is_seek = matches!(event, HistoryEvent::Sought(_));
            let kept = if is_seek { left } else { reached };
            ended = self.entries.split_off((kept - self.first) as usize);
            self.owned_bytes -= ended.iter().map(T::owned_bytes).sum::<usize>();
            ended.iter_mut().rev().for_each(&mut exchange);
            if is_seek {
                self.travel(reached, &mut exchange);
            }
        } else if event.ends_ahead() && !self.ahead.is_empty() {
            ended = mem::take(&mut self.ahead).into();
            self.owned_bytes -= ended.iter().map(T::owned_bytes).sum::<usize>();
        } else if let (HistoryEvent::Forgot(_), Some(&oldest)) = (event, self.ends.oldest()) {
            let forgotten = (oldest - mem::replace(&mut self.first, oldest)) as usize;
            let gone = self.entries.range(..forgotten);
            self.owned_bytes -= gone.map(T::owned_bytes).sum::<usize>();
            self.entries.drain(..forgotten);
            give_back_room(&mut self.entries, per_period);
        }
        ended
    }

    fn end(&self) -> u64 {
        self.first + self.entries.len() as u64
    }

    /// Undoes or redoes entries until so many have been pushed.
    #[cold]
    fn travel(&mut self, end: u64, exchange: &mut dyn FnMut(&mut T)) {
        while self.end() != end {
            let entry = if self.end() > end {
                (self.ahead).push_mut(self.entries.pop_back().expect("the checkpoint is kept"))
            } else {
                (self.entries).push_back_mut(self.ahead.pop().expect("the checkpoint lies ahead"))
            };
            self.owned_bytes -= entry.owned_bytes();
            exchange(entry);
            self.owned_bytes += entry.owned_bytes();
        }
    }

    /// A stack of other entries that knows the same checkpoints. Nothing may have been pushed.
    #[cfg(feature = "save")]
    pub fn retyped<U>(self) -> UndoStack<U> {
        UndoStack {
            ends: self.ends,
            ..UndoStack::default()
        }
    }

    pub fn history_bytes(&self) -> usize {
        let entries = self.entries.len() + self.ahead.len();
        entries * size_of::<T>() + self.owned_bytes + self.ends.history_bytes()
    }

    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        self.ahead.shrink_to_fit();
        self.ends.shrink_to_fit();
    }
}
