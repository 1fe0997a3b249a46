//! The inputs of a simulation, as data that can be replayed.

use pagemark::prelude::*;

use super::bundles::BUNDLES;
use super::kinds::{KINDS, Route};
use crate::subjects::{Value, Write};

/// Bundles and kinds are named by their places in `BUNDLES` and `KINDS`.
#[derive(Clone, Debug)]
pub enum Edit {
    Spawn {
        bundle: usize,
        numbers: Vec<u32>,
        in_batch: bool,
    },
    SpawnEmpty(usize),
    /// Commands reserve their ids before they spawn.
    SpawnByCommands,
    Insert(Entity, usize, u32),
    Remove(Entity, usize),
    Take(Entity, usize),
    Despawn(Entity),
    DespawnBatch(Vec<Entity>),
    Write(usize, Route, Vec<Entity>, Write),
}

/// What an edit returned.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub spawned: Vec<Entity>,
    pub despawned: usize,
    pub taken: Option<Vec<Value>>,
}

impl Edit {
    pub fn apply(&self, world: &mut World) -> Outcome {
        let mut outcome = Outcome::default();
        match *self {
            Self::Spawn {
                bundle,
                ref numbers,
                in_batch,
            } => outcome.spawned = BUNDLES[bundle].spawn.unwrap()(world, numbers, in_batch),
            Self::SpawnEmpty(count) => {
                outcome.spawned = (0..count).map(|_| world.spawn_empty().id()).collect();
            }
            Self::SpawnByCommands => {
                let spawn = |mut commands: Commands| [(); 2].map(|()| commands.spawn_empty().id());
                outcome.spawned = world.run_system_cached(spawn).unwrap().into();
            }
            Self::Insert(entity, bundle, number) => (BUNDLES[bundle].insert)(world, entity, number),
            Self::Remove(entity, bundle) => (BUNDLES[bundle].remove)(world, entity),
            Self::Take(entity, bundle) => outcome.taken = (BUNDLES[bundle].take)(world, entity),
            Self::Despawn(entity) => outcome.despawned = world.despawn(entity).into(),
            Self::DespawnBatch(ref entities) => {
                outcome.despawned = world.despawn_batch(entities.iter().copied());
            }
            Self::Write(kind, route, ref chosen, write) => {
                (KINDS[kind].write)(world, route, chosen, write);
            }
        }
        outcome
    }
}
