//! Prints the target table of commands from a parallel loop. Each crate uses its default pool.

use std::process::ExitCode;

use pagemark_harness::{Case, Report, Target, Workload};
use pagemark_workloads::names::{BEVY, DEFAULT};

const ROWS: u64 = 20_000;

/// About a microsecond of arithmetic.
fn think(seed: u64) -> u64 {
    (0..600).fold(seed, |state, step| {
        (state ^ state >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ step
    })
}

macro_rules! contender {
    ($name:ident, $($ecs:ident)::+) => {
        mod $name {
            use $($ecs)::+::*;

            use super::{ROWS, Workload, think};

            #[derive(Component)]
            struct Seed(u64);

            #[derive(Component)]
            struct Idea(u64);

            struct Thinkers(World, Schedule);

            /// One row in `period` spawns.
            pub fn build(period: u64) -> Box<dyn Workload> {
                let (mut world, mut schedule) = (World::new(), Schedule::default());
                world.spawn_batch((0..ROWS).map(Seed));
                schedule.add_systems(move |seeds: Query<&Seed>, commands: ParallelCommands| {
                    seeds.par_iter().for_each(|seed| {
                        let idea = think(seed.0);
                        if (idea >> 32).is_multiple_of(period) {
                            commands.command_scope(|mut commands| _ = commands.spawn(Idea(idea)));
                        }
                    });
                });
                Box::new(Thinkers(world, schedule))
            }

            impl Workload for Thinkers {
                fn prepare(&mut self) {
                    let mut ideas = self.0.query_filtered::<Entity, With<Idea>>();
                    for idea in Vec::from_iter(ideas.iter(&self.0)) {
                        self.0.despawn(idea);
                    }
                }

                fn run(&mut self) {
                    self.1.run(&mut self.0);
                }

                fn checksum(&mut self) -> u64 {
                    let mut ideas = self.0.query::<&Idea>();
                    ideas.iter(&self.0).fold(0, |sum, idea| sum.wrapping_add(idea.0))
                }
            }
        }
    };
}

contender!(on_pagemark, pagemark::all);
contender!(on_bevy, bevy_ecs::prelude);

fn main() -> ExitCode {
    let mut report = Report::from_args();
    for (period, which) in [(10, "one row in 10"), (1, "every row")] {
        let case = Case::new(format!("heavy par_iter of 20k, {which} spawns"))
            .contender(DEFAULT, move || on_pagemark::build(period))
            .contender(BEVY, move || on_bevy::build(period));
        report.time(&case.target(Target::speed_at_least(1.0, DEFAULT, BEVY)));
    }
    report.finish()
}
