//! The sizes at which the core is measured, and its targets.

use crate::engines::{BEVY, DEFAULT, Engine, INDEXED};
use crate::harness::{Case, Target};
use crate::work::{BundleSize, Changes, Work};

/// Makes a case in which each of `engines` does `work`.
pub fn case(name: impl Into<String>, work: Work, engines: &[Engine]) -> Case {
    engines.iter().fold(Case::new(name), |case, &engine| {
        case.contender(engine.name, move || (engine.build)(work))
    })
}

/// The work that has a target, each a multiple of the speed of plain bevy_ecs.
pub fn targets(engines: &[Engine]) -> Vec<Case> {
    const CITY: usize = 4_505_600;
    const MILLION: usize = 1_000_000;

    let read = |changes| read_changed(CITY, 1, changes);
    let at_random = Work::WriteAtRandom {
        rows: MILLION,
        writes: 100_000,
    };
    let every_row = [(DEFAULT, 0.97), (INDEXED, 0.9)];
    let row = |name: &str, work, least: &[(&'static str, f64)]| {
        let targets = least
            .iter()
            .map(|&(subject, factor)| Target::speed_at_least(factor, subject, BEVY));
        targets.fold(case(name, work, engines), Case::target)
    };
    vec![
        row(
            "read 4.5M, none changed",
            read(Changes::None),
            &[(INDEXED, 5_000.0)],
        ),
        row(
            "read 4.5M, 5,000 clustered",
            read(Changes::Clustered(5_000)),
            &[(INDEXED, 200.0)],
        ),
        row(
            "read 4.5M, 5,000 scattered",
            read(Changes::Scattered(5_000)),
            &[(INDEXED, 15.0), (DEFAULT, 3.0)],
        ),
        row(
            "read 4.5M, 27% changed",
            read(Changes::Scattered(CITY * 27 / 100)),
            &[(INDEXED, 2.0)],
        ),
        row(
            "read 4.5M, all changed",
            read(Changes::All),
            &[(INDEXED, 1.0)],
        ),
        row("write 1M, for", Work::WriteInLoop(MILLION), &every_row),
        row(
            "write 1M, for_each",
            Work::WriteInForEach(MILLION),
            &every_row,
        ),
        row("get_mut 100k of 1M", at_random, &[(INDEXED, 1.0)]),
        row(
            "spawn_batch 100k",
            Work::Spawn(100_000),
            &[(INDEXED, 1.0), (DEFAULT, 1.0)],
        ),
    ]
}

/// Small worlds, many archetypes and structural changes, where summaries could cost more than they
/// save.
pub fn grids(engines: &[Engine]) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |name: String, work| cases.push(case(name, work, engines));
    for rows in [5_000, 50_000] {
        add(format!("all added, {rows} rows"), Work::ReadAdded(rows));
        for (share, changes) in [
            ("all", Changes::All),
            ("few", Changes::Scattered(rows / 10)),
            ("none", Changes::None),
        ] {
            let work = read_changed(rows, 1, changes);
            add(format!("{share} changed, {rows} rows"), work);
        }
    }
    for archetypes in [5, 20, 100] {
        for each in [10, 100, 1_000, 10_000] {
            add(
                format!("none changed, {archetypes} archetypes of {each}"),
                read_changed(archetypes * each, archetypes, Changes::None),
            );
        }
    }
    for (name, size) in [
        ("small", BundleSize::Small),
        ("big", BundleSize::Big),
        ("very big", BundleSize::VeryBig),
    ] {
        let work = Work::AddRemove(10_000, size);
        add(format!("add and remove, {name} bundle"), work);
    }
    cases
}

/// Shorthand for [`Work::ReadChanged`].
pub fn read_changed(rows: usize, archetypes: usize, changes: Changes) -> Work {
    Work::ReadChanged {
        rows,
        archetypes,
        changes,
    }
}
