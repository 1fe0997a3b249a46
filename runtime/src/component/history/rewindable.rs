//! A small value that is saved at each checkpoint, and restored by a rewind.

use std::{
    collections::VecDeque,
    mem,
    ops::{Deref, DerefMut},
};

use super::Serial;
use crate::base::memory::PushSparingly;

/// What has just happened to a world's checkpoints.
#[derive(Clone, Copy)]
pub(crate) enum HistoryEvent {
    Checkpoint(Serial),
    /// All that was done since this checkpoint is undone for good. If any checkpoints lie ahead, this
    /// is the one that the world stood at, and they stay.
    Rewound(Serial),
    /// The storage has gone to this checkpoint, earlier or later, and none has ended. It always follows
    /// `Rewound`, of the checkpoint that was left.
    Sought(Serial),
    /// The checkpoints that lay ahead have ended.
    EndedAhead,
    /// This is now the oldest checkpoint, if any is left.
    Forgot(Option<Serial>),
}

impl HistoryEvent {
    /// Whether no checkpoint lies ahead after it.
    #[inline]
    pub fn ends_ahead(self) -> bool {
        matches!(
            self,
            Self::Checkpoint(_) | Self::EndedAhead | Self::Forgot(None)
        )
    }

    /// Whether it puts the world at a checkpoint.
    #[inline]
    pub fn restores(self) -> bool {
        matches!(self, Self::Rewound(_) | Self::Sought(_))
    }
}

/// Shrinks a queue that forgetting has left more than half empty. It keeps room for two periods of
/// `per_period` entries, so that a steady window does not allocate.
pub(crate) fn give_back_room<T>(queue: &mut VecDeque<T>, per_period: usize) {
    /// A queue of this many entries is not worth shrinking.
    const SMALL: usize = 32;
    let needed = (queue.len() + 2 * per_period).max(SMALL);
    if queue.capacity() / 2 > needed {
        queue.shrink_to(needed + needed / 2);
    }
}

/// Dereferences to the present value. Its owner passes every [`HistoryEvent`] on to `follow`.
#[derive(Default)]
pub(crate) struct Rewindable<T> {
    present: T,
    /// What a rewind restores if its checkpoint is older than this cell.
    initial: T,
    /// It has an entry only for the checkpoints at which the value had changed.
    saved: VecDeque<(Serial, T)>,
    /// How many of those, at the back, are of checkpoints that lie ahead.
    ahead: usize,
}

impl<T: Copy + PartialEq> Rewindable<T> {
    pub fn new(initial: T) -> Self {
        Self {
            present: initial,
            initial,
            saved: VecDeque::new(),
            ahead: 0,
        }
    }

    /// Saves the value at a checkpoint, restores it at a rewind or a seek, and frees what is forgotten.
    pub fn follow(&mut self, event: HistoryEvent) {
        let saved = &mut self.saved;
        if self.ahead != 0 && event.ends_ahead() {
            saved.truncate(saved.len() - mem::take(&mut self.ahead));
        }
        match event {
            HistoryEvent::Checkpoint(serial) => {
                if saved.back().is_none_or(|(_, last)| *last != self.present) {
                    saved.push_sparingly((serial, self.present));
                }
            }
            HistoryEvent::Rewound(serial) | HistoryEvent::Sought(serial) => {
                let reached = saved.partition_point(|(at, _)| *at <= serial);
                if self.ahead == 0 && matches!(event, HistoryEvent::Rewound(_)) {
                    saved.truncate(reached);
                }
                self.ahead = saved.len() - reached;
                self.present = self.at_checkpoint();
            }
            HistoryEvent::EndedAhead => {}
            HistoryEvent::Forgot(Some(oldest)) => {
                while saved.len() > self.ahead + 1 && saved[1].0 <= oldest {
                    saved.pop_front();
                }
                give_back_room(saved, 1);
            }
            HistoryEvent::Forgot(None) => *saved = VecDeque::new(),
        }
    }

    /// Like `follow`, for a value that lives elsewhere. Returns what it must be from now on.
    pub fn follow_from(&mut self, present: T, event: HistoryEvent) -> T {
        self.present = present;
        self.follow(event);
        self.present
    }

    /// The value at the checkpoint that the world last made or went to.
    pub fn at_checkpoint(&self) -> T {
        (self.saved_count().checked_sub(1)).map_or(self.initial, |last| self.saved[last].1)
    }

    /// The oldest saved value that passes `test`, which all later ones must pass too. Here and below,
    /// those that lie ahead are left out.
    pub fn first_that(&self, test: impl Fn(&T) -> bool) -> Option<&T> {
        self.nth(self.saved.partition_point(|(_, value)| !test(value)))
    }

    /// The value at the oldest checkpoint that saved it.
    pub fn oldest(&self) -> Option<&T> {
        self.nth(0)
    }

    fn nth(&self, index: usize) -> Option<&T> {
        (index < self.saved_count()).then(|| &self.saved[index].1)
    }

    pub fn newest_first_mut(&mut self) -> impl Iterator<Item = &mut T> {
        let saved = self.saved.range_mut(..self.saved_count());
        saved.rev().map(|(_, value)| value)
    }

    /// How many values are saved: none if the world's checkpoint is older than this cell.
    #[inline]
    pub fn saved_count(&self) -> usize {
        self.saved.len() - self.ahead
    }

    /// Whether any kept checkpoint has saved it, ahead or not.
    #[inline]
    pub fn is_saved(&self) -> bool {
        !self.saved.is_empty()
    }

    pub fn history_bytes(&self) -> usize {
        self.saved.len() * size_of::<(Serial, T)>()
    }

    pub fn shrink_to_fit(&mut self) {
        self.saved.shrink_to_fit();
    }
}

impl<T> Deref for Rewindable<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.present
    }
}

impl<T> DerefMut for Rewindable<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.present
    }
}
