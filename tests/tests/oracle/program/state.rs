//! The program's types, and a transcript that does not depend on ids or iteration order.

use super::prelude::*;
use fastrand::Rng;
use std::collections::HashMap;
use std::fmt::Debug;
use std::panic::Location;

#[derive(Component, Debug, PartialEq)]
pub struct Health(pub u32);

#[derive(Component, Debug, PartialEq)]
pub struct Speed(pub u32);

#[derive(Component, Debug, PartialEq)]
#[component(storage = "SparseSet")]
pub struct Poison(pub u32);

#[derive(Component, Debug)]
pub struct Player;

#[derive(Component, Debug)]
#[component(storage = "SparseSet")]
pub struct Stunned;

#[derive(Bundle, Debug)]
pub struct Monster {
    pub health: Health,
    pub rest: (Speed, Poison),
}

pub struct State {
    pub world: World,
    pub rng: Rng,
    pub transcript: Vec<String>,
    /// Every entity so far, dead ones too. Its place here is its name in the transcript.
    spawned: Vec<Entity>,
    names: HashMap<Entity, usize>,
}

impl State {
    pub fn new(mut rng: Rng) -> Self {
        Self {
            world: if rng.bool() {
                World::new()
            } else {
                World::default()
            },
            rng,
            transcript: Vec::new(),
            spawned: Vec::new(),
            names: HashMap::new(),
        }
    }

    pub fn adopt(&mut self, entity: Entity) {
        self.names.insert(entity, self.spawned.len());
        self.spawned.push(entity);
    }

    /// An entity that may be dead.
    pub fn any_entity(&mut self) -> Entity {
        *self
            .rng
            .choice(&self.spawned)
            .unwrap_or(&Entity::PLACEHOLDER)
    }

    pub fn live_entity(&mut self) -> Entity {
        let mut entity = self.any_entity();
        if self.world.get_entity(entity).is_err() {
            entity = self.world.spawn_empty().id();
            self.adopt(entity);
        }
        entity
    }

    /// One of few values, so that equal ones meet.
    pub fn value(&mut self) -> u32 {
        self.rng.u32(..4)
    }

    #[track_caller]
    pub fn note(&mut self, answer: impl Debug) {
        self.transcript
            .push(format!("{}: {answer:?}", Location::caller()));
    }

    /// Notes rows as a set, leaving out the entities in which bevy_ecs keeps its resources.
    #[track_caller]
    pub fn note_rows(&mut self, rows: Vec<(Entity, String)>) {
        let named = |(entity, row)| Some((*self.names.get(&entity)?, row));
        let mut rows: Vec<_> = rows.into_iter().filter_map(named).collect();
        rows.sort();
        self.note(rows);
    }
}

pub fn show(answer: impl Debug) -> String {
    format!("{answer:?}")
}
