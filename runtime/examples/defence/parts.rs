//! The components, resources and messages of the game.

use pagemark::prelude::*;

/// The length of the road, in cells.
pub const ROAD: usize = 48;

/// A cell along the road.
#[derive(Component)]
pub struct Position(pub usize);

#[derive(Component)]
pub struct Creep {
    pub bounty: u32,
}

/// Few creeps are hit in a turn, so readers should skip the rest.
#[derive(Component)]
#[component(change = "indexed")]
pub struct Health(pub u32);

/// It comes and goes every few turns, so it is kept out of the tables.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Stunned;

#[derive(Component)]
pub struct Tower {
    pub stuns: bool,
    /// Turns until it can shoot again.
    pub reloading: u32,
}

#[derive(Resource, Default)]
pub struct Clock(pub u32);

#[derive(Resource)]
pub struct Dice(pub fastrand::Rng);

#[derive(Resource)]
pub struct Gold(pub u32);

#[derive(Resource)]
pub struct Lives(pub u32);

/// The game is over when this exists.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Won,
    Lost,
}

#[derive(Message)]
pub struct Hit {
    pub target: Entity,
    pub damage: u32,
}

#[derive(Message)]
pub struct Slain {
    pub bounty: u32,
}
