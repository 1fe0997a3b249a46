//! How a repeated read of the past grows with the number of an entity's versions.

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_benches::harness::{Case, Report, Workload};

const MANY: u32 = 100_000;
const FEW: u32 = 1_000;
const READS: usize = 1_000;

#[derive(Component, Clone, Copy)]
#[component(history)]
struct Version(u32);

pub fn report(report: &mut Report) {
    // A walk through the versions would make the large case 100 times as slow.
    let case = Case::new("1,000 past reads, 100,000 and 1,000 versions")
        .contender("large", || Box::new(Reads::new(MANY)))
        .contender("small", || Box::new(Reads::new(FEW)));
    report.time(&case);
}

struct Reads {
    world: World,
    entity: Entity,
    /// Random checkpoints, each with the version that it must give.
    asked: Vec<(Checkpoint, u32)>,
    right: usize,
}

impl Reads {
    fn new(versions: u32) -> Self {
        let mut world = World::new();
        let entity = world.spawn(Version(0)).id();
        let mut all = Vec::new();
        for version in 0..versions {
            all.push((world.checkpoint(), version));
            world.get_mut::<Version>(entity).expect("it has one").0 += 1;
        }
        let mut rng = Rng::with_seed(1);
        let mut this = Self {
            world,
            entity,
            asked: (0..READS).map(|_| all[rng.usize(..all.len())]).collect(),
            right: 0,
        };
        // The first read walks the whole chain, and is not what the target is about.
        this.read(all[0].0);
        this.run();
        this
    }

    fn read(&self, checkpoint: Checkpoint) -> u32 {
        let past = self.world.past(checkpoint).expect("none is forgotten");
        past.get::<Version>(self.entity).expect("it had one").0
    }
}

impl Workload for Reads {
    fn run(&mut self) {
        let is_right = |&&(checkpoint, version): &&_| self.read(checkpoint) == version;
        self.right = self.asked.iter().filter(is_right).count();
    }

    fn checksum(&mut self) -> u64 {
        assert_eq!(self.right, READS, "a read gave the wrong version");
        self.right as u64
    }

    fn repeatable(&self) -> bool {
        true
    }
}
