//! Prints the target tables of timelines.

#[path = "timeline_targets"]
mod rows {
    pub mod market;
    pub mod memory;
    pub mod speed;
}

use std::process::ExitCode;

use pagemark_benches::harness::{CountingAllocator, Report};

#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new();

fn main() -> ExitCode {
    let mut report = Report::from_args();
    rows::speed::report(&mut report);
    rows::memory::report(&mut report, &HEAP);
    report.finish()
}
