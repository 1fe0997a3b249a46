//! Each refusal names the event, loses nothing, and leaves the timeline usable.

use std::panic::resume_unwind;

use pagemark::prelude::*;
use pagemark::timeline::{Accessor, Event, EventId, TimelineError, TimelineErrorKind::*};
use pagemark_tests::{heap, panic_message};

use crate::bank::*;

#[track_caller]
fn assert_names(error: &TimelineError, event: &str, time: u64) {
    let text = error.to_string();
    assert!(text.contains(&format!("{event}` at time {time}")), "{text}");
}

#[test]
fn a_key_is_in_use_until_its_event_is_removed() {
    let (mut timeline, [a]) = bank();
    let id = timeline.insert(5, 7, Deposit(a, 1)).unwrap();
    timeline.run_until(10).unwrap();
    let error = timeline.insert(5, 7, Deposit(a, 2)).unwrap_err();
    assert!(matches!(error.kind, KeyInUse { key: 7, .. }));
    assert_names(&error, "Deposit", 5);
    timeline.remove(id).unwrap();
    timeline.insert(5, 7, Deposit(a, 2)).unwrap();
    timeline.run_until(10).unwrap();
    assert_eq!(balance(&timeline, a), 3);
    assert!(timeline.insert(5, 7, Deposit(a, 2)).is_err());
}

#[test]
fn times_out_of_reach_are_refused() {
    let (mut timeline, [a]) = bank();
    timeline.run_until(10).unwrap();
    let id = timeline.insert(3, 0, Deposit(a, 1)).unwrap();
    timeline.forget_before(8).unwrap();
    let error = timeline.insert(7, 0, Deposit(a, 5)).unwrap_err();
    assert!(matches!(error.kind, Forgotten { horizon: 8, .. }));
    assert_names(&error, "Deposit", 7);
    assert_names(&timeline.remove(id).unwrap_err(), "Deposit", 3);
    assert_eq!(timeline.past(7).unwrap_err().kind, error.kind);
    assert_eq!(timeline.forget_before(7).unwrap_err().kind, error.kind);
    assert_eq!(timeline.past(11).unwrap_err().kind, NotReached);
    assert!(matches!(
        timeline.run_until(9).unwrap_err().kind,
        Backwards { reached: 10, .. }
    ));
    assert_eq!(timeline.run_until(10), Ok(1));
    assert_eq!(balance(&timeline, a), 2);
}

#[test]
fn only_live_inserted_events_can_be_removed() {
    let ((mut timeline, [a]), (mut other, [b])) = (bank(), bank());
    let foreign = other.insert(1, 0, Deposit(b, 1)).unwrap();
    timeline.insert(1, 0, Open(a)).unwrap();
    let removed = timeline.insert(2, 0, Deposit(a, 1)).unwrap();
    timeline.remove(removed).unwrap();
    for _ in 0..2 {
        for id in [foreign, removed, EventId::PLACEHOLDER] {
            assert_eq!(timeline.remove(id).unwrap_err().kind, StaleId);
        }
        timeline.run_until(10).unwrap();
    }
    let scheduled = timeline.world().get::<Opened>(a).unwrap().1;
    assert_eq!(timeline.remove(scheduled).unwrap_err().kind, NotInserted);
}

#[test]
fn a_chain_may_have_65_535_events() {
    struct Chain(Entity, u32);

    impl Event for Chain {
        fn run(&self, at: &mut impl Accessor) {
            Deposit(self.0, 1).run(at);
            if self.1 > 1 {
                at.schedule(at.now(), Chain(self.0, self.1 - 1));
            }
        }
    }

    let (mut timeline, [a]) = bank();
    let id = timeline.insert(5, 0, Chain(a, 65_536)).unwrap();
    let error = timeline.run_until(10).unwrap_err();
    assert_eq!(error.kind, ChainTooLong);
    assert_names(&error, "Chain", 5);
    assert_eq!((timeline.now(), balance(&timeline, a)), (Some(4), 1));
    timeline.remove(id).unwrap();
    timeline.insert(5, 0, Chain(a, 65_535)).unwrap();
    assert_eq!(timeline.run_until(10), Ok(65_535));
}

#[test]
fn a_panic_leaves_the_last_complete_instant() {
    struct Fragile(Entity);

    impl Event for Fragile {
        fn run(&self, at: &mut impl Accessor) {
            at.spawn(Balance(0));
            Deposit(self.0, 1_000).run(at);
            panic!("fragile");
        }
    }

    for late in [false, true] {
        let (mut timeline, [a, b]) = bank();
        for (time, account) in [(4, a), (5, b), (6, a), (7, b)] {
            timeline.insert(time, 0, Deposit(account, time)).unwrap();
        }
        timeline.run_until(if late { 10 } else { 0 }).unwrap();
        let id = timeline.insert(5, 1, Fragile(a)).unwrap();
        timeline.forget_before(9).unwrap();
        assert_eq!(panic_message(|| timeline.run_until(10)), "fragile");
        let world = timeline.world();
        let mut sums: Vec<_> = world.query::<&Balance>().iter(world).map(|b| b.0).collect();
        sums.sort_unstable();
        assert_eq!((timeline.now(), sums), (Some(4), vec![1, 5]));
        timeline.remove(id).unwrap();
        assert_eq!(timeline.run_until(10), Ok(3));
        assert_eq!([a, b].map(|e| balance(&timeline, e)), [11, 13]);
    }
}

#[test]
fn a_bundle_with_a_type_twice_is_refused() {
    struct Twice(Entity);

    impl Event for Twice {
        fn run(&self, at: &mut impl Accessor) {
            at.insert(self.0, (Balance(5), Balance(6)));
        }
    }

    let (mut timeline, [a]) = bank();
    timeline.insert(1, 0, Twice(a)).unwrap();
    assert!(panic_message(|| _ = timeline.run_until(1)).contains("Balance` twice"));
    assert_eq!(balance(&timeline, a), 1);
}

#[test]
fn a_large_event_is_freed_though_its_drop_panics() {
    const BYTES: usize = 50_000;

    struct Large(#[expect(dead_code, reason = "only its size counts")] [u8; BYTES]);

    impl Event for Large {
        fn run(&self, _: &mut impl Accessor) {}
    }

    impl Drop for Large {
        fn drop(&mut self) {
            // `panic!` would also allocate for its message and backtrace.
            resume_unwind(Box::new("dropped"));
        }
    }

    let before = heap::held();
    let (mut timeline, [_]) = bank();
    timeline.insert(1, 0, Large([0; BYTES])).unwrap();
    assert_eq!(panic_message(|| timeline), "dropped");
    let leaked = heap::held() - before;
    assert!(leaked < BYTES as isize, "{leaked} bytes");
}
