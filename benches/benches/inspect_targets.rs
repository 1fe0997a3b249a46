//! Prints the target tables of the inspector or, given `refit`, new prices for its cost model.

#[path = "inspect_targets"]
mod rows {
    pub mod advice;
    mod candidates;
    pub mod memory;
    mod plan;
    mod race;
    pub mod refit;
    mod scene;
}

use std::process::ExitCode;

use pagemark_benches::harness::{CountingAllocator, Report};

#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new();

fn main() -> ExitCode {
    if std::env::args().any(|argument| argument == "refit") {
        rows::refit::print_prices();
        return ExitCode::SUCCESS;
    }
    let mut report = Report::from_args();
    rows::advice::report(&mut report);
    rows::memory::report(&mut report, &HEAP);
    report.finish()
}
