//! Events, and the values that they carry and touch. Trying again gives the run without a panic.

use crate::{
    fuse::{self, burn},
    probe::*,
    stage::{Numbers, scan},
};
use pagemark::{
    prelude::*,
    timeline::{Accessor, Event, EventId, Timeline},
};

for_each_layout!(running repairing forgetting dropping);

/// Has the layout of its probe, so a zero-sized one finds its entity by its bits.
struct Act<L: Layout>(Probe<L>);

#[derive(Component, Clone)]
#[component(history)]
struct Ledger {
    times: Vec<u64>,
    child: Option<Entity>,
}

/// The first id that a world hands out.
fn root() -> Entity {
    World::new().spawn_empty().id()
}

impl<L: Layout> Event for Act<L> {
    fn run(&self, at: &mut impl Accessor) {
        let (now, root) = (at.now(), root());
        let number = self.0.get() + now as u32;
        let child = at.spawn(whole::<L>(number));
        burn();
        let mut ledger = at.get_mut::<Ledger>(root).unwrap();
        ledger.times.push(now);
        if let Some(older) = ledger.child.replace(child) {
            at.despawn(older);
        }
        *at.get_mut::<Kept<L>>(root).unwrap().fields()._0() = Probe::new(number);
        match now % 20 {
            0 => _ = at.remove::<(Plain<L>, Sparse<L>)>(root),
            _ => _ = at.insert(root, (Plain::<L>::new(number), Sparse::<L>::new(number))),
        }
        if now == 10 {
            at.schedule(20, Act::<L>(Probe::new(2)));
            let cancelled = at.schedule(25, Act::<L>(Probe::new(3)));
            at.cancel(cancelled);
        }
        burn();
    }
}

fn timeline<L: Layout>() -> (Timeline, EventId) {
    let mut world = World::new();
    let ledger = Ledger {
        times: Vec::new(),
        child: None,
    };
    assert_eq!(world.spawn((ledger, whole::<L>(0))).id(), root());
    let mut timeline = Timeline::new(world);
    let first = timeline.insert(10, 0, Act::<L>(Probe::new(1))).unwrap();
    (timeline, first)
}

/// Brings `timeline` up to date. The ids of spawned entities may differ, so they are left out.
fn result<L: Layout>(timeline: &mut Timeline) -> (Vec<u64>, [Vec<u32>; 4]) {
    timeline.run_until(100).unwrap();
    let world = timeline.world();
    let scans = [
        scan::<Plain<L>>,
        scan::<Kept<L>>,
        scan::<Sparse<L>>,
        scan::<Released<L>>,
    ];
    let numbers = |scan: fn(&World) -> Numbers| scan(world).into_values().collect();
    (
        world.get::<Ledger>(root()).unwrap().times.clone(),
        scans.map(numbers),
    )
}

/// `stage` leaves work for `action`, which can be called again.
#[track_caller]
fn at_every_call<L: Layout>(stage: impl Fn() -> Timeline, action: impl Fn(&mut Timeline)) {
    let stage = || {
        let timeline = stage();
        timeline.world().wait_reclaimed();
        timeline
    };
    let action = |timeline: &mut Timeline| {
        action(timeline);
        timeline.world().wait_reclaimed();
    };
    let expected = result::<L>(&mut stage());
    fuse::at_every_call(stage, action, |mut timeline, _| {
        action(&mut timeline);
        assert_eq!(result::<L>(&mut timeline), expected);
        timeline.insert(200, 0, Act::<L>(Probe::new(4))).unwrap();
        assert_eq!(timeline.run_until(200), Ok(1));
    });
}

fn run(timeline: &mut Timeline) {
    timeline.run_until(100).unwrap();
}

fn running<L: Layout>() {
    at_every_call::<L>(|| timeline::<L>().0, run);
}

fn late<L: Layout>(remove: bool) -> Timeline {
    let (mut timeline, first) = timeline::<L>();
    run(&mut timeline);
    timeline.insert(5, 0, Act::<L>(Probe::new(5))).unwrap();
    if remove {
        timeline.remove(first).unwrap();
    }
    timeline
}

fn repairing<L: Layout>() {
    at_every_call::<L>(|| late::<L>(false), run);
    at_every_call::<L>(|| late::<L>(true), run);
}

fn forgetting<L: Layout>() {
    let stage = || {
        let mut timeline = late::<L>(false);
        run(&mut timeline);
        timeline
    };
    at_every_call::<L>(stage, |timeline| {
        timeline.forget_before(101).unwrap();
        run(timeline);
    });
}

fn dropping<L: Layout>() {
    let stage = || Some(late::<L>(false));
    fuse::at_every_call(stage, |timeline| drop(timeline.take()), |_, _| {});
    fuse::at_every_call(
        stage,
        |it| drop(it.take().map(Timeline::into_world)),
        |_, _| {},
    );
}
