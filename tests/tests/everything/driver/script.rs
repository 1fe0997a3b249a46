//! Makes up what a program does.

use super::{
    dice::Dice,
    edit::{Edit, Pens, ROLES, Route, Share, Write},
    society::Deed,
};
use crate::values::*;
use pagemark::prelude::*;

/// An input of the world: equal scripts make equal choices.
#[derive(Resource, Clone)]
pub struct Script {
    pub dice: Dice,
    /// Few, so that writers and watchers meet. Some are dead.
    pub targets: Vec<Entity>,
    /// The components that the run uses. At least one has history.
    pub kinds: Vec<usize>,
    /// Whether no value without history is ever overwritten, so that a replay must be exact.
    pub exact: bool,
    /// Whether sweeps are many, each of a few rows that are fetched one at a time.
    pub scattered: bool,
    /// Whether some edits are deeds.
    pub social: bool,
    /// The edits so far, in the order that they take effect.
    pub done: Vec<Edit>,
    /// What `despawn_batch` returned.
    pub despawned: usize,
}

impl Script {
    pub fn target(&mut self) -> Entity {
        self.dice.pick(&self.targets)
    }

    pub fn kind(&mut self) -> usize {
        self.dice.pick(&self.kinds)
    }

    pub fn value(&mut self) -> u8 {
        self.dice.below(3) as u8
    }

    pub fn share(&mut self) -> Share {
        Share {
            stride: match self.scattered {
                true => self.dice.pick(&[97, 193, 397]),
                false => self.dice.pick(&[1, 3, 11, 97, 397]),
            },
            phase: self.dice.below(256) as u64,
        }
    }

    fn write(&mut self) -> Write {
        let kind = loop {
            let kind = match self.dice.one_in(6) {
                true => self.dice.pick(&[KEPT_RESOURCE, LOOSE_RESOURCE]),
                false => self.kind(),
            };
            if has_history(kind) || !self.exact {
                break kind;
            }
        };
        match (kind, self.dice.below(16)) {
            (KINDS.., _) => Write::One(Entity::PLACEHOLDER, kind, self.value()),
            (_, route @ 0..12) if self.scattered => {
                let route = [Route::OneByOne, Route::Listed][route % 2];
                Write::Sweep(kind, self.value(), self.share(), route)
            }
            (_, route @ 0..4) => {
                let batch = self.dice.pick(&[1, 7, 64, 1_000]);
                let routes = [
                    Route::Loop,
                    Route::Parallel { batch },
                    Route::OneByOne,
                    Route::Listed,
                ];
                Write::Sweep(kind, self.value(), self.share(), routes[route])
            }
            (_, 4) => {
                let everyone = Share {
                    stride: 1,
                    phase: 0,
                };
                Write::Sweep(kind, self.value(), everyone, Route::Slices)
            }
            _ => Write::One(self.target(), kind, self.value()),
        }
    }

    pub fn insert(&mut self, entity: Entity, kind: usize, mut perform: impl FnMut(Edit) -> Edit) {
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
        let cast = perform(Edit::Cast(entity, Some(self.dice.below(ROLES))));
        self.done.extend([Edit::Spawn(entity), cast]);
        for _ in 0..self.dice.below(8) {
            let kind = self.kind();
            self.insert(entity, kind, &mut perform);
        }
    }

    pub fn edit(&mut self, mut perform: impl FnMut(Edit) -> Edit) {
        for _ in 0..self.dice.below(4) {
            let entity = self.target();
            let edit = match self.dice.below(if self.social { 44 } else { 24 }) {
                0 => {
                    self.spawn(&mut perform);
                    continue;
                }
                1..7 => {
                    let kind = self.kind();
                    self.insert(entity, kind, &mut perform);
                    continue;
                }
                7..10 => Edit::Remove(entity, self.kind()),
                10 => Edit::Despawn(entity),
                11 => Edit::Cast(entity, None),
                12..16 => Edit::Cast(entity, Some(self.dice.below(ROLES))),
                16..24 => Edit::Write(self.write()),
                _ => Edit::Deed(entity, Deed::random(self)),
            };
            self.done.push(perform(edit));
        }
    }

    pub fn scribble(&mut self, pens: &mut Pens) {
        for _ in 0..self.dice.below(3) {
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
