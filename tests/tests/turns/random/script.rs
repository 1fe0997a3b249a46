//! Makes up what a program does.

use super::edit::{Edit, Pens, ROLES, Write};
use crate::values::*;
use fastrand::Rng;
use pagemark::prelude::*;

/// An input of the world: equal scripts make equal choices.
#[derive(Resource, Clone)]
pub struct Script {
    pub rng: Rng,
    /// Few, so that writers and watchers meet. Some are dead.
    pub targets: Vec<Entity>,
    /// Whether no value without history is ever overwritten, so that a replay must be exact.
    pub exact: bool,
    /// The edits so far, in the order that they take effect.
    pub done: Vec<Edit>,
}

impl Script {
    pub fn target(&mut self) -> Entity {
        self.targets[self.rng.usize(..self.targets.len())]
    }

    pub fn value(&mut self) -> u8 {
        self.rng.u8(..3)
    }

    fn write(&mut self) -> Write {
        let kind = loop {
            let kind = self.rng.usize(..=LOOSE_RESOURCE);
            if has_history(kind) || !self.exact {
                break kind;
            }
        };
        match (kind, self.rng.u8(..8)) {
            (KINDS.., _) => Write::One(Entity::PLACEHOLDER, kind, self.value()),
            (_, 0) => Write::Sweep(kind, self.value(), [1, 3, 97][self.rng.usize(..3)]),
            _ => Write::One(self.target(), kind, self.value()),
        }
    }

    fn insert(&mut self, entity: Entity, perform: &mut impl FnMut(Edit) -> Edit) {
        let kind = self.rng.usize(..KINDS);
        if self.exact && !has_history(kind) {
            self.done.push(perform(Edit::Remove(entity, kind)));
        }
        let edit = Edit::Insert(entity, kind, self.value());
        self.done.push(perform(edit));
    }

    /// Spawns an actor with a few values.
    pub fn spawn(&mut self, mut perform: impl FnMut(Edit) -> Edit) {
        let Edit::Spawn(entity) = perform(Edit::Spawn(Entity::PLACEHOLDER)) else {
            unreachable!("a spawn stays one");
        };
        let cast = perform(Edit::Cast(entity, Some(self.rng.usize(..ROLES))));
        self.done.extend([Edit::Spawn(entity), cast]);
        (0..self.rng.u8(..8)).for_each(|_| self.insert(entity, &mut perform));
    }

    pub fn edit(&mut self, mut perform: impl FnMut(Edit) -> Edit) {
        for _ in 0..self.rng.u8(..4) {
            let entity = self.target();
            let edit = match self.rng.u8(..24) {
                0 => {
                    self.spawn(&mut perform);
                    continue;
                }
                1..7 => {
                    self.insert(entity, &mut perform);
                    continue;
                }
                7..10 => Edit::Remove(entity, self.rng.usize(..KINDS)),
                10 => Edit::Despawn(entity),
                11 => Edit::Cast(entity, None),
                12..16 => Edit::Cast(entity, Some(self.rng.usize(..ROLES))),
                _ => Edit::Write(self.write()),
            };
            self.done.push(perform(edit));
        }
    }

    pub fn scribble(&mut self, pens: &mut Pens) {
        for _ in 0..self.rng.u8(..3) {
            let write = self.write();
            pens.write(write);
            self.done.push(Edit::Write(write));
        }
    }

    /// Lends the world's script to `work`.
    pub fn with<T>(world: &mut World, work: impl FnOnce(&mut Self, &mut World) -> T) -> T {
        world.resource_scope(|world, mut script: Mut<Self>| work(&mut script, world))
    }
}

/// A world with `crowd` entities in one table, and the edits that would make them.
pub fn crowded_world(crowd: usize) -> (World, Vec<Edit>) {
    let mut world = World::new();
    world.init_resource::<KeptResource>();
    world.init_resource::<LooseResource>();
    let bundle = (Loose::new(0), Kept::new(9), KeptPaged::new(9));
    let entities = world.spawn_batch(std::iter::repeat_n(bundle, crowd));
    let edits = entities
        .flat_map(|it| {
            [
                Edit::Spawn(it),
                Edit::Insert(it, 0, 9),
                Edit::Insert(it, 1, 9),
            ]
        })
        .collect();
    (world, edits)
}
