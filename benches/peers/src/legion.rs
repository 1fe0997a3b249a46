//! legion, with cached queries. It knows only which archetypes may have changed, so a reader of
//! changes compares the rows of those with a copy.

use std::ops::Range;

use legion::{Entity, EntityStore, IntoQuery, IntoSoa, World, component, maybe_changed};
use pagemark_workloads::*;

pub const ENGINE: Engine = Engine::of::<Bodies>(names::LEGION);

struct Position(Vector);
struct Velocity(Vector);
struct LastSeen(Vector);
#[derive(Default)]
struct Extra {
    _value: Vector,
}
struct Tag<const N: usize>;

struct Bodies(World);

impl Ecs for Bodies {
    type Entity = Entity;

    fn new() -> Self {
        Self(World::default())
    }

    fn spawn(&mut self, rows: Range<u32>, ids: &mut Vec<Entity>) {
        ids.extend(rows.map(|row| self.0.push((Position(start_of(row)), Velocity(SPEED)))));
    }

    fn spawn_batch(&mut self, rows: Range<u32>, ids: &mut Vec<Entity>) {
        let positions: Vec<_> = rows.clone().map(|row| Position(start_of(row))).collect();
        let velocities: Vec<_> = rows.map(|_| Velocity(SPEED)).collect();
        ids.extend_from_slice(self.0.extend((positions, velocities).into_soa()));
    }

    fn tag(&mut self, entity: Entity, tag: usize) {
        fn insert<const N: usize>(world: &mut World, entity: Entity) {
            world
                .entry(entity)
                .expect("it is alive")
                .add_component(Tag::<N>);
        }
        for_each_tag!(insert)[tag](&mut self.0, entity);
    }

    fn job(&mut self, op: Op) -> Option<Job<Self>> {
        let mut movers = <(&mut Position, &Velocity)>::query();
        match op {
            Op::Changed => {
                let entities: Vec<_> = Entity::query().iter(&self.0).copied().collect();
                for entity in entities {
                    let mut entry = self.0.entry(entity).expect("it is alive");
                    entry.add_component(LastSeen(Vector::default()));
                }
                let mut suspects =
                    <(&Position, &mut LastSeen)>::query().filter(maybe_changed::<Position>());
                job(move |Self(world), _| {
                    let mut sum = 0;
                    suspects.for_each_mut(world, |(at, last)| {
                        sum += take_if_different(&at.0, &mut last.0);
                    });
                    sum
                })
            }
            Op::Read => {
                let mut positions = <&Position>::query();
                job(move |Self(world), _| {
                    let tables = positions
                        .iter_chunks(world)
                        .map(|table| table.into_components());
                    tables.flatten().map(|at| digest(&at.0)).sum()
                })
            }
            Op::WriteInLoop => job(move |Self(world), _| {
                for (position, velocity) in movers.iter_mut(world) {
                    advance(&mut position.0, &velocity.0);
                }
                0
            }),
            Op::WriteInForEach => job(move |Self(world), _| {
                movers.for_each_mut(world, |(at, velocity)| advance(&mut at.0, &velocity.0));
                0
            }),
            Op::WriteSlices => job(move |Self(world), _| {
                for table in movers.iter_chunks_mut(world) {
                    let (positions, velocities) = table.into_components();
                    advance_all(positions, velocities, |p| &mut p.0, |v| &v.0);
                }
                0
            }),
            Op::Get => job(|Self(world), entities| {
                let get = |&entity| {
                    let entry = world.entry_ref(entity).expect("it is alive");
                    digest(&entry.into_component::<Position>().expect("it is a body").0)
                };
                entities.iter().map(get).sum()
            }),
            Op::GetMut => each(|Self(world), entity| {
                let entry = world.entry_mut(entity).expect("it is alive");
                nudge(
                    &mut entry
                        .into_component_mut::<Position>()
                        .expect("it is a body")
                        .0,
                );
            }),
            Op::QueryGetMut => {
                let mut positions = <&mut Position>::query();
                job(move |Self(world), entities| {
                    for &entity in entities {
                        nudge(&mut positions.get_mut(world, entity).expect("it is a body").0);
                    }
                    0
                })
            }
            Op::Despawn => each(|Self(world), entity| _ = world.remove(entity)),
            Op::Insert(Addition::Vector) => each(|Self(world), entity| {
                world
                    .entry(entity)
                    .expect("it is alive")
                    .add_component(Extra::default());
            }),
            Op::Remove(Addition::Vector) => each(|Self(world), entity| {
                world
                    .entry(entity)
                    .expect("it is alive")
                    .remove_component::<Extra>();
            }),
            Op::Holders(Addition::Vector) => {
                let mut holders = <&Position>::query().filter(component::<Extra>());
                job(move |Self(world), _| holders.iter(world).map(|at| digest(&at.0)).sum())
            }
            _ => None,
        }
    }
}
