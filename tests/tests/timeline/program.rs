//! A random event whose every step depends on what it has read, and its form for a timeline.

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark::timeline::{Accessor, Event, EventId};

/// The three components that events read and write, each kept in another way.
pub const PARTS: usize = 3;

#[derive(Clone, Debug)]
pub struct Deed {
    pub seed: u64,
    pub fuel: u32,
    pub roots: Vec<Entity>,
}

/// What a deed needs of the world.
pub trait Stage {
    fn now(&self) -> u64;
    fn read(&mut self, entity: Entity, part: usize) -> Option<u64>;
    /// Fetches the part for writing, and adds `amount` if it is given.
    fn add(&mut self, entity: Entity, part: usize, amount: Option<u64>) -> Option<u64>;
    fn set(&mut self, entity: Entity, part: usize, value: Option<u64>) -> bool;
    fn link(&mut self, entity: Entity) -> Option<Entity>;
    /// Spawns an entity, and links `parent` to it.
    fn spawn(&mut self, parent: Entity, name: u64) -> Entity;
    fn despawn(&mut self, entity: Entity) -> bool;
    /// Schedules a deed, and leaves its id with `keeper`.
    fn schedule(&mut self, keeper: Entity, time: u64, deed: Deed);
    fn cancel(&mut self, keeper: Entity);
}

impl Deed {
    pub fn perform(&self, stage: &mut impl Stage) {
        let mut rng = Rng::with_seed(self.seed);
        let mut entity = self.roots[rng.usize(..self.roots.len())];
        for _ in 0..rng.usize(1..8) {
            let (part, number) = (rng.usize(..PARTS), rng.u64(..));
            let seen = match rng.u32(..24) {
                0..4 => stage.read(entity, part),
                4..8 => stage.add(entity, part, Some(number)),
                8 => stage.add(entity, part, None),
                9 => Some(stage.set(entity, part, Some(number)).into()),
                10 => Some(stage.set(entity, part, None).into()),
                11..14 => {
                    entity = stage.link(entity).unwrap_or(entity);
                    None
                }
                14..16 => {
                    entity = stage.spawn(entity, number);
                    None
                }
                16..18 if !self.roots.contains(&entity) || number % 16 == 0 => {
                    Some(stage.despawn(entity).into())
                }
                18..21 if self.fuel > 0 => {
                    let deed = Self {
                        seed: number,
                        fuel: self.fuel - 1,
                        roots: self.roots.clone(),
                    };
                    let delay = [0, 1, rng.u64(..20), rng.u64(..200)][rng.usize(..4)];
                    stage.schedule(entity, stage.now() + delay, deed);
                    None
                }
                21 => {
                    stage.cancel(entity);
                    None
                }
                _ => {
                    entity = self.roots[rng.usize(..self.roots.len())];
                    None
                }
            };
            let next = rng.u64(..) ^ seen.unwrap_or(7);
            rng.seed(next);
        }
    }
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(history, change = "indexed")]
pub struct Plain(pub u64);

/// Its value is the sum of its fields.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(history = "fields")]
pub struct Split {
    pub small: u64,
    pub large: Vec<u64>,
}

impl Split {
    pub fn of(small: u64) -> Self {
        let large = Vec::new();
        Self { small, large }
    }

    pub fn value(&self) -> u64 {
        (self.large.iter()).fold(self.small, |sum, item| sum.wrapping_add(*item))
    }
}

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history, storage = "SparseSet")]
pub struct Sparse(pub Box<u64>);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history)]
pub struct Name(pub u64);

/// The name again, in a type without history.
#[derive(Component)]
pub struct Label(pub String);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history)]
pub struct Link(Entity);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history)]
pub struct Timer(EventId);

pub fn body(name: u64) -> impl Bundle {
    (
        Name(name),
        Label(name.to_string()),
        Plain(name),
        Split::of(name),
    )
}

struct OnTimeline<'a, A>(&'a mut A);

impl Event for Deed {
    fn run(&self, at: &mut impl Accessor) {
        self.perform(&mut OnTimeline(at));
    }
}

impl<A: Accessor> Stage for OnTimeline<'_, A> {
    fn now(&self) -> u64 {
        self.0.now()
    }

    fn read(&mut self, entity: Entity, part: usize) -> Option<u64> {
        match part {
            0 => self.0.get::<Plain>(entity).map(|plain| plain.0),
            1 => self.0.get::<Split>(entity).map(Split::value),
            _ => self.0.get::<Sparse>(entity).map(|sparse| *sparse.0),
        }
    }

    fn add(&mut self, entity: Entity, part: usize, amount: Option<u64>) -> Option<u64> {
        let bump = |value: &mut u64, amount: u64| *value = value.wrapping_add(amount);
        match (part, amount) {
            (0, None) => return self.0.get_mut::<Plain>(entity).map(|plain| plain.0),
            (1, None) => return self.0.get_mut::<Split>(entity).map(|split| split.value()),
            (_, None) => return self.0.get_mut::<Sparse>(entity).map(|sparse| *sparse.0),
            (0, Some(amount)) => bump(&mut self.0.get_mut::<Plain>(entity)?.0, amount),
            (1, Some(amount)) => {
                let mut split = self.0.get_mut::<Split>(entity)?;
                match amount % 4 {
                    0 => bump(split.fields().small(), amount),
                    1 => split.fields().large().push(amount),
                    2 => bump(&mut split.small, amount),
                    _ => {
                        bump(split.fields().small(), amount - 2);
                        split.large.push(1);
                        split.fields().large().push(1);
                    }
                }
            }
            (_, Some(amount)) => bump(&mut self.0.get_mut::<Sparse>(entity)?.0, amount),
        }
        self.read(entity, part)
    }

    fn set(&mut self, entity: Entity, part: usize, value: Option<u64>) -> bool {
        match (part, value) {
            (0, Some(value)) => self.0.insert(entity, Plain(value)),
            (1, Some(value)) => self.0.insert(entity, Split::of(value)),
            (_, Some(value)) => self.0.insert(entity, Sparse(value.into())),
            (0, None) => self.0.remove::<Plain>(entity),
            (1, None) => self.0.remove::<Split>(entity),
            (_, None) => self.0.remove::<Sparse>(entity),
        }
    }

    fn link(&mut self, entity: Entity) -> Option<Entity> {
        self.0.get::<Link>(entity).map(|link| link.0)
    }

    fn spawn(&mut self, parent: Entity, name: u64) -> Entity {
        let child = self.0.spawn(body(name));
        self.0.insert(parent, Link(child));
        child
    }

    fn despawn(&mut self, entity: Entity) -> bool {
        self.0.despawn(entity)
    }

    fn schedule(&mut self, keeper: Entity, time: u64, deed: Deed) {
        let id = self.0.schedule(time, deed);
        self.0.insert(keeper, Timer(id));
    }

    fn cancel(&mut self, keeper: Entity) {
        if let Some(&Timer(id)) = self.0.get(keeper) {
            self.0.cancel(id);
        }
    }
}
