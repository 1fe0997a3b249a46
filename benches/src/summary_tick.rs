//! Reads changes as bevy_ecs's `summary_tick` is meant to be used. `Changed` ignores the summary,
//! so the reader walks the tables itself and skips those that were not written.

use bevy_ecs::change_detection::ContiguousRef;
use bevy_ecs::prelude::*;

use super::Position;
use super::workloads::{self, population::Digest, reading::Reading};
use crate::harness::Workload;
use crate::work::Work;

pub fn build(work: Work) -> Box<dyn Workload> {
    match work {
        Work::ReadChanged {
            rows,
            archetypes,
            changes,
        } => Box::new(Reading::after(changes, rows, archetypes, reader)),
        _ => workloads::build(work),
    }
}

fn reader(world: &mut World) -> impl FnMut(&World) -> Digest + use<> {
    let mut query = world.query::<Ref<Position>>();
    move |world| {
        let mut digest = Digest::default();
        for table in query
            .contiguous_iter(world)
            .expect("positions are in tables")
        {
            let (positions, ticks) = ContiguousRef::split(table);
            if ticks.summary_tick_is_changed() == Some(false) {
                continue;
            }
            for (position, changed) in positions.iter().zip(ticks.is_changed_iter()) {
                if changed {
                    digest.add(position);
                }
            }
        }
        digest
    }
}
