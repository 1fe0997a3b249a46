//! Small worlds and many archetypes, where summaries could cost more than they save.

use pagemark_workloads::names::*;
use pagemark_workloads::{Addition, Op, Pick, Work};

use super::{READERS, Row, Section, size};
use crate::Field;

pub fn rows(field: &Field) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut add = |what: &str, work, archetypes: u32, each: u32| {
        let name = match archetypes {
            1 => format!("{what}, {each} entities"),
            _ => format!("{what}, {archetypes} archetypes of {each}"),
        };
        let row = Row::new(Section::Small, name).enter(
            field,
            READERS,
            work,
            size(archetypes * each, archetypes),
        );
        rows.push(row.within(1.05, DEFAULT, BEVY).within(1.05, INDEXED, BEVY));
    };
    for each in [5_000, 50_000] {
        add("all added", Work::ReadAdded, 1, each);
        add("all changed", Work::ReadChanged(Pick::All), 1, each);
        add(
            "a tenth changed",
            Work::ReadChanged(Pick::Scattered(each / 10)),
            1,
            each,
        );
    }
    for each in [10, 5_000, 50_000] {
        add("none changed", Work::ReadChanged(Pick::None), 1, each);
    }
    for archetypes in [5, 20, 100] {
        for each in [10, 100, 1_000, 10_000] {
            add(
                "none changed",
                Work::ReadChanged(Pick::None),
                archetypes,
                each,
            );
        }
    }
    // One read of so few rows is too short to time, so these time whole frames.
    let tiny = [(1, 10), (1, 100), (1, 1_000), (100, 10), (1_000, 50)];
    for (what, work) in [
        ("read", Work::ReadAll),
        ("write", Work::WriteAll(Op::WriteInForEach)),
        ("write all, then read them", Work::Frame(Pick::All)),
    ] {
        tiny.iter()
            .for_each(|&(archetypes, each)| add(what, work, archetypes, each));
    }
    for (archetypes, each) in tiny {
        let work = Work::Frame(Pick::Scattered(archetypes * each / 10));
        add("write a tenth, then read them", work, archetypes, each);
    }
    for (what, addition) in [
        ("add and remove 1 matrix", Addition::OneMatrix),
        ("add and remove 6 matrices", Addition::SixMatrices),
        ("add and remove 30 matrices", Addition::ThirtyMatrices),
    ] {
        add(
            what,
            Work::AddRemove(addition, Pick::First(20_000)),
            1,
            20_000,
        );
    }
    rows
}
