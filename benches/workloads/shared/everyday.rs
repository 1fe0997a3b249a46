//! The work in the API that pagemark and bevy_ecs share. The parent module picks the crate as `ecs`,
//! declares the components, and lists where to look for `JOBS`.

use std::ops::{DerefMut, Range};

use pagemark_workloads::{
    Addition, Ecs, Job, Op, SPEED, advance, digest, each, for_each_tag, job, nudge, start_of,
};

use super::ecs::*;
use super::{Extra, Insertable, JOBS, Position, SparseExtra, TRACKED, Velocity};

pub struct Bodies(pub World);

/// Makes the job for an operation, or leaves it to the next in the list.
pub type Jobs = fn(&mut World, Op) -> Option<Job<Bodies>>;

#[derive(Component)]
struct Tag<const N: usize>;

fn body(row: u32) -> (Position, Velocity) {
    (Position(start_of(row)), Velocity(SPEED))
}

impl Ecs for Bodies {
    type Entity = Entity;

    const ALWAYS_TRACKS: bool = TRACKED;

    fn new() -> Self {
        Self(World::new())
    }

    fn spawn(&mut self, rows: Range<u32>, ids: &mut Vec<Entity>) {
        ids.extend(rows.map(|row| self.0.spawn(body(row)).id()));
    }

    fn spawn_batch(&mut self, rows: Range<u32>, ids: &mut Vec<Entity>) {
        ids.extend(self.0.spawn_batch(rows.map(body)));
    }

    fn fill(&mut self, rows: Range<u32>, batch: bool) {
        if batch {
            self.0.spawn_batch(rows.map(body));
        } else {
            rows.for_each(|row| _ = self.0.spawn(body(row)));
        }
    }

    fn tag(&mut self, entity: Entity, tag: usize) {
        fn insert<const N: usize>(world: &mut World, entity: Entity) {
            world.entity_mut(entity).insert(Tag::<N>);
        }
        for_each_tag!(insert)[tag](&mut self.0, entity);
    }

    fn end_frame(&mut self) {
        self.0.clear_trackers();
    }

    fn job(&mut self, op: Op) -> Option<Job<Self>> {
        JOBS.iter().find_map(|jobs| jobs(&mut self.0, op))
    }
}

pub fn jobs(world: &mut World, op: Op) -> Option<Job<Bodies>> {
    access(world, op).or_else(|| edits(world, op))
}

/// The jobs that read and write values.
pub fn access(world: &mut World, op: Op) -> Option<Job<Bodies>> {
    match op {
        Op::Read => reader!(world, ()),
        Op::WriteInLoop => {
            let mut movers = world.query::<(&mut Position, &Velocity)>();
            job(move |Bodies(world), _| {
                for (mut position, velocity) in movers.iter_mut(world) {
                    advance(&mut position.0, &velocity.0);
                }
                0
            })
        }
        Op::WriteInForEach => {
            let mut movers = world.query::<(&mut Position, &Velocity)>();
            job(move |Bodies(world), _| {
                let movers = movers.iter_mut(world);
                movers.for_each(|(mut position, velocity)| advance(&mut position.0, &velocity.0));
                0
            })
        }
        Op::Get => job(|Bodies(world), entities| {
            let get = |&entity| world.get::<Position>(entity).expect("it is a body");
            entities.iter().map(get).map(|at| digest(&at.0)).sum()
        }),
        Op::GetMut => each(|Bodies(world), entity| {
            nudge(&mut world.get_mut::<Position>(entity).expect("it is a body").0);
        }),
        Op::QueryGetMut => {
            let mut positions = world.query::<&mut Position>();
            job(move |Bodies(world), entities| {
                let mut positions = positions.query_mut(world);
                for &entity in entities {
                    nudge(&mut positions.get_mut(entity).expect("it is a body").0);
                }
                0
            })
        }
        Op::WriteListed => {
            let mut positions = world.query::<&mut Position>();
            job(move |Bodies(world), entities| {
                let mut listed = positions.iter_many_mut(world, entities);
                while let Some(position) = listed.fetch_next() {
                    nudge(&mut position.expect("it is a body").0);
                }
                0
            })
        }
        Op::WriteFieldsInLoop => {
            let mut movers = world.query::<(&mut Position, &Velocity)>();
            job(move |Bodies(world), _| {
                for mover in movers.iter_mut(world) {
                    advance_each_field(mover);
                }
                0
            })
        }
        Op::WriteFieldsInForEach => {
            let mut movers = world.query::<(&mut Position, &Velocity)>();
            job(move |Bodies(world), _| {
                movers.iter_mut(world).for_each(advance_each_field);
                0
            })
        }
        _ => None,
    }
}

/// Marks the row three times, as most programs' text does.
#[inline]
fn advance_each_field((mut position, velocity): (impl DerefMut<Target = Position>, &Velocity)) {
    position.0[0] += velocity.0[0];
    position.0[1] += velocity.0[1];
    position.0[2] += velocity.0[2];
}

/// The jobs that despawn, insert and remove.
pub fn edits(world: &mut World, op: Op) -> Option<Job<Bodies>> {
    match op {
        Op::Despawn => each(|Bodies(world), entity| _ = world.despawn(entity)),
        _ => addition::<Extra<0>, Extra<0>>(world, op, Addition::Vector)
            .or_else(|| addition::<SparseExtra, SparseExtra>(world, op, Addition::Sparse)),
    }
}

/// The three jobs for a bundle `B`, which contains `C`.
pub fn addition<B: Insertable, C: Component>(
    world: &mut World,
    op: Op,
    addition: Addition,
) -> Option<Job<Bodies>> {
    match op {
        Op::Insert(asked) if asked == addition => super::insert::<B>(),
        Op::Remove(asked) if asked == addition => {
            each(|Bodies(world), entity| _ = world.entity_mut(entity).remove::<B>())
        }
        Op::Holders(asked) if asked == addition => reader!(world, With<C>),
        _ => None,
    }
}

/// Makes a job that reads what a filter passes. The crates do not share a name for its trait.
macro_rules! reader {
    ($world:ident, $filter:ty) => {{
        let mut positions = $world.query_filtered::<&Position, $filter>();
        job(move |Bodies(world), _| positions.iter(world).map(|at| digest(&at.0)).sum())
    }};
}
pub(super) use reader;
