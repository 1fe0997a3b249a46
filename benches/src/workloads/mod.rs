//! The workloads, in the API that pagemark and bevy_ecs share. The parent module picks the crate.

pub(super) mod population;
pub(super) mod reading;
mod structure;
mod writing;

use super::{Part, Position, Velocity, ecs};
use crate::harness::Workload;
use crate::work::{BundleSize, Work};
use reading::Reading;
use structure::{AddRemove, Big, Small, Spawn, VeryBig};
use writing::{WriteAll, WriteAtRandom};

pub fn build(work: Work) -> Box<dyn Workload> {
    match work {
        Work::ReadChanged {
            rows,
            archetypes,
            changes,
        } => Box::new(Reading::after(changes, rows, archetypes, reading::changed)),
        Work::ReadAdded(rows) => Box::new(Reading::of_new_rows(rows, reading::added)),
        Work::WriteInLoop(rows) => Box::new(WriteAll::new(rows, writing::in_loop)),
        Work::WriteInForEach(rows) => Box::new(WriteAll::new(rows, writing::in_for_each)),
        Work::WriteAtRandom { rows, writes } => Box::new(WriteAtRandom::new(rows, writes)),
        Work::Spawn(rows) => Box::new(Spawn::new(rows)),
        Work::AddRemove(rows, BundleSize::Small) => Box::new(AddRemove::<Small>::new(rows)),
        Work::AddRemove(rows, BundleSize::Big) => Box::new(AddRemove::<Big>::new(rows)),
        Work::AddRemove(rows, BundleSize::VeryBig) => Box::new(AddRemove::<VeryBig>::new(rows)),
    }
}
