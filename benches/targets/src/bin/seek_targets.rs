//! Prints the target table of seeks.

use std::process::ExitCode;

use pagemark::all::*;
use pagemark_harness::{Case, Report, Target, Workload};

const WRITES: usize = 1_000;

#[derive(Component, Clone, Copy, Default)]
#[component(history)]
struct Position([f32; 3]);

#[derive(Clone, Copy)]
enum Way {
    Rewind,
    Back,
    Forward,
}

/// One interval of scattered writes, and one way across it.
struct Crossing {
    world: World,
    entities: Vec<Entity>,
    rng: fastrand::Rng,
    way: Way,
    /// Before the writes, and after.
    checkpoints: [Checkpoint; 2],
    written: Vec<Entity>,
}

impl Crossing {
    fn boxed(rows: usize, way: Way) -> Box<dyn Workload> {
        let mut world = World::new();
        Box::new(Self {
            entities: (world.spawn_batch((0..rows).map(|_| Position::default()))).collect(),
            checkpoints: [world.checkpoint(); 2],
            world,
            rng: fastrand::Rng::with_seed(1),
            way,
            written: Vec::new(),
        })
    }
}

impl Workload for Crossing {
    fn prepare(&mut self) {
        let (world, [before, after]) = (&mut self.world, &mut self.checkpoints);
        world.rewind(*before).expect("it is kept");
        // One in each stretch of rows, so that no entity is written twice.
        let stretches = self.entities.chunks(self.entities.len() / WRITES);
        self.written = Vec::from_iter(stretches.map(|it| it[self.rng.usize(..it.len())]));
        self.rng.shuffle(&mut self.written);
        for &entity in &self.written {
            world.get_mut::<Position>(entity).expect("it has one").0[0] = 1.0;
        }
        *after = world.checkpoint();
        if let Way::Forward = self.way {
            world.seek(*before).expect("it is kept");
        }
    }

    fn run(&mut self) {
        let outcome = match self.way {
            Way::Rewind => self.world.rewind(self.checkpoints[0]),
            Way::Back => self.world.seek(self.checkpoints[0]),
            Way::Forward => self.world.seek(self.checkpoints[1]),
        };
        outcome.expect("it is kept");
    }

    /// How many of the written rows have the value that the run leads to.
    fn checksum(&mut self) -> u64 {
        let wanted = f32::from(matches!(self.way, Way::Forward));
        let values = (self.written.iter()).filter_map(|&it| self.world.get::<Position>(it));
        let right = values.filter(|it| it.0[0] == wanted).count();
        assert_eq!(right, WRITES);
        right as u64
    }
}

fn main() -> ExitCode {
    let mut report = Report::from_args();
    for (among, rows) in [("10k", 10_000), ("1M", 1_000_000)] {
        let case = Case::new(format!("1,000 writes among {among}"))
            .contender("rewind", move || Crossing::boxed(rows, Way::Rewind))
            .contender("back", move || Crossing::boxed(rows, Way::Back))
            .contender("forward", move || Crossing::boxed(rows, Way::Forward))
            .target(Target::time_at_most(1.3, "back", "rewind"))
            .target(Target::time_at_most(1.3, "forward", "rewind"));
        report.time(&case);
    }
    for (name, way) in [("back", Way::Back), ("forward", Way::Forward)] {
        let case = Case::new(format!("a seek {name} over 1,000 writes"))
            .contender("1M", move || Crossing::boxed(1_000_000, way))
            .contender("10k", move || Crossing::boxed(10_000, way))
            .target(Target::time_at_most(2.0, "1M", "10k"));
        report.time(&case);
    }
    report.finish()
}
