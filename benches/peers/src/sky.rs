//! sky_ecs, with prepared queries, chunks and accessors. It has no change detection.

use std::ops::Range;

use pagemark_workloads::*;
use sky_ecs::{EntityId, PreparedQuery, With, World};

pub const ENGINE: Engine = Engine::of::<Bodies>(names::SKY);

struct Position(Vector);
struct Velocity(Vector);
#[derive(Default)]
struct Extra {
    _value: Vector,
}
struct Tag<const N: usize>;

struct Bodies(World);

fn body(row: u32) -> (Position, Velocity) {
    (Position(start_of(row)), Velocity(SPEED))
}

/// Makes a job that reads the positions that a filter passes.
macro_rules! reader {
    ($filter:ty) => {{
        let mut positions = PreparedQuery::<&Position, $filter>::new();
        job(move |Bodies(world), _| {
            let mut sum = 0;
            positions.for_each_chunk(&*world, |chunk| {
                sum += chunk.iter().map(|at| digest(&at.0)).sum::<u64>();
            });
            sum
        })
    }};
}

impl Ecs for Bodies {
    type Entity = EntityId;

    fn new() -> Self {
        Self(World::new())
    }

    fn spawn(&mut self, rows: Range<u32>, ids: &mut Vec<EntityId>) {
        ids.extend(rows.map(|row| self.0.spawn(body(row))));
    }

    /// Its bulk call returns no ids. Only in an empty world can they be listed without a search.
    fn spawn_batch(&mut self, rows: Range<u32>, ids: &mut Vec<EntityId>) {
        if self.0.entity_count() == 0 {
            self.fill(rows, true);
            self.0.entities().for_each(|entity| ids.push(entity));
        } else {
            self.spawn(rows, ids);
        }
    }

    fn fill(&mut self, rows: Range<u32>, batch: bool) {
        if batch {
            self.0.spawn_batch(rows.map(body));
        } else {
            rows.for_each(|row| _ = self.0.spawn(body(row)));
        }
    }

    fn tag(&mut self, entity: EntityId, tag: usize) {
        fn insert<const N: usize>(world: &mut World, entity: EntityId) {
            world.insert(entity, Tag::<N>);
        }
        for_each_tag!(insert)[tag](&mut self.0, entity);
    }

    fn job(&mut self, op: Op) -> Option<Job<Self>> {
        let mut movers = PreparedQuery::<(&mut Position, &Velocity)>::new();
        match op {
            Op::Read => reader!(()),
            // It has no iterator.
            Op::WriteInLoop | Op::WriteInForEach => job(move |Self(world), _| {
                movers.for_each(world, |position, velocity| {
                    advance(&mut position.0, &velocity.0)
                });
                0
            }),
            Op::WriteSlices => job(move |Self(world), _| {
                movers.for_each_chunk(world, |positions, velocities| {
                    advance_all(positions, velocities, |p| &mut p.0, |v| &v.0);
                });
                0
            }),
            Op::Get => job(|Self(world), entities| {
                let get = |&entity| world.get::<Position>(entity).expect("it is a body");
                entities.iter().map(get).map(|at| digest(&at.0)).sum()
            }),
            Op::GetMut => each(|Self(world), entity| {
                nudge(&mut world.get_mut::<Position>(entity).expect("it is a body").0);
            }),
            Op::QueryGetMut => job(|Self(world), entities| {
                let mut positions = world.accessor_mut::<Position>();
                for &entity in entities {
                    nudge(&mut positions.get_mut(entity).expect("it is a body").0);
                }
                0
            }),
            Op::Despawn => each(|Self(world), entity| _ = world.despawn(entity)),
            Op::Insert(Addition::Vector) => {
                each(|Self(world), entity| _ = world.insert(entity, Extra::default()))
            }
            Op::Remove(Addition::Vector) => {
                each(|Self(world), entity| _ = world.remove::<Extra>(entity))
            }
            Op::Holders(Addition::Vector) => reader!(With<Extra>),
            _ => None,
        }
    }
}
