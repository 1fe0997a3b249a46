//! What a timeline holds while forgetting trails, and some events wait far ahead.

use pagemark::prelude::*;
use pagemark::timeline::{Accessor, Event, Timeline};
use pagemark_benches::harness::{CountingAllocator, Limit, Report};

use super::market::Wealth;

const CLOCKS: u64 = 1_000;
const WINDOW: u64 = 10;

/// In each instant, one of the clocks also schedules an event that never comes.
struct Tick(Entity, u64);

impl Event for Tick {
    fn run(&self, at: &mut impl Accessor) {
        at.get_mut::<Wealth>(self.0).expect("it has one").0 += 1;
        at.schedule(at.now() + 1, Tick(self.0, self.1));
        if at.now() % CLOCKS == self.1 {
            at.schedule(u64::MAX - at.now(), Tick(self.0, self.1));
        }
    }
}

/// `heap` must be the global allocator.
pub fn report(report: &mut Report, heap: &CountingAllocator) {
    // A slot and a queue entry, with room for arrays that double. A pinned page would be 20,000.
    let name = "memory: bytes gained for each far event, over 10M events";
    report.figure(name, Limit::AtMost(200.0), || {
        let [short, long] = [1_000, 11_000].map(|end| heap.bytes_held_by(|| play(end)) as f64);
        (long - short) / 10_000.0
    });
}

fn play(end: u64) -> Timeline {
    let mut world = World::new();
    let clocks: Vec<_> = world.spawn_batch((0..CLOCKS).map(Wealth)).collect();
    let mut timeline = Timeline::new(world);
    for (&clock, key) in clocks.iter().zip(0..) {
        (timeline.insert(0, key, Tick(clock, key))).expect("the keys differ");
    }
    for now in WINDOW..end {
        // A late event too, since what repairs recover must not pile up either.
        let late = super::market::Gift(1 + (now % 5) as u32);
        (timeline.insert(now - 2, CLOCKS, late)).expect("it is not forgotten");
        timeline.run_until(now).expect("no event fails");
        timeline.forget_before(now - WINDOW).expect("it ascends");
    }
    timeline
}
