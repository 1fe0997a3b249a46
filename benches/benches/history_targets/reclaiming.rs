//! How soon the reclaimer releases values, and how much it saves the caller.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use pagemark::prelude::*;
use pagemark_benches::harness::{Case, Limit, Report, Target, Workload};

use super::window::MILLION;

type Despawn = fn(&mut World, Vec<Entity>);

pub fn report(report: &mut Report) {
    let one_by_one: Despawn = |world, all| all.into_iter().for_each(|e| _ = world.despawn(e));
    let together: Despawn = |world, all| _ = world.despawn_batch(all);
    for (name, despawn) in [("despawn", one_by_one), ("despawn_batch", together)] {
        let name = format!("reclaim: ms to release 2,048 after idling, {name}, worst of 10");
        report.figure(&name, Limit::AtMost(10.0), || {
            let delays = (0..10).map(|_| release_delay(despawn).as_secs_f64() * 1e3);
            delays.fold(0.0, f64::max)
        });
    }

    let case = Case::new("reclaim: despawn_batch 1M slow to drop")
        .contender("reclaim", || Box::new(DespawnAll::new(Reclaimed)))
        .contender("in place", || Box::new(DespawnAll::new(InPlace)))
        .target(Target::time_at_most(0.1, "reclaim", "in place"));
    report.time(&case);
}

/// Sends the time at which it is dropped.
struct Alarm(Sender<Instant>);

impl Drop for Alarm {
    fn drop(&mut self) {
        self.0.send(Instant::now()).expect("someone is listening");
    }
}

/// The last of them to be released sets off the alarm that they share.
#[derive(Component)]
#[component(reclaim)]
struct Object {
    _alarm: Arc<Alarm>,
}

/// From the first despawn to the last release, with no later call on the world to prompt it.
fn release_delay(despawn: Despawn) -> Duration {
    let (sender, released) = mpsc::channel();
    let alarms = std::iter::repeat_n(Arc::new(Alarm(sender)), 2_048);
    let mut world = World::new();
    let objects = world.spawn_batch(alarms.map(|_alarm| Object { _alarm }));
    let objects = objects.collect();
    thread::sleep(Duration::from_millis(100));

    let start = Instant::now();
    despawn(&mut world, objects);
    let end = released.recv_timeout(Duration::from_secs(10));
    end.expect("the objects were not all released") - start
}

/// The sum of what the destructors have computed.
static DROPPED: AtomicU64 = AtomicU64::new(0);

/// Takes some 1,500 cycles to drop, as a call into a foreign runtime might.
struct Slow(u64);

impl Drop for Slow {
    fn drop(&mut self) {
        let mix = |x: u64, _| (x ^ x >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        DROPPED.fetch_add((0..300).fold(self.0, mix), Relaxed);
    }
}

#[derive(Component)]
#[component(reclaim)]
struct Reclaimed(#[expect(dead_code, reason = "it is only dropped")] Slow);

#[derive(Component)]
struct InPlace(#[expect(dead_code, reason = "it is only dropped")] Slow);

struct DespawnAll<T> {
    world: World,
    entities: Vec<Entity>,
    wrap: fn(Slow) -> T,
}

impl<T> DespawnAll<T> {
    fn new(wrap: fn(Slow) -> T) -> Self {
        Self {
            world: World::new(),
            entities: Vec::new(),
            wrap,
        }
    }
}

impl<T: Component> Workload for DespawnAll<T> {
    fn prepare(&mut self) {
        let values = (0..MILLION as u64).map(Slow).map(self.wrap);
        self.entities.extend(self.world.spawn_batch(values));
    }

    fn run(&mut self) {
        self.world.despawn_batch(self.entities.drain(..));
    }

    fn checksum(&mut self) -> u64 {
        self.world.wait_reclaimed();
        DROPPED.swap(0, Relaxed)
    }
}
