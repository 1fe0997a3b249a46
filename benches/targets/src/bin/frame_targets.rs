//! Prints the target table of a whole frame: the writes, and the reader that finds them.

#![expect(clippy::duplicate_mod, reason = "every mode runs the same text")]

#[path = "../common.rs"]
mod common;

use std::process::ExitCode;

use common::{peer, race, size};
use pagemark_harness::{Report, Target};
use pagemark_workloads::directory::FRAMES;
use pagemark_workloads::names::*;
use pagemark_workloads::{Engine, Op, Pick, Timed, Work};

#[path = "../../../workloads/shared"]
#[expect(dead_code, reason = "this program makes no edits")]
mod default {
    mod changes;
    pub mod everyday;
    crate::common::mode!("default", "Table", tracked: true, everyday::access, changes::jobs);
}

#[path = "../../../workloads/shared"]
#[expect(dead_code, reason = "this program makes no edits")]
mod indexed {
    mod changes;
    pub mod everyday;
    crate::common::mode!("indexed", "Table", tracked: true, everyday::access, changes::jobs);
}

#[path = "../../../workloads/shared"]
#[expect(dead_code, reason = "this program makes no edits")]
mod sparse {
    mod changes;
    pub mod everyday;
    crate::common::mode!("indexed", "SparseSet", tracked: true, everyday::access, changes::jobs);
}

const DEFAULT_MODE: Engine = Engine::of::<default::everyday::Bodies>(DEFAULT);
const INDEXED_MODE: Engine = Engine::of::<indexed::everyday::Bodies>(INDEXED);
const SPARSE_MODE: Engine = Engine::of::<sparse::everyday::Bodies>(INDEXED);

const CITY: u32 = 4_505_600;
const MILLION: u32 = 1_000_000;

fn main() -> ExitCode {
    let mut report = Report::from_args();
    frames(&mut report);
    nothing_changed(&mut report);
    get_mut(&mut report);
    three_fields(&mut report);
    report.finish()
}

fn frames(report: &mut Report) {
    let in_tables = [INDEXED_MODE, peer(BEVY), FRAMES];
    let bevy_sparse = peer(BEVY_SPARSE).named(BEVY);
    let in_sets = [SPARSE_MODE, bevy_sparse, FRAMES];
    for (world, engines, size, writes, least) in [
        ("5,000 of 4.5M", in_tables, size(CITY, 1), 5_000, 15.0),
        (
            "1,000 of 1M in 1,000 tables",
            in_tables,
            size(MILLION, 1_000),
            1_000,
            5.0,
        ),
        (
            "1,000 of 1M in a sparse set",
            in_sets,
            size(MILLION, 1),
            1_000,
            12.0,
        ),
    ] {
        let case = |part, timed| {
            let work = Work::ListedFrame(Pick::Scattered(writes), timed);
            race(format!("{part} {world}"), &engines, work, size)
        };
        report.time(&case("frame:", Timed::Whole).speed_beside_floor(least, INDEXED, BEVY));
        report.time(&case("write:", Timed::Write).near_floor(INDEXED));
        report.time(&case("read:", Timed::Read).near_floor(INDEXED));
    }
}

fn nothing_changed(report: &mut Report) {
    const ONE_TABLE: &str = "one table";
    let work = Work::ReadChanged(Pick::None);
    for mode in [INDEXED_MODE, DEFAULT_MODE] {
        let name = format!("nothing changed in 1,000 tables, {}", mode.name);
        let case = race(name, &[mode, FRAMES], work, size(MILLION, 1_000))
            .contender(ONE_TABLE, move || (mode.build)(work, size(MILLION, 1)))
            .target(Target::time_at_most(3.0, mode.name, ONE_TABLE));
        report.time(&case);
    }
}

fn get_mut(report: &mut Report) {
    for (world, rows, writes) in [
        ("5,000 of 4.5M", CITY, 5_000),
        ("100k of 1M", MILLION, 100_000),
    ] {
        for (way, op) in [("world", Op::GetMut), ("query", Op::QueryGetMut)] {
            let name = format!("get_mut by {way}, {world}");
            let work = Work::WriteEach(op, Pick::Scattered(writes));
            let case = race(
                name,
                &[INDEXED_MODE, DEFAULT_MODE, FRAMES],
                work,
                size(rows, 1),
            );
            report.time(&case.target(Target::time_at_most(1.15, INDEXED, DEFAULT)));
        }
    }
}

fn three_fields(report: &mut Report) {
    let engines = [INDEXED_MODE, DEFAULT_MODE, peer(BEVY), FRAMES];
    for (way, op) in [
        ("for_each", Op::WriteFieldsInForEach),
        ("for loop", Op::WriteFieldsInLoop),
    ] {
        let name = format!("three fields of 1M, {way}");
        let case = race(name, &engines, Work::WriteAll(op), size(MILLION, 1))
            .target(Target::speed_at_least(0.97, DEFAULT, BEVY))
            .near_floor(DEFAULT)
            .speed_beside_floor(0.97, INDEXED, BEVY);
        report.time(&case);
    }
}
