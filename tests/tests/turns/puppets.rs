//! Actors whose turns are closures.

use pagemark::prelude::*;
use std::sync::Arc;

type Body = dyn Fn(&mut World, Entity) -> Wait + Send + Sync;

#[derive(Component)]
pub struct Puppet(Arc<Body>);

impl Puppet {
    pub fn new(body: impl Fn(&mut World, Entity) -> Wait + Send + Sync + 'static) -> Self {
        Self(Arc::new(body))
    }

    pub fn waiting(wait: Wait) -> Self {
        Self::new(move |_, _| wait.clone())
    }
}

pub fn puppet(world: &mut World, turn: Turn<Puppet>) -> Wait {
    let body = Arc::clone(&world.get::<Puppet>(turn.entity()).unwrap().0);
    body(world, turn.entity())
}

/// A world where puppets take turns, and some entities that each have `bundle`.
pub fn stage<const N: usize>(bundle: impl Bundle + Clone) -> (World, [Entity; N]) {
    let mut world = World::new();
    world.add_actor(puppet);
    let entities = [(); N].map(|()| world.spawn(bundle.clone()).id());
    (world, entities)
}

/// Who has a turn in the rest of the round.
pub fn round(world: &mut World) -> Vec<Entity> {
    std::iter::from_fn(|| world.step_turn()).collect()
}
