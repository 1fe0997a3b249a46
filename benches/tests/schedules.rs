//! The workloads of schedules are held to their checksums at a small size.

use pagemark_benches::harness::check_agreement;

#[test]
fn every_schedule_does_the_same_work() {
    pagemark_benches::schedules::targets(1_000)
        .iter()
        .for_each(check_agreement);
}
