//! bevy_ecs runs the text in `workloads/shared/`, and its own bulk calls where it has them.

#![expect(clippy::duplicate_mod, reason = "every mode runs the same text")]

use bevy_ecs::bundle::{Bundle, NoBundleEffect};
use bevy_ecs::change_detection::ContiguousRef;
use bevy_ecs::prelude::{Ref, World};
use pagemark_workloads::{Engine, Job, Op, advance_all, components, digest, job, names};

pub const ENGINES: &[Engine] = &[
    Engine::of::<table::everyday::Bodies>(names::BEVY),
    Engine::of::<summary::everyday::Bodies>(names::BEVY_SUMMARY),
    Engine::of::<sparse::everyday::Bodies>(names::BEVY_SPARSE),
];

/// Gives the shared text what it needs of its parent.
macro_rules! mode {
    ([$($attribute:tt)*], $($jobs:expr),*) => {
        use everyday::Bodies;

        use super::*;

        components!(bevy_ecs, [$($attribute)*], [storage = "SparseSet"]);

        const TRACKED: bool = true;
        const JOBS: &[everyday::Jobs] = &[$($jobs),*];

        pub trait Insertable: Bundle<Effect: NoBundleEffect> + Default {}
        impl<B: Bundle<Effect: NoBundleEffect> + Default> Insertable for B {}

        fn insert<B: Insertable>() -> Option<Job<Bodies>> {
            job(|Bodies(world), entities| {
                world.insert_batch(entities.iter().map(|&entity| (entity, B::default())));
                0
            })
        }
    };
}

#[path = "../../workloads/shared"]
mod table {
    mod changes;
    mod commands;
    pub mod everyday;
    mod wide;
    mode!(
        [storage = "Table"],
        everyday::jobs,
        changes::jobs,
        commands::jobs,
        wide::jobs,
        slices
    );

    fn slices(world: &mut World, op: Op) -> Option<Job<Bodies>> {
        if op != Op::WriteSlices {
            return None;
        }
        let mut movers = world.query::<(&mut Position, &Velocity)>();
        job(move |Bodies(world), _| {
            let tables = movers
                .contiguous_iter_mut(world)
                .expect("both are in tables");
            for (mut positions, velocities) in tables {
                advance_all(&mut positions, velocities, |p| &mut p.0, |v| &v.0);
            }
            0
        })
    }
}

#[path = "../../workloads/shared"]
mod summary {
    pub mod everyday;
    mode!([summary_tick], everyday::jobs, changed);

    /// `Changed` ignores the summary, so this reader walks the tables and skips the unwritten ones.
    fn changed(world: &mut World, op: Op) -> Option<Job<Bodies>> {
        if op != Op::Changed {
            return None;
        }
        let mut positions = world.query::<Ref<Position>>();
        job(move |Bodies(world), _| {
            let mut sum = 0;
            for table in positions
                .contiguous_iter(world)
                .expect("they are in tables")
            {
                let (positions, ticks) = ContiguousRef::split(table);
                if ticks.summary_tick_is_changed() == Some(false) {
                    continue;
                }
                for (position, changed) in positions.iter().zip(ticks.is_changed_iter()) {
                    if changed {
                        sum += digest(&position.0);
                    }
                }
            }
            sum
        })
    }
}

#[path = "../../workloads/shared"]
mod sparse {
    mod changes;
    pub mod everyday;
    mode!([storage = "SparseSet"], everyday::jobs, changes::jobs);
}
