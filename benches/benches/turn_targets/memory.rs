//! The memory that watchers take, as the allocator sees it.

use pagemark::prelude::*;
use pagemark_benches::harness::{CountingAllocator, Limit, Report};

use super::scene::{MILLION, Scene, Script, Signal, until_changed};

type Waiting = fn(Entity, &Signal) -> Wait;

/// A timeout that never passes here, so each wake-up abandons one.
fn until_changed_or_late(target: Entity, signal: &Signal) -> Wait {
    until_changed(target, signal).or(Wait::rounds(1 << 40))
}

fn until_key_is_left(_: Entity, signal: &Signal) -> Wait {
    Wait::key(signal.clone())
}

/// `heap` must be the global allocator.
pub fn report(report: &mut Report, heap: &CountingAllocator) {
    // What `play` adds to a world that has the same entities and no actors.
    let added = |watchers, play: &dyn Fn(Scene) -> Scene| {
        let scene = || Scene::new(Script::new(watchers, true));
        heap.bytes_held_by(|| play(scene())) as f64 - heap.bytes_held_by(scene) as f64
    };

    let waits: [(_, Waiting); 3] = [
        ("changed", until_changed),
        ("changed or rounds", until_changed_or_late),
        ("key", until_key_is_left),
    ];
    for (kind, wait) in waits {
        let name = format!("memory: bytes a sleeping watcher, {kind}");
        let limit = (kind != "key").then_some(Limit::AtMost(96.0));
        report.figure(&name, limit, || {
            added(MILLION, &|scene| scene.asleep(wait)) / MILLION as f64
        });

        // The slack is for how full the nodes of the sets happen to be.
        let name = format!("memory: after 1M wake-ups ÷ after 100k, {kind}");
        report.figure(&name, Limit::AtMost(1.05), || {
            let after = |wake_ups: usize| {
                added(10_000, &|scene| {
                    let mut scene = scene.asleep(wait);
                    (0..wake_ups / 100).for_each(|_| scene.wake(100));
                    scene
                })
            };
            after(MILLION) / after(MILLION / 10)
        });
    }
}
