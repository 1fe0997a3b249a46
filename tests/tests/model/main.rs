//! Seeded random edits, applied to a world and to a plain model of it, which must then agree.

mod edits;
mod expect;
mod model;
mod probes;
mod run;
mod writes;

use pagemark_tests::for_each_seed;
use run::Scenario;

pagemark_tests::check_layouts!();

/// Many tables, each small enough to be filtered row by row.
#[test]
fn tiny_worlds() {
    let scenario = Scenario {
        rows: 0..40,
        steps: 200,
        burst: 8,
        steps_per_frame: 6,
        probes_per_step: 12,
    };
    for_each_seed(12, |rng| scenario.run(rng));
}

/// Tables that grow and shrink across the 64 rows at which scanning starts.
#[test]
fn small_tables() {
    let scenario = Scenario {
        rows: 50..300,
        steps: 120,
        burst: 64,
        steps_per_frame: 4,
        probes_per_step: 6,
    };
    for_each_seed(6, |rng| scenario.run(rng));
}

/// Tables around the 512 rows at which the journal starts, with bursts that overflow it.
#[test]
fn tables_at_the_journal_threshold() {
    let scenario = Scenario {
        rows: 480..1_200,
        steps: 100,
        burst: 128,
        steps_per_frame: 4,
        probes_per_step: 3,
    };
    for_each_seed(6, |rng| scenario.run(rng));
}

/// Changes pile up, so the journal is folded many times between two `clear_trackers`.
#[test]
fn long_frames() {
    let scenario = Scenario {
        rows: 2_000..5_000,
        steps: 100,
        burst: 128,
        steps_per_frame: 40,
        probes_per_step: 1,
    };
    for_each_seed(2, |rng| scenario.run(rng));
}

/// Several groups of pages, nearly all of which a reader can skip.
#[test]
fn large_tables_with_few_changes() {
    let scenario = Scenario {
        rows: 17_000..40_000,
        steps: 30,
        burst: 32,
        steps_per_frame: 3,
        probes_per_step: 1,
    };
    for_each_seed(2, |rng| scenario.run(rng));
}

#[test]
fn large_tables_with_many_changes() {
    let scenario = Scenario {
        rows: 17_000..25_000,
        steps: 30,
        burst: 8_192,
        steps_per_frame: 4,
        probes_per_step: 1,
    };
    for_each_seed(2, |rng| scenario.run(rng));
}
