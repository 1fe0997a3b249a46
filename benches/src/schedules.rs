//! The workloads and targets of systems and schedules.

#![cfg_attr(
    feature = "peers",
    expect(clippy::duplicate_mod, reason = "both crates run the same text")
)]

mod heavy;

use crate::harness::{Case, Target};

const OURS: &str = "pagemark";
const SERIAL: &str = "pagemark serial";
const BEVY_EXECUTORS: [&str; 2] = ["bevy_ecs single", "bevy_ecs multi"];

/// Work that both crates can do.
#[derive(Clone, Copy)]
enum Shared {
    /// 100 systems filter this many entities on `Changed`, and none has.
    Quiet(usize),
    /// 100 systems have no parameters.
    Empty,
    /// One system spawns this many entities, and inserts a component into each.
    Commands(usize),
}

#[path = "schedules"]
mod on_pagemark {
    use pagemark::prelude as ecs;
    pub mod shared;
}

#[cfg(feature = "peers")]
#[path = "schedules"]
mod on_bevy {
    use bevy_ecs::prelude as ecs;
    pub mod shared;
}

/// The target table, with every number of entities divided by `shrink`.
pub fn targets(shrink: usize) -> Vec<Case> {
    let heavy = |name, kind| {
        let rows = 100_000 / shrink;
        Case::new(name)
            .contender(OURS, move || heavy::build(kind, rows, true))
            .contender(SERIAL, move || heavy::build(kind, rows, false))
            .target(Target::speed_at_least(1.7, OURS, SERIAL))
    };
    vec![
        against_bevy(
            "100 `Changed` systems, 1M entities, nothing changed",
            Shared::Quiet(1_000_000 / shrink),
            1_000.0,
        ),
        against_bevy("100 empty systems", Shared::Empty, 1.0),
        against_bevy(
            "100k spawns and inserts by `Commands`",
            Shared::Commands(100_000 / shrink),
            1.0,
        ),
        heavy("two heavy systems", heavy::Kind::Systems),
        heavy(
            "two heavy systems with `Commands`",
            heavy::Kind::SystemsWithCommands,
        ),
        heavy("one heavy `par_iter_mut`", heavy::Kind::Loop),
    ]
}

fn against_bevy(name: &str, work: Shared, factor: f64) -> Case {
    let case = Case::new(name).contender(OURS, move || on_pagemark::shared::build(work, |_| {}));
    #[cfg(feature = "peers")]
    let case = {
        use bevy_ecs::schedule::{MultiThreadedExecutor, SingleThreadedExecutor};
        use on_bevy::shared::build;
        case.contender(BEVY_EXECUTORS[0], move || {
            build(work, |schedule| {
                _ = schedule.set_executor(SingleThreadedExecutor::new())
            })
        })
        .contender(BEVY_EXECUTORS[1], move || {
            build(work, |schedule| {
                _ = schedule.set_executor(MultiThreadedExecutor::new())
            })
        })
    };
    BEVY_EXECUTORS.into_iter().fold(case, |case, bevy| {
        case.target(Target::speed_at_least(factor, OURS, bevy))
    })
}
