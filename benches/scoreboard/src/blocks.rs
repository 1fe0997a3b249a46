//! The parts of the report, each of which has a pair of markers in a page.

use crate::pages::{PERFORMANCE, README};
use crate::rows::{Row, Section};
use crate::score::Score;
use crate::tables;

pub struct Block {
    pub name: &'static str,
    pub page: &'static str,
    /// The rows that it shows. It is written only by a run that measured them all.
    pub shows: fn(&Row) -> bool,
    pub render: fn(&[Score]) -> String,
}

macro_rules! times {
    ($name:literal, $($section:ident),*) => {
        Block {
            name: $name,
            page: PERFORMANCE,
            shows: |row| matches!(row.section, $(Section::$section)|*),
            render: |scores| [$(tables::times(scores, Section::$section)),*].concat(),
        }
    };
}

/// In the order in which they are printed.
pub const BLOCKS: &[Block] = &[
    times!("changes", Changes, Or),
    times!("access", Access),
    times!("structure", Structure),
    times!("storage", Sparse),
    times!("rollback", Rollback),
    times!("small", Small),
    Block {
        name: "scaling",
        page: PERFORMANCE,
        shows: |row| row.scale.is_some(),
        render: tables::scaling,
    },
    Block {
        name: "heap",
        page: PERFORMANCE,
        shows: |row| row.weighed_rows.is_some(),
        render: tables::heap,
    },
    Block {
        name: "targets",
        page: PERFORMANCE,
        shows: |row| !row.targets.is_empty(),
        render: tables::targets,
    },
    Block {
        name: "chart",
        page: PERFORMANCE,
        shows: |row| row.charted,
        render: |_| "![The times of pagemark and its peers](shootout.svg)".into(),
    },
    Block {
        name: "headline",
        page: README,
        shows: |row| row.charted,
        render: |scores| {
            "![The times of pagemark and its peers](docs/shootout.svg)\n".to_owned()
                + &tables::headline(scores)
        },
    },
];
