//! The pace of the server and of the bots.

use std::thread;
use std::time::{Duration, Instant, SystemTime};

const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// The time that connect tokens go by.
pub fn unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub struct Clock {
    last_tick: Instant,
    next_tick: Instant,
}

impl Clock {
    pub fn start() -> Self {
        let now = Instant::now();
        Self {
            last_tick: now,
            next_tick: now,
        }
    }

    /// Sleeps until the next tick, and returns the time since the last. Missed ticks are skipped.
    pub fn wait(&mut self) -> Duration {
        thread::sleep(self.next_tick.saturating_duration_since(Instant::now()));
        let now = Instant::now();
        self.next_tick = now.max(self.next_tick + TICK);
        now - std::mem::replace(&mut self.last_tick, now)
    }
}
