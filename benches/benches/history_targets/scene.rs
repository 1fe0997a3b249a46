//! A world with history, which several rows share.

use pagemark::prelude::*;

use super::window::Vector;

/// Entities of one [`Vector`] each.
pub struct Scene {
    pub world: World,
    entities: Vec<Entity>,
    cursor: usize,
}

impl Scene {
    pub fn new(rows: usize) -> Self {
        let mut world = World::new();
        let vectors = (0..rows).map(|_| <Vector>::default());
        let entities = world.spawn_batch(vectors).collect();
        Self {
            world,
            entities,
            cursor: 0,
        }
    }

    /// Writes scattered rows. None comes twice until all have come, so that worlds of any size
    /// keep the same number of old values.
    pub fn write(&mut self, rows: usize) {
        const PRIME_STRIDE: usize = 7_919;
        for _ in 0..rows {
            self.cursor = (self.cursor + PRIME_STRIDE) % self.entities.len();
            let vector = self.world.get_mut::<Vector>(self.entities[self.cursor]);
            vector.expect("it was spawned with one").0[0] += 1.0;
        }
    }
}
