//! What a turn costs beyond its body, in a world without watchers.

use pagemark::prelude::*;
use pagemark_benches::busy::{ACTORS, Steps, crowd, step, total_steps, walk};
use pagemark_benches::harness::{Case, Limit, Report, Workload, medians};

pub fn report(report: &mut Report) {
    let name = "100k busy actors: ns a turn beyond its body";
    report.figure(name, Limit::AtMost(30.0), || {
        let case = Case::new(name)
            .contender("turns", || Box::new(Turns::new()))
            .contender("bodies", || Box::new(Bodies::new()));
        let seconds = medians(&case);
        (seconds[0] - seconds[1]) * 1e9 / ACTORS as f64
    });
}

struct Turns(World);

impl Turns {
    fn new() -> Self {
        let (mut world, _) = crowd();
        world.add_actor(walk);
        Self(world)
    }
}

impl Workload for Turns {
    fn run(&mut self) {
        self.0.run_round();
    }

    fn checksum(&mut self) -> u64 {
        total_steps(&self.0)
    }
}

/// One run of one system does the body for each entity.
struct Bodies(World, SystemId);

impl Bodies {
    fn new() -> Self {
        let (mut world, entities) = crowd();
        let system = world.register_system(move |mut steps: Query<&mut Steps>| {
            entities.iter().for_each(|&entity| step(entity, &mut steps));
        });
        Self(world, system)
    }
}

impl Workload for Bodies {
    fn run(&mut self) {
        self.0.run_system(self.1).expect("it is registered");
    }

    fn checksum(&mut self) -> u64 {
        total_steps(&self.0)
    }
}
