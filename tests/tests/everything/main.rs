//! Seeded programs that use all features together.

mod driver;
#[path = "../systems/support.rs"]
#[expect(dead_code, reason = "the tests of systems use the rest")]
mod support;
#[path = "../turns/values.rs"]
mod values;

use driver::{STEP, drive};
use pagemark::Threading;
use pagemark_tests::for_each_seed;

fn run(seeds: u64, steps: usize, crowd: usize, threading: Threading) {
    for_each_seed(seeds, |mut rng| {
        let mut program = vec![0; steps * STEP];
        rng.fill(&mut program);
        drive(&program, crowd, threading);
    });
}

#[test]
fn few_entities() {
    run(80, 250, 4, Threading::Never);
}

/// Tables grow and shrink across the 64 rows at which scanning starts.
#[test]
fn small_tables_on_two_threads() {
    support::on_threads(2, || run(12, 200, 100, Threading::Always));
}

/// Tables grow and shrink across the 1,024 rows at which the journal starts.
#[test]
fn large_tables() {
    run(5, 150, 1_200, Threading::Never);
}
