//! Criterion compares no checksums, so every workload is held to them here, at a small size.

use pagemark_benches::cases::{case, read_changed};
use pagemark_benches::engines::{SPARSE, TABLE};
use pagemark_benches::harness::check_agreement;
use pagemark_benches::work::{BundleSize, Changes, Work};

#[test]
fn every_engine_does_the_same_work() {
    let engines = [TABLE, SPARSE].concat();
    for work in [
        read_changed(1_000, 100, Changes::None),
        read_changed(1_000, 5, Changes::Clustered(50)),
        read_changed(1_000, 1, Changes::Scattered(50)),
        read_changed(1_000, 1, Changes::All),
        Work::ReadAdded(1_000),
        Work::WriteInLoop(1_000),
        Work::WriteInForEach(1_000),
        Work::WriteAtRandom {
            rows: 1_000,
            writes: 50,
        },
        Work::Spawn(1_000),
        Work::AddRemove(50, BundleSize::Small),
        Work::AddRemove(50, BundleSize::Big),
        Work::AddRemove(50, BundleSize::VeryBig),
    ] {
        check_agreement(&case(format!("{work:?}"), work, &engines));

        // Engines that all did nothing would agree too.
        let mut workload = (engines[0].build)(work);
        workload.prepare();
        workload.run();
        let idle = matches!(work, Work::ReadChanged { changes, .. } if changes == Changes::None);
        assert_eq!(workload.checksum() == 0, idle, "{work:?}");
    }
}

#[test]
fn every_schedule_does_the_same_work() {
    pagemark_benches::schedules::targets(1_000)
        .iter()
        .for_each(check_agreement);
}
