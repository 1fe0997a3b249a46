//! Prints the target tables of costs that must follow the job, and not the world around it.

mod beside_writer;
mod many_types;
mod nearest;
mod small_world;

use std::process::ExitCode;

use pagemark_harness::Report;

/// The contenders: a job where the world could make it slow, and the same job where it cannot.
const HARD: &str = "hard";
const EASY: &str = "easy";
/// "The same time", with room for noise.
const SAME: f64 = 1.25;

fn main() -> ExitCode {
    let mut report = Report::from_args();
    many_types::report(&mut report);
    small_world::report(&mut report);
    nearest::report(&mut report);
    beside_writer::report(&mut report);
    report.finish()
}
