//! What several rows share: a world with history, and a window of checkpoints.

use std::collections::VecDeque;

use pagemark::prelude::*;

pub const MILLION: usize = 1_000_000;

/// One of an entity's vectors. Each `N` is a column of its own.
#[derive(Component, Clone, Copy, Default)]
#[component(history)]
pub struct Vector<const N: usize = 0>(pub [f32; 3]);

/// Digests values by their bits and their order.
pub fn digest(values: impl Iterator<Item = [f32; 3]>) -> u64 {
    values.flatten().fold(0, |digest: u64, coordinate| {
        digest.wrapping_mul(31) ^ u64::from(coordinate.to_bits())
    })
}

/// The checkpoints of the latest frames, oldest first.
pub struct Window {
    kept: VecDeque<Checkpoint>,
    length: usize,
}

impl Window {
    pub fn new(length: usize) -> Self {
        let kept = VecDeque::with_capacity(length);
        Self { kept, length }
    }

    /// Takes a checkpoint, and forgets the one that falls out of the window.
    pub fn advance(&mut self, world: &mut World) {
        if self.kept.len() == self.length {
            self.kept.pop_front();
        }
        self.kept.push_back(world.checkpoint());
        world.forget_before(self.kept[0]).expect("it is kept");
    }

    pub fn rewind_to_oldest(&mut self, world: &mut World) {
        self.kept.truncate(1);
        world.rewind(self.kept[0]).expect("it is kept");
    }
}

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
