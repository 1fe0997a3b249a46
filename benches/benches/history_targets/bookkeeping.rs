//! Whether `checkpoint` and `forget_before` depend on the size of the world.

use pagemark::prelude::*;
use pagemark_benches::harness::{Case, Report, Target, Workload};

use super::scene::Scene;
use super::window::{MILLION, Vector};

/// One call is too short to time.
const CALLS: usize = 256;
const WRITES_PER_FRAME: usize = 32;
/// "The same time", with room for noise. Work for each entity would make it 100.
const SAME: f64 = 1.25;

pub fn report(report: &mut Report) {
    for (name, call) in [
        ("checkpoint", Call::Checkpoint),
        ("forget_before", Call::ForgetBefore),
    ] {
        let case = Case::new(format!("{CALLS} × {name}, 1M and 10k entities"))
            .contender("large", move || Box::new(Calls::new(call, MILLION)))
            .contender("small", move || Box::new(Calls::new(call, 10_000)))
            .target(Target::time_at_most(SAME, "large", "small"));
        report.time(&case);
    }
}

#[derive(Clone, Copy)]
enum Call {
    Checkpoint,
    ForgetBefore,
}

/// Makes its calls on a history of [`CALLS`] frames, which is as long in a world of any size.
struct Calls {
    call: Call,
    scene: Scene,
    checkpoints: Vec<Checkpoint>,
}

impl Calls {
    fn new(call: Call, rows: usize) -> Self {
        Self {
            call,
            scene: Scene::new(rows),
            checkpoints: Vec::new(),
        }
    }
}

impl Workload for Calls {
    fn prepare(&mut self) {
        self.checkpoints.clear();
        for _ in 0..CALLS {
            self.checkpoints.push(self.scene.world.checkpoint());
            self.scene.write(WRITES_PER_FRAME);
        }
        let first = self.checkpoints[0];
        self.scene.world.forget_before(first).expect("it is kept");
    }

    fn run(&mut self) {
        let world = &mut self.scene.world;
        match self.call {
            Call::Checkpoint => self
                .checkpoints
                .extend((0..CALLS).map(|_| world.checkpoint())),
            Call::ForgetBefore => {
                for &checkpoint in &self.checkpoints {
                    world.forget_before(checkpoint).expect("it is kept");
                }
            }
        }
    }

    /// Counts the checkpoints that are left, and the rows that the oldest can restore.
    fn checksum(&mut self) -> u64 {
        let world = &self.scene.world;
        let mut kept = self.checkpoints.iter().flat_map(|&at| world.past(at));
        let oldest = kept.next().expect("the newest is never forgotten");
        (oldest.changes::<Vector>().count() as u64) << 32 | kept.count() as u64
    }
}
