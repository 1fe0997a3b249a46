//! Prints the target table of commands, spawns, moves and despawns.

#![expect(clippy::duplicate_mod, reason = "every mode runs the same text")]

#[path = "../common.rs"]
mod common;

use std::process::ExitCode;

use common::{peer, race, size};
use pagemark_harness::Report;
use pagemark_harness::memory::keep_free_pages;
use pagemark_workloads::directory::{EDITS, STAMPED_EDITS};
use pagemark_workloads::names::*;
use pagemark_workloads::{Addition, Engine, Pick, Work};

#[path = "../../../workloads/shared"]
mod untracked {
    pub mod everyday;
    crate::common::mode!("none", "Table", tracked: false, everyday::jobs);
}

#[path = "../../../workloads/shared"]
mod default {
    mod commands;
    pub mod everyday;
    crate::common::mode!("default", "Table", tracked: true, everyday::jobs, commands::jobs);
}

#[path = "../../../workloads/shared"]
mod sparse {
    pub mod everyday;
    crate::common::mode!("none", "SparseSet", tracked: false, everyday::jobs);
}

const SPARSE_MODE: Engine = Engine::of::<sparse::everyday::Bodies>(UNTRACKED);
const UNTRACKED_MODE: Engine = Engine::of::<untracked::everyday::Bodies>(UNTRACKED);
const DEFAULT_MODE: Engine = Engine::of::<default::everyday::Bodies>(DEFAULT);

const SIZES: [(&str, u32); 2] = [("10k", 10_000), ("100k", 100_000)];

fn main() -> ExitCode {
    keep_free_pages();
    let mut report = Report::from_args();
    commands(&mut report);
    spawns(&mut report);
    moves_and_despawns(&mut report);
    report.finish()
}

fn commands(report: &mut Report) {
    let engines = [DEFAULT_MODE, peer(BEVY), STAMPED_EDITS];
    for (label, count) in SIZES {
        let name = format!("commands: {label} at random among 1M");
        let work = Work::Commands(Pick::Scattered(count));
        let case = race(name, &engines, work, size(1_000_000, 1));
        report.time(&case.speed_beside_floor(3.0, DEFAULT, BEVY));
    }
}

fn spawns(report: &mut Report) {
    let engines = [UNTRACKED_MODE, peer(SKY), EDITS];
    for (call, batch) in [("spawn", false), ("spawn_batch", true)] {
        for (label, rows) in SIZES {
            let name = format!("warm {call} {label}");
            let case = race(name, &engines, Work::Fill { batch }, size(rows, 1));
            report.time(&case.speed_beside_floor(1.0, UNTRACKED, SKY));
        }
    }
}

fn moves_and_despawns(report: &mut Report) {
    const ROWS: u32 = 200_000;
    for (order, all, half) in [
        ("in order", Pick::First(ROWS), Pick::First(ROWS / 2)),
        (
            "at random",
            Pick::Scattered(ROWS),
            Pick::Scattered(ROWS / 2),
        ),
    ] {
        for (edit, work, baseline) in [
            (
                "table add and remove 100k",
                Work::AddRemove(Addition::Vector, all),
                HECS,
            ),
            (
                "sparse add and remove 100k",
                Work::AddRemove(Addition::Sparse, all),
                SHIPYARD,
            ),
            ("table despawn 100k of 200k", Work::Despawn(half), HECS),
        ] {
            let engines = [UNTRACKED_MODE, peer(baseline), EDITS];
            let case = race(format!("{edit}, {order}"), &engines, work, size(ROWS, 1));
            report.time(&case.speed_beside_floor(1.0, UNTRACKED, baseline));
        }
        let name = format!("sparse despawn 100k of 200k, {order}");
        let engines = [SPARSE_MODE, peer(SHIPYARD), EDITS];
        let case = race(name, &engines, Work::Despawn(half), size(ROWS, 1));
        report.time(&case.speed_beside_floor(1.0, UNTRACKED, SHIPYARD));
    }
}
