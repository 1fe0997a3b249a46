//! Prints the target tables of value indexes.

#[path = "index_targets"]
mod rows {
    pub mod costs;
    mod key_floor;
    pub mod look_ups;
    pub mod proximity;
    #[cfg(feature = "peers")]
    mod trees;
    pub mod upkeep;
}

use std::process::ExitCode;

use pagemark::prelude::*;
use pagemark_benches::harness::{CountingAllocator, Report};

#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new();

const ENTITIES: usize = 1_000_000;
const PAGEMARK: &str = "pagemark";

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[index]
struct NetId(u64);

/// Unique keys in no order.
fn key(serial: usize) -> u64 {
    (serial as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn world_of_ids() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let ids = (0..ENTITIES).map(|serial| NetId(key(serial)));
    let entities = world.spawn_batch(ids).collect();
    (world, entities)
}

fn main() -> ExitCode {
    let mut report = Report::from_args();
    rows::upkeep::report(&mut report);
    rows::look_ups::report(&mut report);
    rows::proximity::report(&mut report);
    rows::costs::report(&mut report, &HEAP);
    report.finish()
}
