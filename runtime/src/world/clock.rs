//! The world's clock, its frames, and what "changed" is measured from.

use super::{World, WorldId};
use crate::{
    base::tick::{Clock, NEVER, Stamp, Tick, Window},
    storage::Storage,
};

impl World {
    #[inline]
    pub(crate) fn clock(&self) -> &Clock {
        &self.clock
    }

    pub(crate) fn storage_and_clock(&mut self) -> (&mut Storage, &Clock) {
        (&mut self.storage, &self.clock)
    }

    #[inline]
    pub(crate) fn window(&self) -> Window {
        Window {
            now: self.clock.now(),
            ..self.window_for_reading()
        }
    }

    /// Like `window`, but without `now`, which only writes need.
    #[inline]
    pub(crate) fn window_for_reading(&self) -> Window {
        Window {
            since: self.since_stamp,
            now: NEVER,
            simulated: self.simulating,
        }
    }

    #[inline]
    pub(crate) fn window_for_writing(&mut self) -> Window {
        Window {
            now: self.clock.now_for_writing(),
            ..self.window_for_reading()
        }
    }

    #[inline]
    pub(crate) fn is_simulating(&self) -> bool {
        self.simulating
    }

    #[inline]
    pub(crate) fn set_simulating(&mut self, simulating: bool) {
        self.simulating = simulating;
    }

    #[inline]
    pub(crate) fn advance(&mut self, ticks: Tick) {
        self.clock.advance(ticks, &mut self.storage);
        self.since_stamp = self.clock.stamp_of(self.since);
    }

    /// Moves the clock past `count` ticks that each have a stamp, and returns the first.
    pub(crate) fn take_ticks(&mut self, count: usize) -> Tick {
        loop {
            let first = self.tick();
            let stamp = self.stamp_of(first);
            self.advance(count as Tick);
            // A rebase keeps no stamps for the ticks that it jumps over, but leaves room to try again.
            if Tick::from(self.stamp_of(self.tick())) == Tick::from(stamp) + count as Tick {
                return first;
            }
        }
    }

    /// The tick that writes are dated to.
    #[inline]
    pub(crate) fn tick(&self) -> Tick {
        self.clock.tick()
    }

    /// Valid until the next `advance`.
    #[inline]
    pub(crate) fn stamp_of(&self, tick: Tick) -> Stamp {
        self.clock.stamp_of(tick)
    }

    /// Measures change from `since`, which is in the past, while `work` runs. A `clear_trackers`
    /// inside it still ends the world's own frame.
    pub(crate) fn with_since<T>(&mut self, since: Tick, work: impl FnOnce(&mut Self) -> T) -> T {
        struct Restore<'w> {
            world: &'w mut World,
            id: WorldId,
            outer: Tick,
            cleared: Tick,
        }

        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                // `work` may have put another world here.
                if self.world.id == self.id {
                    let ended_frame = self.world.cleared != self.cleared;
                    self.world.set_since(if ended_frame {
                        self.world.cleared
                    } else {
                        self.outer
                    });
                }
            }
        }

        let restore = Restore {
            id: self.id,
            outer: self.since,
            cleared: self.cleared,
            world: self,
        };
        restore.world.set_since(since);
        work(restore.world)
    }

    #[inline]
    fn set_since(&mut self, since: Tick) {
        (self.since, self.since_stamp) = (since, self.clock.stamp_of(since));
    }

    /// Ends a frame: what has been added or written so far no longer counts as changed for a
    /// [`QueryState`](crate::QueryState), or for a [`Mut`](crate::Mut) from the world. It visits no entity.
    #[inline]
    pub fn clear_trackers(&mut self) {
        self.cleared = self.clock.tick();
        self.since = self.cleared;
        *self.frame_start = self.cleared;
        self.advance(1);
        self.storage.end_frame();
        self.end_frame_of_extensions();
    }
}
