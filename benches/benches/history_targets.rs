//! Prints the target tables of history and the reclaimer.

#[path = "history_targets"]
mod rows {
    pub mod bookkeeping;
    pub mod memory;
    pub mod past_reads;
    pub mod reclaiming;
    pub mod rollback;
    mod scene;
    pub mod writing;
}

use std::process::ExitCode;

use pagemark_benches::harness::{CountingAllocator, Report};

#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new();

fn main() -> ExitCode {
    let mut report = Report::from_args();
    rows::writing::report(&mut report);
    rows::rollback::report(&mut report);
    rows::bookkeeping::report(&mut report);
    rows::memory::report(&mut report, &HEAP);
    rows::past_reads::report(&mut report);
    rows::reclaiming::report(&mut report);
    report.finish()
}
