//! What a small value was at each kept checkpoint.

use std::collections::VecDeque;

use super::Serial;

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

/// It has an entry only for the checkpoints at which the value had changed.
pub(crate) struct Saved<T>(VecDeque<(Serial, T)>);

impl<T> Default for Saved<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: PartialEq> Saved<T> {
    /// Keeps up with `history_event`. After a rewind, `newest` is the value to go back to.
    pub fn follow(&mut self, history_event: HistoryEvent, present: impl FnOnce() -> T) {
        let Self(entries) = self;
        match history_event {
            HistoryEvent::Checkpoint(serial) => {
                let present = present();
                if entries.back().is_none_or(|(_, last)| *last != present) {
                    entries.push_back((serial, present));
                }
            }
            HistoryEvent::Rewound(serial) => {
                entries.truncate(entries.partition_point(|(at, _)| *at <= serial))
            }
            HistoryEvent::Forgot(Some(oldest)) => {
                while entries.get(1).is_some_and(|(at, _)| *at <= oldest) {
                    entries.pop_front();
                }
                give_back_room(entries, 1);
            }
            HistoryEvent::Forgot(None) => *entries = VecDeque::new(),
        }
    }

    /// The value at the newest checkpoint. `None` if it did not exist yet.
    pub fn newest(&self) -> Option<&T> {
        self.0.back().map(|(_, value)| value)
    }

    /// The oldest value that passes `test`, which all later ones must pass too.
    pub fn first_that(&self, test: impl Fn(&T) -> bool) -> Option<&T> {
        let place = self.0.partition_point(|(_, value)| !test(value));
        self.0.get(place).map(|(_, value)| value)
    }

    pub fn newest_first_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().rev().map(|(_, value)| value)
    }

    /// How many values it has.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn bytes(&self) -> usize {
        self.0.len() * size_of::<(Serial, T)>()
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    /// The value at the oldest checkpoint that knew it.
    pub fn oldest(&self) -> Option<&T> {
        self.0.front().map(|(_, value)| value)
    }
}
