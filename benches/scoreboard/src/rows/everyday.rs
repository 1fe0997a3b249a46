//! The everyday operations in large worlds, and their targets.

use std::rc::Rc;

use pagemark_workloads::names::*;
use pagemark_workloads::{Addition, Op, Pick, Timed, Work};

use super::{EVERYONE, Entry, FASTEST_PEER, FASTEST_WITH_ARCHETYPES, READERS, Row, Section, size};
use crate::Field;

const CITY: u32 = 4_505_600;
const MILLION: u32 = 1_000_000;
const MANY: u32 = 100_000;
const FEW: Pick = Pick::Scattered(5_000);

pub fn rows(field: &Field) -> Vec<Row> {
    let parts = [changes, or, access, structure, sparse, rollback];
    parts.iter().flat_map(|rows| rows(field)).collect()
}

fn changes(field: &Field) -> Vec<Row> {
    let row =
        |name, work| Row::new(Section::Changes, name).enter(field, READERS, work, size(CITY, 1));
    let read = |name, pick| {
        let slices = Work::ReadChangedSlices(pick);
        row(name, Work::ReadChanged(pick)).enter_as(
            "indexed slices",
            field,
            INDEXED,
            slices,
            size(CITY, 1),
        )
    };
    vec![
        // The first row leads the README and the chart.
        row(
            "write 5,000 of 4.5M, then read them",
            Work::ListedFrame(FEW, Timed::Whole),
        )
        .faster(15.0, INDEXED, BEVY)
        .charted(),
        read("read 4.5M, none changed", Pick::None)
            .faster(20_000.0, INDEXED, BEVY)
            .charted(),
        read("read 4.5M, 5,000 clustered", Pick::Clustered(5_000)).faster(300.0, INDEXED, BEVY),
        read("read 4.5M, 5,000 scattered", FEW)
            .faster(40.0, INDEXED, BEVY)
            .charted(),
        read("read 4.5M, 27% changed", Pick::Percent(27)),
        read("read 4.5M, all changed", Pick::All)
            .faster(1.2, INDEXED, BEVY)
            .charted(),
    ]
}

fn or(field: &Field) -> Vec<Row> {
    const SINGLES: [(&str, &str); 2] = [
        ("default, one `Changed`", DEFAULT),
        ("indexed, one `Changed`", INDEXED),
    ];
    let size = size(MILLION, 1);
    let mut row = Row::new(
        Section::Or,
        "14-way `Or` over 1M, 5,000 scattered in one column",
    );
    for (single, mode) in SINGLES {
        row = row
            .enter(field, &[mode], Work::ReadWide(Op::AnyChanged, FEW), size)
            .enter_as(single, field, mode, Work::ReadWide(Op::Changed, FEW), size)
            .within(1.3, mode, single);
    }
    vec![row.enter(
        field,
        &[BEVY, FLOOR],
        Work::ReadWide(Op::AnyChanged, FEW),
        size,
    )]
}

fn access(field: &Field) -> Vec<Row> {
    let row = |name, work, archetypes| {
        Row::new(Section::Access, name).enter(field, EVERYONE, work, size(MILLION, archetypes))
    };
    let write = |name, op| {
        row(name, Work::WriteAll(op), 1)
            .faster(1.0, DEFAULT, BEVY)
            .faster(0.95, INDEXED, BEVY)
            .within(1.03, UNTRACKED, FASTEST_PEER)
    };
    let random = Pick::Scattered(MANY);
    vec![
        row("read 1M", Work::ReadAll, 1).weighed(MILLION),
        row("read 1M in 1,000 archetypes", Work::ReadAll, 1_000).weighed(MILLION),
        write("write 1M, `for`", Op::WriteInLoop),
        write("write 1M, `for_each`", Op::WriteInForEach).charted(),
        write("write 1M, slices", Op::WriteSlices),
        row(
            "write 1M in 1,000 archetypes, slices",
            Work::WriteAll(Op::WriteSlices),
            1_000,
        ),
        row(
            "write 1M in 1,000 archetypes, `for_each`",
            Work::WriteAll(Op::WriteInForEach),
            1_000,
        ),
        row("`get` 100k of 1M", Work::Get(random), 1),
        row(
            "`get_mut` 100k of 1M, by the world",
            Work::WriteEach(Op::GetMut, random),
            1,
        )
        .faster(1.5, DEFAULT, BEVY)
        .faster(1.5, INDEXED, BEVY)
        .charted(),
        row(
            "`get_mut` 100k of 1M, by a query",
            Work::WriteEach(Op::QueryGetMut, random),
            1,
        )
        .faster(1.0, UNTRACKED, HECS),
    ]
}

/// A target that names no mode is asked of the one that a component has with no attribute.
fn structure(field: &Field) -> Vec<Row> {
    let row = |name, work, rows| {
        Row::new(Section::Structure, name).enter(field, EVERYONE, work, size(rows, 1))
    };
    let batch = |name, work, rows| {
        row(name, work, rows).faster(2.0, DEFAULT, BEVY).faster(
            1.0,
            DEFAULT,
            FASTEST_WITH_ARCHETYPES,
        )
    };
    let respawn = |batch| Work::Respawn { batch, count: MANY };
    let edit = |name, work, peer| {
        row(name, work, 2 * MANY)
            .enter(field, &[BATCHES], work, size(2 * MANY, 1))
            .faster(1.0, DEFAULT, peer)
            .faster(1.0, BATCHES, peer)
    };
    let add_remove = |name, addition, pick| {
        let peer = if addition == Addition::Sparse {
            SHIPYARD
        } else {
            HECS
        };
        edit(name, Work::AddRemove(addition, pick), peer)
    };
    let (in_order, at_random) = (Pick::First(2 * MANY), Pick::Scattered(2 * MANY));
    let despawn = |name, pick| edit(name, Work::Despawn(pick), HECS);
    vec![
        batch(
            "`spawn_batch` 100k, new world",
            Work::Spawn { batch: true },
            MANY,
        )
        .charted(),
        batch("`spawn_batch` 100k, after despawns", respawn(true), 1),
        row(
            "`spawn` 100k, new world",
            Work::Spawn { batch: false },
            MANY,
        ),
        row("`spawn` 100k, after despawns", respawn(false), 1),
        add_remove("add and remove 100k, in order", Addition::Vector, in_order).charted(),
        add_remove(
            "add and remove 100k, at random",
            Addition::Vector,
            at_random,
        ),
        add_remove(
            "add and remove 100k, sparse, in order",
            Addition::Sparse,
            in_order,
        )
        .charted(),
        add_remove(
            "add and remove 100k, sparse, at random",
            Addition::Sparse,
            at_random,
        ),
        despawn("despawn 100k of 200k, in order", Pick::First(MANY)).charted(),
        despawn("despawn 100k of 200k, at random", Pick::Scattered(MANY)),
    ]
}

fn sparse(field: &Field) -> Vec<Row> {
    let names = [DEFAULT_SPARSE, INDEXED_SPARSE, BEVY_SPARSE, SHIPYARD, FLOOR];
    let row =
        |name, work| Row::new(Section::Sparse, name).enter(field, &names, work, size(MILLION, 1));
    vec![
        row("sparse 1M, none changed", Work::ReadChanged(Pick::None)),
        row("sparse 1M, 5,000 scattered", Work::ReadChanged(FEW)),
        row("sparse 1M, all changed", Work::ReadChanged(Pick::All)),
        row("sparse 1M, read", Work::ReadAll),
        row("sparse 1M, write", Work::WriteAll(Op::WriteInForEach)),
        row(
            "sparse 1M, `get_mut` 100k",
            Work::WriteEach(Op::QueryGetMut, Pick::Scattered(MANY)),
        ),
    ]
}

fn rollback(field: &Field) -> Vec<Row> {
    let [(ours, _), (baseline, _)] = field.rollback;
    let entries = field.rollback.map(|(name, build)| Entry {
        name,
        build: Rc::new(build),
    });
    let row = Row {
        entries: entries.into(),
        ..Row::new(Section::Rollback, "rewind 8 frames of 1M and replay")
    };
    vec![row.faster(30.0, ours, baseline)]
}
