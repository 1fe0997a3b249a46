//! A small value that is saved at each checkpoint, and restored by a rewind.

use std::{
    collections::VecDeque,
    ops::{Deref, DerefMut},
};

use super::Serial;
use crate::base::memory::PushSparingly;

/// What has just happened to a world's checkpoints.
#[derive(Clone, Copy)]
pub(crate) enum HistoryEvent {
    Checkpoint(Serial),
    /// The storage is back at this checkpoint.
    Rewound(Serial),
    /// This is now the oldest checkpoint, if any is left.
    Forgot(Option<Serial>),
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
}

impl<T: Copy + PartialEq> Rewindable<T> {
    pub fn new(initial: T) -> Self {
        Self {
            present: initial,
            initial,
            saved: VecDeque::new(),
        }
    }

    /// Saves the value at a checkpoint, restores it at a rewind, and frees what is forgotten.
    pub fn follow(&mut self, event: HistoryEvent) {
        let saved = &mut self.saved;
        match event {
            HistoryEvent::Checkpoint(serial) => {
                if saved.back().is_none_or(|(_, last)| *last != self.present) {
                    saved.push_sparingly((serial, self.present));
                }
            }
            HistoryEvent::Rewound(serial) => {
                saved.truncate(saved.partition_point(|(at, _)| *at <= serial));
                self.present = saved.back().map_or(self.initial, |(_, value)| *value);
            }
            HistoryEvent::Forgot(Some(oldest)) => {
                while saved.get(1).is_some_and(|(at, _)| *at <= oldest) {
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

    /// The oldest saved value that passes `test`, which all later ones must pass too.
    pub fn first_that(&self, test: impl Fn(&T) -> bool) -> Option<&T> {
        let index = self.saved.partition_point(|(_, value)| !test(value));
        self.saved.get(index).map(|(_, value)| value)
    }

    /// The value at the oldest checkpoint that saved it.
    pub fn oldest(&self) -> Option<&T> {
        self.saved.front().map(|(_, value)| value)
    }

    pub fn newest_first_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.saved.iter_mut().rev().map(|(_, value)| value)
    }

    /// How many values are saved: none if every kept checkpoint is older than this cell.
    pub fn saved_count(&self) -> usize {
        self.saved.len()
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
