//! What a world holds in place for simulated time, since every frame or system needs it.

use std::sync::Weak;

use crate::{
    base::{sync::AtomicU64, tick::Tick},
    component::history::{HistoryEvent, Saved},
};

/// The last `clear_trackers` or `resume_simulation` that no rewind has undone. In simulated time,
/// code that is in no system, such as a command, measures change from it.
#[derive(Default)]
pub(crate) struct FrameStart {
    pub tick: Tick,
    saved: Saved<Tick>,
}

impl FrameStart {
    pub fn history_bytes(&self) -> usize {
        self.saved.bytes()
    }

    pub fn shrink_to_fit(&mut self) {
        self.saved.shrink_to_fit();
    }

    pub fn follow(&mut self, history_event: HistoryEvent) {
        self.saved.follow(history_event, || self.tick);
        if let HistoryEvent::Rewound(_) = history_event {
            self.tick = self.saved.newest().copied().unwrap_or_default();
        }
    }
}

/// The places of a system that began outside simulated time, which it may enter later.
#[derive(Default)]
pub(crate) struct OrdinaryCursors {
    pub places: Vec<Weak<AtomicU64>>,
    /// Each time has its own logs of removals, so such a reader cannot go from one to the other.
    pub reads_removals: bool,
}
