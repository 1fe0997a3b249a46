//! The memory that history takes, as the allocator sees it.

use pagemark_benches::harness::{CountingAllocator, Limit, Report};

use super::scene::Scene;
use super::window::{MILLION, Vector, Window};

const WINDOW: usize = 8;

/// `heap` must be the global allocator.
pub fn report(report: &mut Report, heap: &CountingAllocator) {
    // What `play` adds to a world that has never had a checkpoint.
    let added = |rows, play: &dyn Fn(&mut Scene)| {
        let with = heap.bytes_held_by(|| {
            let mut scene = Scene::new(rows);
            play(&mut scene);
            scene
        });
        with as f64 - heap.bytes_held_by(|| Scene::new(rows)) as f64
    };

    let name = "memory: bytes kept by a second write of 1M rows";
    report.figure(name, Limit::AtMost(0.0), || {
        let passes = |count| added(MILLION, &|scene| frames(scene, 1, count * MILLION));
        passes(2) - passes(1)
    });

    for (name, writes) in [("every row", MILLION), ("1% of rows", MILLION / 100)] {
        let name = format!("memory: bytes a node beyond the value, {name} written");
        report.figure(&name, Limit::AtMost(24.0), || {
            let bytes = added(MILLION, &|scene| frames(scene, WINDOW, writes));
            bytes / (WINDOW * writes) as f64 - size_of::<Vector>() as f64
        });
    }

    // The slack is for where the window happens to lie in its pages.
    let name = "memory: after 100,000 frames ÷ after 1,000, window of 8";
    report.figure(name, Limit::AtMost(1.05), || {
        let after = |count| added(10_000, &|scene| frames_with_churn(scene, count));
        after(100_000) / after(1_000)
    });
}

fn frames(scene: &mut Scene, count: usize, writes: usize) {
    for _ in 0..count {
        scene.world.checkpoint();
        scene.write(writes);
    }
}

/// Spawns and despawns as well, since the record of those must not grow either.
fn frames_with_churn(scene: &mut Scene, count: usize) {
    let mut window = Window::new(WINDOW);
    let mut visitor = scene.world.spawn(<Vector>::default()).id();
    for _ in 0..count {
        window.advance(&mut scene.world);
        scene.write(100);
        assert!(scene.world.despawn(visitor));
        visitor = scene.world.spawn(<Vector>::default()).id();
    }
}
