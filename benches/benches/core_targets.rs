//! Prints the core's target tables.

use std::process::ExitCode;

use pagemark_benches::harness::{CountingAllocator, Report};
use pagemark_benches::{cases, engines, footprint};

#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new();

fn main() -> ExitCode {
    let mut report = Report::from_args();
    for case in cases::targets(engines::TABLE) {
        report.time(&case);
    }
    footprint::report_tracking_bytes(&mut report, &HEAP);
    report.finish()
}
