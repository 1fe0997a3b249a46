//! hecs, with prepared queries and views, column batches, and its `ChangeTracker`, which compares
//! every value with a copy.

use std::ops::Range;

use hecs::{ChangeTracker, ColumnBatchType, Entity, PreparedQuery, With, World};
use pagemark_workloads::*;

pub const ENGINE: Engine = Engine::of::<Bodies>(names::HECS);

#[derive(Clone, PartialEq)]
struct Position(Vector);
struct Velocity(Vector);
#[derive(Default)]
struct Extra {
    _value: Vector,
}
struct Tag<const N: usize>;

struct Bodies(World);

impl Ecs for Bodies {
    type Entity = Entity;

    fn new() -> Self {
        Self(World::new())
    }

    fn spawn(&mut self, rows: Range<u32>, ids: &mut Vec<Entity>) {
        ids.extend(rows.map(|row| self.0.spawn((Position(start_of(row)), Velocity(SPEED)))));
    }

    fn spawn_batch(&mut self, rows: Range<u32>, ids: &mut Vec<Entity>) {
        let mut columns = ColumnBatchType::new();
        columns.add::<Position>().add::<Velocity>();
        let batch = columns.into_batch(rows.len() as u32);
        {
            let mut positions = batch.writer().expect("it was added");
            rows.clone()
                .for_each(|row| _ = positions.push(Position(start_of(row))));
            let mut velocities = batch.writer().expect("it was added");
            rows.for_each(|_| _ = velocities.push(Velocity(SPEED)));
        }
        ids.extend(
            self.0
                .spawn_column_batch(batch.build().expect("it is full")),
        );
    }

    fn tag(&mut self, entity: Entity, tag: usize) {
        fn insert<const N: usize>(world: &mut World, entity: Entity) {
            world.insert_one(entity, Tag::<N>).expect("it is alive");
        }
        for_each_tag!(insert)[tag](&mut self.0, entity);
    }

    fn job(&mut self, op: Op) -> Option<Job<Self>> {
        let mut movers = PreparedQuery::<(&mut Position, &Velocity)>::new();
        match op {
            Op::Changed => {
                let mut tracker = ChangeTracker::<Position>::new();
                job(move |Self(world), _| {
                    let mut changes = tracker.track(world);
                    changes.changed().map(|(_, _, at)| digest(&at.0)).sum()
                })
            }
            Op::Read => {
                let mut positions = PreparedQuery::<&Position>::new();
                job(move |Self(world), _| positions.query_mut(world).map(|at| digest(&at.0)).sum())
            }
            Op::WriteInLoop => job(move |Self(world), _| {
                for (position, velocity) in movers.query_mut(world) {
                    advance(&mut position.0, &velocity.0);
                }
                0
            }),
            Op::WriteInForEach => job(move |Self(world), _| {
                let movers = movers.query_mut(world);
                movers.for_each(|(position, velocity)| advance(&mut position.0, &velocity.0));
                0
            }),
            Op::WriteSlices => job(|Self(world), _| {
                for table in world.archetypes() {
                    let columns = table.get::<&mut Position>().zip(table.get::<&Velocity>());
                    if let Some((mut positions, velocities)) = columns {
                        advance_all(&mut positions, &velocities, |p| &mut p.0, |v| &v.0);
                    }
                }
                0
            }),
            // Unlike `World::get`, `query_one_mut` takes no lock.
            Op::Get => job(|Self(world), entities| {
                let get = |&entity| {
                    digest(
                        &world
                            .query_one_mut::<&Position>(entity)
                            .expect("it is a body")
                            .0,
                    )
                };
                entities.iter().map(get).sum()
            }),
            Op::GetMut => each(|Self(world), entity| {
                nudge(
                    &mut world
                        .query_one_mut::<&mut Position>(entity)
                        .expect("it is a body")
                        .0,
                );
            }),
            Op::QueryGetMut | Op::WriteListed => {
                let mut positions = PreparedQuery::<&mut Position>::new();
                job(move |Self(world), entities| {
                    let mut view = positions.view_mut(world);
                    for &entity in entities {
                        nudge(&mut view.get_mut(entity).expect("it is a body").0);
                    }
                    0
                })
            }
            Op::Despawn => each(|Self(world), entity| _ = world.despawn(entity)),
            Op::Insert(Addition::Vector) => {
                each(|Self(world), entity| _ = world.insert_one(entity, Extra::default()))
            }
            Op::Remove(Addition::Vector) => {
                each(|Self(world), entity| _ = world.remove_one::<Extra>(entity))
            }
            Op::Holders(Addition::Vector) => job(|Self(world), _| {
                let holders = world.query_mut::<With<&Position, &Extra>>();
                holders.into_iter().map(|at| digest(&at.0)).sum()
            }),
            _ => None,
        }
    }
}
