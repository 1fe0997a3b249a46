//! Actors that never sleep, for both timing and counting instructions. It needs only pagemark.

use pagemark::prelude::*;

/// The size of the crowd.
pub const ACTORS: usize = 100_000;

/// How far an actor has walked.
#[derive(Component)]
pub struct Steps(u64);

/// A world of walkers that are not yet actors, and its entities.
pub fn crowd() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch((0..ACTORS).map(|_| Steps(0))).collect();
    (world, entities)
}

/// The body of a turn.
#[inline]
pub fn step(entity: Entity, steps: &mut Query<&mut Steps>) {
    steps.get_mut(entity).expect("it has some").0 += 1;
}

/// The actor system.
pub fn walk(turn: Turn<Steps>, mut steps: Query<&mut Steps>) -> Wait {
    step(turn.entity(), &mut steps);
    Wait::next_round()
}

/// The checksum.
pub fn total_steps(world: &World) -> u64 {
    let mut steps = world.query::<&Steps>();
    steps.iter(world).map(|steps| steps.0).sum()
}
