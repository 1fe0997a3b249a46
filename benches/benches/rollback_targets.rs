//! Prints the target tables of rollback, checksums and snapshots.

#[path = "rollback_targets"]
mod rows {
    pub mod frames;
    #[cfg(feature = "peers")]
    mod hecs_snapshots;
    pub mod snapshots;
}

use std::process::ExitCode;

use pagemark_benches::harness::{CountingAllocator, Report};

#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new();

fn main() -> ExitCode {
    let mut report = Report::from_args();
    rows::frames::report(&mut report, &HEAP);
    rows::snapshots::report(&mut report);
    report.finish()
}
