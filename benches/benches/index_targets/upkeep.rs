//! A frame that gives a few entities new keys, and then looks one up. The writes are timed too.

use fastrand::Rng;
use pagemark_benches::harness::{Case, FLOOR, Report, Workload};

use super::key_floor::Chains;
use crate::{ENTITIES, NetId, PAGEMARK, key, world_of_ids};

const BEVY: &str = "bevy_ecs";

pub fn report(report: &mut Report) {
    for (name, writes, least) in [
        ("1 write, then a look-up", 1, 100.0),
        ("100 writes, then a look-up", 100, 25.0),
    ] {
        let case = Case::new(name).contender(PAGEMARK, move || frames(writes, Ours::new()));
        #[cfg(feature = "peers")]
        let case = case.contender(BEVY, move || frames(writes, bevy::ByHand::new()));
        let case = case.contender(FLOOR, move || frames(writes, Chains::new()));
        report.time(&case.speed_beside_floor(least, PAGEMARK, BEVY));
    }
}

pub trait Engine: 'static {
    type Entity: Copy + PartialEq;

    /// Gives each of `written` its one of `keys`, looks up `sought`, and ends the frame.
    fn frame(
        &mut self,
        written: &[Self::Entity],
        keys: &[u64],
        sought: u64,
    ) -> Option<Self::Entity>;
}

struct Frames<E: Engine> {
    engine: E,
    entities: Vec<E::Entity>,
    random: Rng,
    serial: usize,
    written: Vec<E::Entity>,
    keys: Vec<u64>,
    found: Option<E::Entity>,
}

fn frames<E: Engine>(writes: usize, (engine, entities): (E, Vec<E::Entity>)) -> Box<dyn Workload> {
    Box::new(Frames {
        engine,
        written: vec![entities[0]; writes],
        keys: vec![0; writes],
        entities,
        random: Rng::with_seed(1),
        serial: ENTITIES,
        found: None,
    })
}

impl<E: Engine> Workload for Frames<E> {
    fn prepare(&mut self) {
        for (entity, new) in self.written.iter_mut().zip(&mut self.keys) {
            self.serial += 1;
            *entity = self.entities[self.random.usize(..ENTITIES)];
            *new = key(self.serial);
        }
    }

    fn run(&mut self) {
        self.found = self
            .engine
            .frame(&self.written, &self.keys, key(self.serial));
    }

    fn checksum(&mut self) -> u64 {
        assert!(self.found == self.written.last().copied());
        self.serial as u64
    }
}

struct Ours(pagemark::World, pagemark::QueryState<&'static mut NetId>);

impl Ours {
    fn new() -> (Self, Vec<pagemark::Entity>) {
        let (world, entities) = world_of_ids();
        let ids = world.query();
        (Self(world, ids), entities)
    }
}

impl Engine for Ours {
    type Entity = pagemark::Entity;

    fn frame(
        &mut self,
        written: &[Self::Entity],
        keys: &[u64],
        sought: u64,
    ) -> Option<Self::Entity> {
        {
            let mut ids = self.1.iter_many_mut(&mut self.0, written);
            for &key in keys {
                ids.fetch_next()?.ok()?.0 = key;
            }
        }
        let found = self.0.index::<NetId>().single(&NetId(sought)).ok();
        self.0.clear_trackers();
        found
    }
}

#[cfg(feature = "peers")]
mod bevy {
    use std::collections::HashMap;

    use bevy_ecs::{entity::EntityHashMap, prelude::*};

    use super::{ENTITIES, Engine, key};

    #[derive(Component)]
    struct NetId(u64);

    /// It may assume that keys are unique, and that nothing is removed.
    pub struct ByHand {
        world: World,
        ids: QueryState<&'static mut NetId>,
        changed: QueryState<(Entity, &'static NetId), Changed<NetId>>,
        by_key: HashMap<u64, Entity>,
        keys: EntityHashMap<u64>,
    }

    impl ByHand {
        pub fn new() -> (Self, Vec<Entity>) {
            let mut world = World::new();
            let ids = (0..ENTITIES).map(|serial| NetId(key(serial)));
            let entities = world.spawn_batch(ids).collect();
            let engine = Self {
                ids: world.query(),
                changed: world.query_filtered(),
                world,
                by_key: HashMap::new(),
                keys: EntityHashMap::default(),
            };
            (engine, entities)
        }
    }

    impl Engine for ByHand {
        type Entity = Entity;

        fn frame(&mut self, written: &[Entity], keys: &[u64], sought: u64) -> Option<Entity> {
            let mut ids = self.ids.iter_many_mut(&mut self.world, written);
            for &key in keys {
                ids.fetch_next()?.ok()?.0 = key;
            }
            self.changed.iter(&self.world).for_each(|(entity, id)| {
                if let Some(old) = self.keys.insert(entity, id.0) {
                    self.by_key.remove(&old);
                }
                self.by_key.insert(id.0, entity);
            });
            self.world.clear_trackers();
            self.by_key.get(&sought).copied()
        }
    }
}
