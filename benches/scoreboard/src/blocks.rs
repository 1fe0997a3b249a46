//! The parts of the report, each of which has a pair of markers in a page.

use crate::pages::{PERFORMANCE, README, RESULTS};
use crate::rows::{Row, Section};
use crate::score::Score;
use crate::tables;

// These two are in `RESULTS`, and are not made from rows.
pub const TRACKING: &str = "tracking";
pub const BUILD: &str = "build";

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
            page: RESULTS,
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
        page: RESULTS,
        shows: |row| row.scale.is_some(),
        render: tables::scaling,
    },
    Block {
        name: "heap",
        page: RESULTS,
        shows: |row| row.weighed_rows.is_some(),
        render: tables::heap,
    },
    Block {
        name: "targets",
        page: RESULTS,
        shows: |row| !row.targets.is_empty(),
        render: tables::targets,
    },
    Block {
        name: "chart",
        page: PERFORMANCE,
        shows: |row| row.charted,
        render: |scores| {
            "![The times of pagemark and its peers](shootout.svg)\n".to_owned()
                + &tables::summary(scores, |row| row.charted)
        },
    },
    Block {
        name: "headline",
        page: README,
        shows: is_headline,
        render: |scores| {
            "![The times of pagemark and its peers](docs/shootout.svg)\n".to_owned()
                + &tables::summary(scores, is_headline)
        },
    },
];

fn is_headline(row: &Row) -> bool {
    row.charted && row.section == Section::Changes
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::{BLOCKS, BUILD, RESULTS, TRACKING};
    use crate::pages;

    #[test]
    fn every_block_has_its_markers_in_its_page() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let blocks = BLOCKS.iter().map(|block| (block.page, block.name));
        for (page, name) in blocks.chain([(RESULTS, TRACKING), (RESULTS, BUILD)]) {
            pages::edited(&root.join(page), name, "").unwrap();
        }
    }
}
