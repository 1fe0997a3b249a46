//! Prints the target table of the hierarchy.

#![expect(clippy::duplicate_mod, reason = "both crates run the same text")]

use std::process::ExitCode;

use pagemark::all::*;
use pagemark_harness::{Case, Report, Target, Workload, memory::keep_free_pages};

#[path = "."]
mod on_bevy {
    use bevy_ecs::prelude as names;
    pub mod trees;
}

#[path = "."]
mod on_pagemark {
    use pagemark::all as names;
    pub mod trees;
}

const OURS: &str = "pagemark";
const BEVY: &str = "bevy_ecs";

#[derive(Clone, Copy)]
enum Work {
    SpawnByCalls,
    SpawnByBundles,
    DespawnTrees,
    Reparent,
    DespawnSiblings,
}

/// Despawns the children of one parent in a random order. A sample is always 80,000 of them.
struct Scattered {
    world: World,
    order: Vec<Entity>,
    width: usize,
    by_commands: bool,
}

impl Workload for Scattered {
    fn prepare(&mut self) {
        for _ in 0..80_000 / self.width {
            let (parent, first) = (self.world.spawn_empty().id(), self.order.len());
            let children = (0..self.width).map(|_| ChildOf(parent));
            self.order.extend(self.world.spawn_batch(children));
            fastrand::Rng::with_seed(1).shuffle(&mut self.order[first..]);
        }
    }

    fn run(&mut self) {
        if self.by_commands {
            let mut commands = self.world.commands();
            (self.order.drain(..)).for_each(|child| commands.entity(child).despawn());
            self.world.flush();
        } else {
            self.world.despawn_batch(self.order.drain(..));
        }
    }

    fn checksum(&mut self) -> u64 {
        self.world.query::<&ChildOf>().iter(&self.world).len() as u64
    }
}

/// Adds a child to a parent, and takes that back.
struct Rewound(World, Entity, Checkpoint);

impl Rewound {
    fn among(siblings: usize) -> Box<dyn Workload> {
        let mut world = World::new();
        let parent = world.spawn(Children::spawn(vec![(); siblings])).id();
        let checkpoint = world.checkpoint();
        Box::new(Self(world, parent, checkpoint))
    }
}

impl Workload for Rewound {
    fn run(&mut self) {
        self.0.spawn(ChildOf(self.1));
        self.0.rewind(self.2).expect("the checkpoint is kept");
    }

    fn checksum(&mut self) -> u64 {
        self.0
            .get::<Children>(self.1)
            .map_or(1, |it| it.len() as u64 % 100)
    }

    fn repeatable(&self) -> bool {
        true
    }
}

fn main() -> ExitCode {
    keep_free_pages();
    let mut report = Report::from_args();
    for (name, work, factor) in [
        (
            "spawn 10,000 trees of 10, by `with_children`",
            Work::SpawnByCalls,
            2.0,
        ),
        (
            "spawn 10,000 trees of 10, by `children!`",
            Work::SpawnByBundles,
            2.0,
        ),
        ("despawn 10,000 trees of 10", Work::DespawnTrees, 2.0),
        ("reparent 5,000 at random", Work::Reparent, 1.5),
        (
            "despawn 20,000 siblings, oldest first",
            Work::DespawnSiblings,
            30.0,
        ),
    ] {
        let case = Case::new(name)
            .contender(OURS, move || on_pagemark::trees::workload(work))
            .contender(BEVY, move || on_bevy::trees::workload(work));
        report.time(&case.target(Target::speed_at_least(factor, OURS, BEVY)));
    }
    for (way, by_commands) in [("despawn_batch", false), ("Commands", true)] {
        let of_width = |width| {
            move || -> Box<dyn Workload> {
                let (world, order) = Default::default();
                Box::new(Scattered {
                    world,
                    order,
                    width,
                    by_commands,
                })
            }
        };
        let case = Case::new(format!("80,000 siblings at random, by `{way}`"))
            .contender("wide", of_width(80_000))
            .contender("narrow", of_width(5_000));
        report.time(&case.target(Target::time_at_most(2.0, "wide", "narrow")));
    }
    let case = Case::new("one child added and rewound")
        .contender("wide", || Rewound::among(100_000))
        .contender("narrow", || Rewound::among(100));
    report.time(&case.target(Target::time_at_most(2.0, "wide", "narrow")));
    report.finish()
}
