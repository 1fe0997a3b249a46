//! The core's target work and grids under criterion, in table and sparse storage.

use pagemark_benches::harness::{bench_cases, brief_criterion};
use pagemark_benches::{cases, engines};

fn main() {
    let engines = [engines::TABLE, engines::SPARSE].concat();
    let mut criterion = brief_criterion();
    bench_cases(&mut criterion, cases::targets(&engines));
    bench_cases(&mut criterion, cases::grids(&engines));
    criterion.final_summary();
}
