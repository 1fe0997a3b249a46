//! What a repair re-runs, which ids it keeps, and what forgetting frees.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use pagemark::prelude::*;
use pagemark::timeline::{Accessor, Event, Timeline, TimelineErrorKind};

use crate::bank::*;

#[test]
fn a_late_write_reruns_only_its_dependants() {
    let (mut timeline, [a, b, c, d]) = bank();
    timeline.insert(10, 0, Match(a, d)).unwrap();
    timeline.insert(30, 0, Match(a, b)).unwrap();
    timeline.insert(40, 0, Match(c, d)).unwrap();
    timeline.insert(50, 0, Match(b, c)).unwrap();
    assert_eq!(timeline.run_until(100), Ok(4));
    timeline.clear_trackers();

    let late = timeline.insert(20, 0, Deposit(a, 5)).unwrap();
    assert_eq!(timeline.run_until(100), Ok(3));
    assert_eq!([a, b, c, d].map(|e| balance(&timeline, e)), [6, 7, 8, 3]);
    let world = timeline.world();
    let mut changed = world.query_filtered::<Entity, Changed<Balance>>();
    assert_eq!(changed.iter(world).collect::<Vec<_>>(), [a, b, c]);

    timeline.remove(late).unwrap();
    assert_eq!(balance(&timeline, a), 6);
    assert_eq!(timeline.run_until(100), Ok(2));
    assert_eq!([a, b, c, d].map(|e| balance(&timeline, e)), [1, 2, 3, 3]);
}

#[test]
fn late_reads_and_unwritten_muts_rerun_nothing_else() {
    let (mut timeline, [a, b]) = bank();
    timeline.insert(30, 0, Deposit(a, 5)).unwrap();
    timeline.run_until(100).unwrap();
    timeline.insert(10, 0, Match(a, b)).unwrap();
    timeline.insert(20, 0, Deposit(a, 0)).unwrap();
    assert_eq!(timeline.run_until(100), Ok(2));
    assert_eq!([a, b].map(|e| balance(&timeline, e)), [6, 2]);
}

#[test]
fn a_read_of_an_id_that_is_spawned_later_is_rerun() {
    let (mut timeline, [a, b]) = bank();
    let next = Entity::from_bits(b.to_bits() + (1 << 32));
    timeline.insert(30, 0, Match(next, b)).unwrap();
    timeline
        .insert(30, 1, Deposit(Entity::PLACEHOLDER, 1))
        .unwrap();
    timeline.run_until(100).unwrap();
    assert_eq!(balance(&timeline, b), 101);
    timeline.insert(10, 0, Open(a)).unwrap();
    assert_eq!(timeline.run_until(100), Ok(3));
    assert_eq!(balance(&timeline, b), 12);
}

#[test]
fn ids_outlast_a_rerun_that_does_not_use_them() {
    let (mut timeline, [a]) = bank();
    timeline.insert(50, 0, Open(a)).unwrap();
    timeline.run_until(100).unwrap();
    let opened = *timeline.world().get::<Opened>(a).unwrap();

    timeline.insert(10, 0, Deposit(a, 1)).unwrap();
    timeline.run_until(100).unwrap();
    assert!(timeline.world().get_entity(opened.0).is_err());

    timeline.insert(20, 0, Deposit(a, 1)).unwrap();
    timeline.forget_before(40).unwrap();
    timeline.run_until(100).unwrap();
    assert_eq!(timeline.world().get(a), Some(&opened));
    assert_eq!(balance(&timeline, opened.0), 13);
}

#[test]
fn a_cancel_acts_only_before_its_event_and_while_it_stands() {
    let (mut timeline, [a]) = bank();
    let deposit = timeline.insert(50, 0, Deposit(a, 5)).unwrap();
    timeline.insert(60, 0, Cancel(deposit)).unwrap();
    timeline.run_until(100).unwrap();
    assert_eq!(balance(&timeline, a), 6);

    let cancels = [10, 20].map(|time| timeline.insert(time, 0, Cancel(deposit)).unwrap());
    for cancel in cancels {
        timeline.run_until(100).unwrap();
        assert_eq!(balance(&timeline, a), 1);
        timeline.remove(cancel).unwrap();
    }
    assert_eq!(timeline.run_until(100), Ok(1));
    assert_eq!(balance(&timeline, a), 6);
}

#[test]
fn repairs_reach_across_pages_while_forgetting_trails() {
    let (mut timeline, [a, b]) = bank();
    for time in 0..12_000 {
        timeline.insert(time, 0, Deposit(a, 1)).unwrap();
        if time % 1_000 == 999 && time > 2_000 {
            timeline.run_until(time).unwrap();
            timeline.forget_before(time - 1_500).unwrap();
            let then = timeline.past(time - 1_500).unwrap();
            let sum = then.get::<Balance>(a).unwrap().0;
            timeline.insert(time - 1_500, 1, Deposit(a, 2)).unwrap();
            timeline.insert(time - 1_500, 2, Match(a, b)).unwrap();
            let before = balance(&timeline, b);
            assert_eq!(timeline.run_until(time), Ok(1_502));
            assert_eq!(balance(&timeline, b), before + sum + 2);
        }
    }
    assert_eq!(balance(&timeline, a), 1 + 12_000 + 2 * 10);
}

#[test]
fn forgetting_drops_dead_events_beside_a_far_one() {
    struct Holds(#[expect(dead_code, reason = "only counted")] Arc<()>);

    impl Event for Holds {
        fn run(&self, _: &mut impl Accessor) {}
    }

    let ((mut timeline, []), token) = (bank(), Arc::new(()));
    let mut hold = |time, key| timeline.insert(time, key, Holds(token.clone())).unwrap();
    let [cancelled, _, _, _] = [hold(u64::MAX, 0), hold(u64::MAX, 1), hold(1, 0), hold(2, 0)];
    timeline.insert(3, 0, Cancel(cancelled)).unwrap();
    timeline.run_until(10).unwrap();
    timeline.forget_before(11).unwrap();
    assert_eq!(Arc::strong_count(&token), 2);
    assert_eq!(timeline.run_until(u64::MAX), Ok(1));
}

#[test]
fn every_reclaim_value_is_handed_over_once() {
    static RELEASED: AtomicUsize = AtomicUsize::new(0);

    #[derive(Component)]
    #[component(reclaim = release)]
    struct Handle;

    fn release(handles: Vec<Handle>) {
        RELEASED.fetch_add(handles.len(), Relaxed);
    }

    struct Churn(Entity);

    impl Event for Churn {
        fn run(&self, at: &mut impl Accessor) {
            Deposit(self.0, 1).run(at);
            at.insert(self.0, (Handle, Balance(0)));
            let visitor = at.spawn(Handle);
            at.despawn(visitor);
        }
    }

    let (mut timeline, [a]) = bank();
    for time in [30, 20, 10] {
        timeline.insert(time, 0, Churn(a)).unwrap();
        timeline.run_until(100).unwrap();
    }
    drop(timeline);
    assert_eq!(RELEASED.load(Relaxed), 2 * (1 + 2 + 3));
}

#[test]
fn the_checking_mode_names_the_first_event_that_differs() {
    struct Dice(Entity, AtomicU64);

    impl Event for Dice {
        fn run(&self, at: &mut impl Accessor) {
            Deposit(self.0, self.1.fetch_add(1, Relaxed)).run(at);
        }
    }

    let (timeline, [a, b]) = bank();
    let mut timeline: Timeline = timeline.checking::<Balance>();
    timeline.insert(20, 0, Dice(a, 1.into())).unwrap();
    timeline.insert(30, 0, Match(a, b)).unwrap();
    timeline.run_until(100).unwrap();
    timeline.insert(10, 0, Deposit(b, 1)).unwrap();
    let error = timeline.run_until(100).unwrap_err();
    assert!(matches!(error.kind, TimelineErrorKind::Diverged { .. }));
    assert!(error.time == 20 && error.event.unwrap().ends_with("Dice"));
    assert!(error.to_string().contains("Balance(2)"), "{error}");
}

#[test]
fn removing_all_events_of_one_time_skips_no_later_one() {
    let (mut timeline, [a]) = bank();
    timeline.insert(1, 0, Deposit(a, 1)).unwrap();
    timeline.insert(50, 0, Deposit(a, 10)).unwrap();
    for key in 0..5 {
        let id = timeline.insert(20, key, Deposit(a, 100)).unwrap();
        timeline.remove(id).unwrap();
    }
    timeline.run_until(5).unwrap();
    timeline.forget_before(5).unwrap();
    assert_eq!(timeline.run_until(100), Ok(1));
    assert_eq!(balance(&timeline, a), 12);
}
