//! A component with history, and a window of checkpoints. The shoot-out compiles this file too.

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
