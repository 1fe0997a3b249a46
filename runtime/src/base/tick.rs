//! Time: a 64-bit clock for readers, and its 32-bit image for rows.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A moment in a world's life. It never wraps. 0 is before everything.
pub(crate) type Tick = u64;

/// A tick as rows store it. Stamps order as their ticks do, until the next [`Rebase`].
pub(crate) type Stamp = u32;

/// The stamp of tick 0. Every row is newer.
pub(crate) const NEVER: Stamp = 0;

/// AVX2 compares signed numbers only.
pub(crate) const LAST_STAMP: Stamp = i32::MAX as Stamp;

/// Leaving half of the stamps free keeps the cost of rebasing constant per tick.
const MOST_IN_USE: usize = 1 << 30;

/// A reader's view of time: rows stamped after `since` are changed, and writes are stamped `now`.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub(crate) since: Stamp,
    pub(crate) now: Stamp,
    /// Whether the reader lives in simulated time, where a rewind leaves no trace.
    pub(crate) simulated: bool,
}

/// Maps ticks to stamps exactly, without knowing who the readers are.
///
/// When stamps run out, those still in use are renumbered 1, 2, 3, ... and their ticks are kept
/// in `old`. However long a reader slept, a search there tells which stamps it has not seen.
pub(crate) struct Clock {
    /// Atomic only for `close`.
    now: AtomicU32,
    /// Stamp `s` up to `old.len()` stands for tick `old[s - 1]`.
    old: Vec<Tick>,
    /// A later stamp `s` stands for tick `s + offset`.
    offset: Tick,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            now: AtomicU32::new(NEVER + 1),
            old: Vec::new(),
            offset: 0,
        }
    }
}

/// Whatever stores stamps.
pub(crate) trait Stamped {
    /// Shows every stamp that must keep its exact tick. It takes `&mut`, as queries write stamps
    /// through shared borrows.
    fn stamps_in_use(&mut self, found: &mut dyn FnMut(&[Stamp]));
    fn renumber(&mut self, rebase: &Rebase);
}

impl Clock {
    #[inline]
    pub fn now(&self) -> Stamp {
        self.now.load(Relaxed)
    }

    /// `now` without an atomic load, which the compiler could neither hoist nor remove.
    #[inline]
    pub fn now_for_writing(&mut self) -> Stamp {
        *self.now.get_mut()
    }

    #[inline]
    pub fn tick(&self) -> Tick {
        Tick::from(self.now()) + self.offset
    }

    /// The stamp that exactly the rows written after `tick` are newer than.
    #[inline]
    pub fn stamp_of(&self, tick: Tick) -> Stamp {
        if tick >= self.offset + self.old.len() as Tick {
            (tick - self.offset) as Stamp
        } else {
            self.old_stamp_of(tick)
        }
    }

    #[inline(never)]
    fn old_stamp_of(&self, tick: Tick) -> Stamp {
        self.old.partition_point(|&old| old <= tick) as Stamp
    }

    /// Makes sure that the clock is past `stamp`, so that later writes are newer, and returns its
    /// tick. `None` for the last stamp, which only a rebase can get past.
    ///
    /// A step renumbers nothing, so the stamps that readers hold stay valid. A writer must take its
    /// `now` after the shared borrow that this was called through has ended.
    #[inline]
    pub fn close(&self, stamp: Stamp) -> Option<Tick> {
        if stamp >= LAST_STAMP {
            return None;
        }
        if stamp == self.now() {
            self.now.fetch_max(stamp + 1, Relaxed);
        }
        Some(self.tick_of(stamp))
    }

    /// Moves on by `ticks`. Stamps held outside `rows` may become invalid.
    #[inline]
    pub fn advance(&mut self, ticks: Tick, rows: &mut dyn Stamped) {
        let now = self.now.get_mut();
        if ticks <= Tick::from(LAST_STAMP - *now) {
            *now += ticks as Stamp;
        } else {
            self.rebase::<MOST_IN_USE>(ticks, rows);
        }
    }

    /// The limit is a parameter so that a test can reach it.
    #[cold]
    fn rebase<const MOST: usize>(&mut self, ticks: Tick, rows: &mut dyn Stamped) {
        let tick = self
            .tick()
            .checked_add(ticks)
            .filter(|&tick| tick <= Tick::MAX - Tick::from(LAST_STAMP))
            .expect("the world's 64-bit clock has run out");
        let rebase = Rebase::of(rows);
        let kept = rebase.in_use.len();
        assert!(
            kept <= MOST,
            "rows were last written at over 2^30 different ticks"
        );
        rows.renumber(&rebase);
        self.old = rebase
            .in_use
            .iter()
            .map(|&stamp| self.tick_of(stamp))
            .collect();
        *self.now.get_mut() = kept as Stamp + 1;
        self.offset = tick - Tick::from(self.now());
    }

    pub fn tick_of(&self, stamp: Stamp) -> Tick {
        let Some(index) = stamp.checked_sub(1) else {
            return 0;
        };
        let old = self.old.get(index as usize);
        old.copied().unwrap_or(Tick::from(stamp) + self.offset)
    }
}

/// A renumbering of stamps that keeps their order.
pub(crate) struct Rebase {
    in_use: Vec<Stamp>,
}

impl Rebase {
    fn of(rows: &mut dyn Stamped) -> Self {
        let mut in_use = Vec::new();
        rows.stamps_in_use(&mut |stamps| {
            in_use.extend(stamps.chunk_by(Stamp::eq).map(|run| run[0]))
        });
        in_use.retain(|&stamp| stamp != NEVER);
        in_use.sort_unstable();
        in_use.dedup();
        Self { in_use }
    }

    /// A stamp that no row has is rounded down, which keeps a summary at or above its rows.
    pub fn apply(&self, stamp: &mut Stamp) {
        *stamp = self.in_use.partition_point(|used| used <= stamp) as Stamp;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Stamped for Vec<Stamp> {
        fn stamps_in_use(&mut self, found: &mut dyn FnMut(&[Stamp])) {
            found(self);
        }

        fn renumber(&mut self, rebase: &Rebase) {
            self.iter_mut().for_each(|stamp| rebase.apply(stamp));
        }
    }

    #[test]
    fn stamps_answer_as_ticks_do_across_rebases() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut clock = Clock::default();
        let (mut stamps, mut ticks) = (vec![clock.now(); 20], vec![clock.tick(); 20]);
        let mut readers = [0; 20];
        for _ in 0..2_000 {
            let row = random.usize(..20);
            (stamps[row], ticks[row]) = (clock.now(), clock.tick());
            readers[random.usize(..20)] = clock.tick();
            let to_the_edge = Tick::from(LAST_STAMP - clock.now()).max(1);
            let step = random
                .choice([1, 1, 2, to_the_edge, 1 << 30, 1 << 40])
                .unwrap();
            let expected = clock.tick() + step;
            clock.advance(step, &mut stamps);

            assert_eq!(clock.tick(), expected);
            assert!(clock.now() <= LAST_STAMP);
            for reader in readers {
                assert!(clock.stamp_of(reader) < clock.now());
                for (stamp, tick) in stamps.iter().zip(&ticks) {
                    assert_eq!(*stamp > clock.stamp_of(reader), *tick > reader);
                }
            }
        }
    }

    #[test]
    fn too_many_different_ticks_panic_and_change_nothing() {
        let (mut clock, mut stamps) = (Clock::default(), Vec::new());
        for _ in 0..4 {
            stamps.extend([clock.now(), NEVER, clock.now()]);
            clock.advance(10, &mut stamps);
        }
        clock.rebase::<4>(1, &mut stamps);

        stamps.push(clock.now());
        let before = (clock.tick(), stamps.clone());
        let rebase = std::panic::AssertUnwindSafe(|| clock.rebase::<4>(1, &mut stamps));
        let panic = std::panic::catch_unwind(rebase).unwrap_err();
        assert!(panic.downcast_ref::<&str>().unwrap().contains("different"));
        assert_eq!((clock.tick(), stamps), before);
    }
}
