//! The harness can fail a contender.

use std::thread::sleep;
use std::time::Duration;

use pagemark_harness::{Case, Limit, Report, Target, Workload};

#[derive(Default)]
struct Nap {
    before: Duration,
    during: Duration,
    checksum: u64,
}

impl Workload for Nap {
    fn prepare(&mut self) {
        sleep(self.before);
    }

    fn run(&mut self) {
        sleep(self.during);
    }

    fn checksum(&mut self) -> u64 {
        self.checksum
    }
}

fn results(report: &Report) -> Vec<String> {
    let text = report.to_string();
    let last_cells = text.lines().filter_map(|line| line.rsplit('|').nth(1));
    last_cells.skip(2).map(|cell| cell.trim().into()).collect()
}

#[test]
fn targets_judge_the_run_without_its_set_up() {
    let nap = |before, during| -> Box<dyn Workload> {
        Box::new(Nap {
            before: Duration::from_millis(before),
            during: Duration::from_millis(during),
            checksum: 0,
        })
    };
    let case = Case::new("nap")
        .contender("quick", move || nap(2, 0))
        .contender("slow", move || nap(0, 1))
        .target(Target::speed_at_least(2.0, "quick", "slow"))
        .target(Target::time_at_most(2.0, "slow", "quick"))
        .target(Target::speed_at_least(2.0, "quick", "absent"));
    let mut report = Report::default();
    report.time(&case);
    assert_eq!(results(&report), ["met", "**missed**", "not measured"]);
}

#[test]
fn figures_are_judged_as_shown() {
    let mut report = Report::default();
    report.figure("within", Limit::AtMost(8.0), || 8.001);
    report.figure("beyond", Limit::AtMost(8.0), || 8.01);
    assert_eq!(results(&report), ["met", "**missed**"]);
}

#[test]
#[should_panic(expected = "nap: odd and even did different work")]
fn different_checksums_stop_the_run() {
    let nap = |checksum| -> Box<dyn Workload> {
        Box::new(Nap {
            checksum,
            ..Nap::default()
        })
    };
    let case = Case::new("nap")
        .contender("even", move || nap(0))
        .contender("odd", move || nap(1));
    Report::default().time(&case);
}
