//! Compiles the text in `workloads/shared/` for each of pagemark's modes.

#![expect(clippy::duplicate_mod, reason = "every mode runs the same text")]

use pagemark_workloads::{
    Addition, Engine, Job, Op, advance_all, components, digest, each, job, names,
};

pub const ENGINES: &[Engine] = &[
    Engine::of::<untracked::everyday::Bodies>(names::UNTRACKED),
    Engine::of::<default::everyday::Bodies>(names::DEFAULT),
    Engine::of::<indexed::everyday::Bodies>(names::INDEXED),
    Engine::of::<batches::everyday::Bodies>(names::BATCHES),
    Engine::of::<default_sparse::everyday::Bodies>(names::DEFAULT_SPARSE),
    Engine::of::<indexed_sparse::everyday::Bodies>(names::INDEXED_SPARSE),
];

/// Gives the shared text what it needs of its parent.
macro_rules! mode {
    ($change:tt, $storage:tt, tracked: $tracked:literal, $($jobs:expr),*) => {
        use super::*;

        components!(
            pagemark,
            [change = $change, storage = $storage],
            [change = $change, storage = "SparseSet"]
        );

        const TRACKED: bool = $tracked;
        const JOBS: &[everyday::Jobs] = &[$($jobs,)* write_slices];

        pub trait Insertable: ecs::Bundle + Default {}
        impl<B: ecs::Bundle + Default> Insertable for B {}

        fn write_slices(world: &mut ecs::World, op: Op) -> Option<Job<everyday::Bodies>> {
            if op != Op::WriteSlices {
                return None;
            }
            let mut movers = world.query::<(&mut Position, &Velocity)>();
            job(move |everyday::Bodies(world), _| {
                for (mut positions, velocities) in movers.slices_mut(world) {
                    advance_all(&mut positions, velocities, |p| &mut p.0, |v| &v.0);
                }
                0
            })
        }

        fn insert<B: Insertable>() -> Option<Job<everyday::Bodies>> {
            each(|everyday::Bodies(world), entity| _ = world.entity_mut(entity).insert(B::default()))
        }
    };
}

#[path = "../../workloads/shared"]
mod untracked {
    pub mod everyday;
    mode!("none", "Table", tracked: false, everyday::jobs);
}

#[path = "../../workloads/shared"]
mod default {
    mod changes;
    pub mod everyday;
    mod wide;
    mode!("default", "Table", tracked: true, everyday::jobs, changes::jobs, wide::jobs);
}

#[path = "../../workloads/shared"]
mod indexed {
    mod changes;
    pub mod everyday;
    mod wide;
    mode!("indexed", "Table", tracked: true, everyday::jobs, changes::jobs, wide::jobs, changed_slices);

    fn changed_slices(world: &mut ecs::World, op: Op) -> Option<Job<everyday::Bodies>> {
        if op != Op::ChangedSlices {
            return None;
        }
        let mut changed = world.query_filtered::<&Position, ecs::Changed<Position>>();
        job(move |everyday::Bodies(world), _| {
            changed
                .slices(world)
                .flatten()
                .map(|at| digest(&at.0))
                .sum()
        })
    }
}

#[path = "../../workloads/shared"]
mod batches {
    mod changes;
    pub mod everyday;
    mode!("default", "Table", tracked: true, edits, everyday::jobs, changes::jobs);

    fn edits(_: &mut ecs::World, op: Op) -> Option<Job<everyday::Bodies>> {
        match op {
            Op::Despawn => batch(|world, listed| world.despawn_batch(listed.iter().copied())),
            _ => of::<Extra<0>>(op, Addition::Vector)
                .or_else(|| of::<SparseExtra>(op, Addition::Sparse)),
        }
    }

    fn of<B: Insertable>(op: Op, addition: Addition) -> Option<Job<everyday::Bodies>> {
        if op == Op::Insert(addition) {
            batch(|world, listed| {
                world.try_insert_batch(listed.iter().map(|&it| (it, B::default())))
            })
        } else if op == Op::Remove(addition) {
            batch(|world, listed| world.remove_batch::<B>(listed.iter().copied()))
        } else {
            None
        }
    }

    fn batch(edit: fn(&mut ecs::World, &[ecs::Entity]) -> usize) -> Option<Job<everyday::Bodies>> {
        job(move |everyday::Bodies(world), listed| {
            edit(world, listed);
            0
        })
    }
}

#[path = "../../workloads/shared"]
mod default_sparse {
    mod changes;
    pub mod everyday;
    mode!("default", "SparseSet", tracked: true, everyday::jobs, changes::jobs);
}

#[path = "../../workloads/shared"]
mod indexed_sparse {
    mod changes;
    pub mod everyday;
    mode!("indexed", "SparseSet", tracked: true, everyday::jobs, changes::jobs);
}
