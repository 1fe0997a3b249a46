//! Seeded programs that use all features together.

mod driver;
#[path = "../systems/support.rs"]
#[expect(dead_code, reason = "the tests of systems use the rest")]
mod support;
#[path = "../turns/values.rs"]
mod values;

use driver::{STEP, Setup, drive};
use pagemark::Threading;
use pagemark_tests::for_each_seed;

pagemark_tests::check_layouts!();

const FEW: Setup = Setup {
    crowd: 4,
    threading: Threading::Never,
    idle_ticks: 0,
};

fn run(seeds: u64, steps: usize, setup: Setup) {
    for_each_seed(seeds, |mut rng| {
        let mut program = vec![0; steps * STEP];
        rng.fill(&mut program);
        drive(&program, setup);
    });
}

#[test]
fn few_entities() {
    run(60, 250, FEW);
}

/// Tables grow and shrink across the 64 rows at which scanning starts.
#[test]
fn small_tables_on_two_threads() {
    let setup = Setup {
        crowd: 100,
        threading: Threading::Always,
        ..FEW
    };
    support::on_threads(2, || run(12, 200, setup));
}

/// Tables grow and shrink across the 1,024 rows at which the journal starts.
#[test]
fn large_tables() {
    run(
        8,
        150,
        Setup {
            crowd: 1_200,
            ..FEW
        },
    );
}

/// Each run lasts more than 2³⁴ ticks, and checkpoints, waits and readers outlive the renumberings.
#[test]
fn every_feature_for_billions_of_ticks() {
    let setup = Setup {
        crowd: 20,
        idle_ticks: (1 << 27) + 1,
        ..FEW
    };
    run(10, 250, setup);
}
