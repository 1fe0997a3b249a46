//! What a small value was at each kept checkpoint.

use std::collections::VecDeque;

use super::Serial;

/// What has just happened to a world's checkpoints.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    Checkpoint(Serial),
    /// The storage is back at this checkpoint.
    Rewound(Serial),
    /// This is now the oldest checkpoint, if any is left.
    Forgot(Option<Serial>),
}

/// It has an entry only for the checkpoints at which the value had changed.
pub(crate) struct Saved<T>(VecDeque<(Serial, T)>);

impl<T> Default for Saved<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: PartialEq> Saved<T> {
    /// Keeps up with `moment`. After a rewind, `newest` is the value to go back to.
    pub fn follow(&mut self, moment: Moment, present: impl FnOnce() -> T) {
        let Self(entries) = self;
        match moment {
            Moment::Checkpoint(serial) => {
                let present = present();
                if entries.back().is_none_or(|(_, last)| *last != present) {
                    entries.push_back((serial, present));
                }
            }
            Moment::Rewound(serial) => {
                entries.truncate(entries.partition_point(|(at, _)| *at <= serial))
            }
            Moment::Forgot(Some(oldest)) => {
                while entries.get(1).is_some_and(|(at, _)| *at <= oldest) {
                    entries.pop_front();
                }
            }
            Moment::Forgot(None) => *entries = VecDeque::new(),
        }
    }

    /// The value at the newest checkpoint. `None` if it did not exist yet.
    pub fn newest(&self) -> Option<&T> {
        self.0.back().map(|(_, value)| value)
    }

    /// The value at the oldest checkpoint that knew it.
    pub fn oldest(&self) -> Option<&T> {
        self.0.front().map(|(_, value)| value)
    }
}
