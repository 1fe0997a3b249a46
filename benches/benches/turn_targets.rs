//! Prints the target tables of turns and watchers.

#[path = "turn_targets"]
mod rows {
    pub mod busy;
    pub mod chains;
    pub mod memory;
    #[cfg(feature = "peers")]
    mod polling;
    mod scene;
    pub mod watchers;
}

use std::process::ExitCode;

use pagemark_benches::harness::{CountingAllocator, Report};

#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new();

fn main() -> ExitCode {
    let mut report = Report::from_args();
    rows::busy::report(&mut report);
    rows::chains::report(&mut report);
    rows::watchers::report(&mut report);
    rows::memory::report(&mut report, &HEAP);
    report.finish()
}
