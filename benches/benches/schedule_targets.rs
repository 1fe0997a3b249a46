//! Prints the target table of systems and schedules.

use std::process::ExitCode;

use pagemark_benches::{harness::Report, schedules};

fn main() -> ExitCode {
    let mut report = Report::from_args();
    for case in schedules::targets(1) {
        report.time(&case);
    }
    report.finish()
}
