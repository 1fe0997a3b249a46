//! shipyard, with views that are borrowed once for a whole job. All its storage is sparse.

use std::ops::Range;

use pagemark_workloads::*;
use shipyard::{
    AddComponent, Component, Delete, EntitiesViewMut, EntityId, Get, IntoIter, View, ViewMut,
    World, track,
};

pub const ENGINE: Engine = Engine::of::<Bodies>(names::SHIPYARD);

#[derive(Component)]
struct Position(Vector);
#[derive(Component)]
struct Velocity(Vector);
#[derive(Component, Default)]
struct Extra {
    _value: Vector,
}
#[derive(Component)]
struct Tag<const N: usize>;

struct Bodies {
    world: World,
    tracking: bool,
}

fn body(row: u32) -> (Position, Velocity) {
    (Position(start_of(row)), Velocity(SPEED))
}

/// Makes a job of a system that takes the listed entities and then its views.
macro_rules! system {
    (|$entities:pat_param, $($view:ident: $kind:ty),*| $body:expr) => {
        job(|bodies: &mut Bodies, $entities| {
            #[allow(unused_mut, reason = "only some views are written")]
            bodies.world.run(|$(mut $view: $kind),*| $body)
        })
    };
}

impl Ecs for Bodies {
    type Entity = EntityId;

    fn new() -> Self {
        Self {
            world: World::new(),
            tracking: false,
        }
    }

    fn spawn(&mut self, rows: Range<u32>, ids: &mut Vec<EntityId>) {
        let views = self
            .world
            .borrow::<(EntitiesViewMut, ViewMut<Position>, ViewMut<Velocity>)>();
        let (mut entities, mut positions, mut velocities) = views.expect("nothing is borrowed");
        ids.extend(
            rows.map(|row| entities.add_entity((&mut positions, &mut velocities), body(row))),
        );
    }

    fn spawn_batch(&mut self, rows: Range<u32>, ids: &mut Vec<EntityId>) {
        ids.extend_from_slice(self.world.bulk_add_entity(rows.map(body)).as_slice());
    }

    fn tag(&mut self, entity: EntityId, tag: usize) {
        fn insert<const N: usize>(world: &mut World, entity: EntityId) {
            world.add_component(entity, Tag::<N>);
        }
        for_each_tag!(insert)[tag](&mut self.world, entity);
    }

    fn end_frame(&mut self) {
        if self.tracking {
            self.world
                .run(|positions: ViewMut<Position, track::Modification>| {
                    positions.clear_all_modified();
                });
        }
    }

    fn job(&mut self, op: Op) -> Option<Job<Self>> {
        match op {
            Op::Changed => {
                self.tracking = true;
                self.world.track_modification::<Position>();
                system!(|_, positions: View<Position, track::Modification>| {
                    positions.modified().iter().map(|at| digest(&at.0)).sum()
                })
            }
            Op::WriteInForEach if self.tracking => {
                system!(|_,
                         positions: ViewMut<Position, track::Modification>,
                         velocities: View<Velocity>| {
                    let movers = (&mut positions, &velocities).iter();
                    movers
                        .for_each(|(mut position, velocity)| advance(&mut position.0, &velocity.0));
                    0
                })
            }
            Op::Read => system!(|_, positions: View<Position>| {
                positions.as_slice().iter().map(|at| digest(&at.0)).sum()
            }),
            Op::WriteInLoop => system!(
                |_, positions: ViewMut<Position>, velocities: View<Velocity>| {
                    for (position, velocity) in (&mut positions, &velocities).iter() {
                        advance(&mut position.0, &velocity.0);
                    }
                    0
                }
            ),
            Op::WriteInForEach => system!(
                |_, positions: ViewMut<Position>, velocities: View<Velocity>| {
                    let movers = (&mut positions, &velocities).iter();
                    movers.for_each(|(position, velocity)| advance(&mut position.0, &velocity.0));
                    0
                }
            ),
            Op::Get => job(|bodies: &mut Self, entities| {
                let get = |&entity| bodies.world.get::<&Position>(entity).expect("it is a body");
                entities.iter().map(get).map(|at| digest(&at.0)).sum()
            }),
            Op::GetMut if self.tracking => {
                system!(
                    |entities, positions: ViewMut<Position, track::Modification>| {
                        for &entity in entities {
                            nudge(&mut (&mut positions).get(entity).expect("it is a body").0);
                        }
                        0
                    }
                )
            }
            Op::GetMut => each(|bodies: &mut Self, entity| {
                nudge(
                    &mut bodies
                        .world
                        .get::<&mut Position>(entity)
                        .expect("it is a body")
                        .0,
                );
            }),
            Op::QueryGetMut => system!(|entities, positions: ViewMut<Position>| {
                entities
                    .iter()
                    .for_each(|&entity| nudge(&mut positions[entity].0));
                0
            }),
            Op::Despawn => each(|bodies: &mut Self, entity| _ = bodies.world.delete_entity(entity)),
            Op::Insert(Addition::Vector | Addition::Sparse) => {
                system!(|entities, extras: ViewMut<Extra>| {
                    for &entity in entities {
                        extras.add_component_unchecked(entity, Extra::default());
                    }
                    0
                })
            }
            Op::Remove(Addition::Vector | Addition::Sparse) => {
                system!(|entities, extras: ViewMut<Extra>| {
                    entities
                        .iter()
                        .for_each(|&entity| _ = extras.delete(entity));
                    0
                })
            }
            Op::Holders(Addition::Vector | Addition::Sparse) => {
                system!(|_, positions: View<Position>, extras: View<Extra>| {
                    (&positions, &extras)
                        .iter()
                        .map(|(at, _)| digest(&at.0))
                        .sum()
                })
            }
            _ => None,
        }
    }
}
