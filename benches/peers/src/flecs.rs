//! flecs, with cached queries and bulk creation. It knows only which tables changed, so a reader of
//! changes compares the rows of those with a copy.

use std::ops::Range;

use flecs_ecs::prelude::*;
use pagemark_workloads::{
    Addition, Ecs, Engine, Job, Op, SPEED, Vector, advance, advance_all, digest, each, job, names,
    nudge, start_of, take_if_different,
};

pub const ENGINE: Engine = Engine::of::<Bodies>(names::FLECS);

#[derive(Component, Clone, Copy)]
struct Position(Vector);
#[derive(Component, Clone, Copy)]
struct Velocity(Vector);
#[derive(Component, Clone, Copy, Default)]
struct LastSeen(Vector);
#[derive(Component, Clone, Copy, Default)]
struct Extra {
    _value: Vector,
}
#[derive(Component, Clone, Copy, Default)]
struct SparseExtra {
    _value: Vector,
}

struct Bodies {
    world: World,
    tags: Vec<Entity>,
    tracking: bool,
}

impl Bodies {
    #[inline]
    fn view(&self, entity: Entity) -> EntityView<'_> {
        self.world.entity_from_id(entity)
    }
}

impl Ecs for Bodies {
    type Entity = Entity;

    fn new() -> Self {
        let world = World::new();
        world.component::<Position>();
        world.component::<Velocity>();
        Self {
            world,
            tags: Vec::new(),
            tracking: false,
        }
    }

    fn spawn(&mut self, rows: Range<u32>, ids: &mut Vec<Entity>) {
        let spawn = |row| {
            self.world
                .entity()
                .set(Position(start_of(row)))
                .set(Velocity(SPEED))
        };
        ids.extend(rows.map(|row| spawn(row).id()));
    }

    fn spawn_batch(&mut self, rows: Range<u32>, ids: &mut Vec<Entity>) {
        let positions: Vec<_> = rows.map(|row| Position(start_of(row))).collect();
        let velocities = vec![Velocity(SPEED); positions.len()];
        let mut bulk = self.world.entity_bulk(positions.len() as u32);
        ids.extend(bulk.set(&positions).set(&velocities).build());
    }

    fn tag(&mut self, entity: Entity, tag: usize) {
        while self.tags.len() <= tag {
            self.tags.push(self.world.component_untyped().id());
        }
        self.view(entity).add(self.tags[tag]);
    }

    fn job(&mut self, op: Op) -> Option<Job<Self>> {
        let world = &self.world;
        let movers = || {
            world
                .query::<(&mut Position, &Velocity)>()
                .set_cached()
                .build()
        };
        match op {
            Op::Changed => {
                self.tracking = true;
                changed(world)
            }
            Op::Read => {
                let positions = world.query::<&Position>().set_cached().build();
                job(move |_, _| {
                    let mut sum = 0;
                    positions.run(|mut tables| {
                        while tables.next() {
                            let column = tables.field::<Position>(0);
                            sum += column
                                .as_slice()
                                .iter()
                                .map(|at| digest(&at.0))
                                .sum::<u64>();
                        }
                    });
                    sum
                })
            }
            Op::WriteInLoop => {
                let movers = movers();
                job(move |_, _| {
                    movers.run(|mut tables| {
                        while tables.next() {
                            let mut positions = tables.field_mut::<Position>(0);
                            let velocities = tables.field::<Velocity>(1);
                            for row in tables.iter() {
                                advance(&mut positions[row].0, &velocities[row].0);
                            }
                        }
                    });
                    0
                })
            }
            Op::WriteInForEach => {
                let movers = movers();
                job(move |_, _| {
                    movers.each(|(position, velocity)| advance(&mut position.0, &velocity.0));
                    0
                })
            }
            Op::WriteSlices => {
                let movers = movers();
                job(move |_, _| {
                    movers.run(|mut tables| {
                        while tables.next() {
                            let mut positions = tables.field_mut::<Position>(0);
                            let velocities = tables.field::<Velocity>(1);
                            let (positions, velocities) =
                                (positions.as_mut_slice(), velocities.as_slice());
                            advance_all(positions, velocities, |p| &mut p.0, |v| &v.0);
                        }
                    });
                    0
                })
            }
            Op::Get => job(|bodies: &mut Self, entities| {
                let get = |&entity| bodies.view(entity).get::<&Position>(|at| digest(&at.0));
                entities.iter().map(get).sum()
            }),
            // A write through `get` is seen only if it is announced.
            Op::GetMut if self.tracking => each(|bodies: &mut Self, entity| {
                let body = bodies.view(entity);
                body.get::<&mut Position>(|at| nudge(&mut at.0));
                body.modified(Position::id());
            }),
            Op::GetMut => each(|bodies: &mut Self, entity| {
                bodies
                    .view(entity)
                    .get::<&mut Position>(|at| nudge(&mut at.0));
            }),
            Op::Despawn => each(|bodies: &mut Self, entity| bodies.view(entity).destruct()),
            Op::Insert(Addition::Vector) => {
                each(|bodies: &mut Self, entity| _ = bodies.view(entity).set(Extra::default()))
            }
            Op::Remove(Addition::Vector) => {
                each(|bodies: &mut Self, entity| _ = bodies.view(entity).remove(Extra::id()))
            }
            Op::Holders(Addition::Vector) => holders(world, world.component::<Extra>().id()),
            Op::Insert(Addition::Sparse) => {
                world
                    .component::<SparseExtra>()
                    .add_trait::<flecs::DontFragment>();
                each(|bodies: &mut Self, entity| {
                    _ = bodies.view(entity).set(SparseExtra::default())
                })
            }
            Op::Remove(Addition::Sparse) => {
                each(|bodies: &mut Self, entity| _ = bodies.view(entity).remove(SparseExtra::id()))
            }
            Op::Holders(Addition::Sparse) => holders(world, world.component::<SparseExtra>().id()),
            _ => None,
        }
    }
}

fn changed(world: &World) -> Option<Job<Bodies>> {
    let mut entities = Vec::new();
    world.each_entity::<&Position>(|entity, _| entities.push(entity.id()));
    for entity in entities {
        world.entity_from_id(entity).set(LastSeen::default());
    }
    // As an output, the copy does not count as a change itself.
    let mut builder = world.query::<&Position>();
    let suspects = builder
        .with(LastSeen::id())
        .set_out()
        .set_cached()
        .detect_changes()
        .build();
    job(move |_, _| {
        let mut sum = 0;
        suspects.run(|mut tables| {
            while tables.next() {
                if !tables.is_changed() {
                    tables.skip();
                    continue;
                }
                let positions = tables.field::<Position>(0);
                let mut copies = tables.field_mut::<LastSeen>(1);
                let rows = positions.as_slice().iter().zip(copies.as_mut_slice());
                sum += rows
                    .map(|(at, last)| take_if_different(&at.0, &mut last.0))
                    .sum::<u64>();
            }
        });
        sum
    })
}

fn holders(world: &World, addition: Entity) -> Option<Job<Bodies>> {
    let holders = world.query::<&Position>().with(addition).build();
    job(move |_, _| {
        let mut sum = 0;
        holders.each(|at| sum += digest(&at.0));
        sum
    })
}
