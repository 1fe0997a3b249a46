//! Prints the target tables of history and the reclaimer.

#[path = "history_targets"]
mod rows {
    pub mod bookkeeping;
    pub mod memory;
    pub mod past_reads;
    pub mod reclaiming;
    pub mod rollback;
    pub mod rollback_floor;
    mod scene;
    mod window;
    pub mod writing;
}

use std::process::ExitCode;

use pagemark_benches::harness::{Case, CountingAllocator, FLOOR, Report};

#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new();

fn main() -> ExitCode {
    let mut report = Report::from_args();
    rows::writing::report(&mut report);
    report.time(
        &Case::new("rewind 8 frames of 1M and replay")
            .contender("history", rows::rollback::by_history)
            .contender("memcpy", rows::rollback::by_copying)
            .contender(FLOOR, rows::rollback_floor::by_undo_log)
            .speed_beside_floor(30.0, "history", "memcpy"),
    );
    rows::bookkeeping::report(&mut report);
    rows::memory::report(&mut report, &HEAP);
    rows::past_reads::report(&mut report);
    rows::reclaiming::report(&mut report);
    report.finish()
}
