//! What an inspector holds after a short run, and after a long one.

use pagemark_benches::harness::{CountingAllocator, Limit, Report};

use super::{
    candidates::Page256,
    plan::{Plan, Runs, Writes},
    scene::Scene,
};

pub fn report(report: &mut Report, heap: &CountingAllocator) {
    let plan = Plan::of(Writes::Points(Runs(50, 1)))
        .rows(100_000)
        .moves(10);
    let bytes_after = |frames| {
        let mut scene = Scene::<Page256>::new(plan);
        let bytes = heap.bytes_held_by(|| scene.watch(frames));
        println!("an inspector holds {bytes} bytes after {frames} frames");
        bytes as f64
    };
    // By 128 frames the heat map has all its columns.
    report.figure(
        "memory after 131,072 frames ÷ after 128",
        Limit::AtMost(1.05),
        || bytes_after(1 << 17) / bytes_after(128),
    );
}
