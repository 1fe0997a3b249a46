//! Each workload in worlds of every size, to show that its cost follows the job and not the world.

use pagemark_workloads::names::*;
use pagemark_workloads::{Addition, Op, Pick, Work};

use super::{Row, Scale, Section, size};
use crate::Field;

const COUNT: u32 = 1_000;
const SOME: Pick = Pick::Scattered(COUNT);
const TWO_HALVES: Pick = Pick::Scattered(2 * COUNT);

/// Each with the size of its job, which is the whole world if it is `None`.
const WORKS: [(&str, Work, Option<u32>); 13] = [
    (
        "none changed, a query",
        Work::ReadChanged(Pick::None),
        Some(1),
    ),
    (
        "1,000 changed, a changed row",
        Work::ReadChanged(SOME),
        Some(COUNT),
    ),
    (
        "14-way `Or`, a changed row",
        Work::ReadWide(Op::AnyChanged, SOME),
        Some(COUNT),
    ),
    ("all changed, a row", Work::ReadChanged(Pick::All), None),
    ("read, a row", Work::ReadAll, None),
    ("write, a row", Work::WriteAll(Op::WriteInForEach), None),
    ("`get`, a call", Work::Get(SOME), Some(COUNT)),
    (
        "`get_mut`, a call",
        Work::WriteEach(Op::GetMut, SOME),
        Some(COUNT),
    ),
    ("`spawn_batch`, a row", Work::Spawn { batch: true }, None),
    (
        "`spawn`, a call",
        Work::Respawn {
            batch: false,
            count: COUNT,
        },
        Some(COUNT),
    ),
    (
        "add and remove, a pair",
        Work::AddRemove(Addition::Vector, TWO_HALVES),
        Some(COUNT),
    ),
    (
        "add and remove sparse, a pair",
        Work::AddRemove(Addition::Sparse, TWO_HALVES),
        Some(COUNT),
    ),
    ("despawn, a call", Work::Despawn(SOME), Some(COUNT)),
];

pub fn rows(field: &Field) -> Vec<Row> {
    let mut all = Vec::new();
    for (what, work, units) in WORKS {
        // Fifteen columns of 10M rows take up to 7 GB, so one mode has to do.
        let names: &[_] = match work {
            Work::ReadWide(..) => &[INDEXED, FLOOR],
            _ => &[DEFAULT, INDEXED, FLOOR],
        };
        for (archetypes, spread) in [(1, ""), (1_000, " in 1,000")] {
            if archetypes > 1 && matches!(work, Work::Spawn { .. }) {
                continue;
            }
            for (rows, count) in [(10_000, "10k"), (1_000_000, "1M"), (10_000_000, "10M")] {
                let heading = format!("{count}{spread}");
                let row = Row::new(Section::Scaling, format!("{what}, {heading}"));
                let units = units.unwrap_or(rows);
                all.push(Row {
                    scale: Some(Scale {
                        work: what,
                        heading,
                        rows,
                        units,
                    }),
                    ..row.enter(field, names, work, size(rows, archetypes))
                });
            }
        }
    }
    all
}
