//! The core's workloads, described apart from any ECS.

use fastrand::Rng;

/// Something that every engine can do.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    /// Visit the rows that `Changed` finds. The writes before it are not timed.
    ReadChanged {
        /// Entities in all.
        rows: usize,
        /// How many archetypes share them equally, at most 128.
        archetypes: usize,
        /// What is written before each sample.
        changes: Changes,
    },
    /// Visit the rows that `Added` finds, among this many that are all new.
    ReadAdded(usize),
    /// `position += velocity` on this many rows, in a `for` loop.
    WriteInLoop(usize),
    /// `position += velocity` on this many rows, by `for_each`.
    WriteInForEach(usize),
    /// Write random rows by `World::get_mut`.
    WriteAtRandom {
        /// Entities in all.
        rows: usize,
        /// How many of them one sample writes.
        writes: usize,
    },
    /// `spawn_batch` this many entities of two components into a new world.
    Spawn(usize),
    /// Insert a bundle on this many entities, and remove it from as many others.
    AddRemove(usize, BundleSize),
}

/// The rows that a frame writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Changes {
    /// No row.
    None,
    /// This many neighbours, by `get_mut`, from a new start each frame.
    Clustered(usize),
    /// This many distinct rows, by `get_mut`, drawn anew each frame.
    Scattered(usize),
    /// Every row, by `iter_mut`.
    All,
}

/// The size of a bundle of 64-byte components.
#[derive(Clone, Copy, Debug)]
pub enum BundleSize {
    /// One component.
    Small,
    /// Six components.
    Big,
    /// Thirty components.
    VeryBig,
}

/// Draws rows from a fixed seed, so that every engine writes the same ones.
pub(crate) struct Picker<E> {
    in_order: Vec<E>,
    shuffled: Vec<E>,
    rng: Rng,
}

impl<E: Copy> Picker<E> {
    pub fn new(entities: Vec<E>) -> Self {
        Self {
            shuffled: entities.clone(),
            in_order: entities,
            rng: Rng::with_seed(1),
        }
    }

    pub fn clustered(&mut self, count: usize) -> &[E] {
        let start = self.rng.usize(..=self.in_order.len() - count);
        &self.in_order[start..start + count]
    }

    pub fn scattered(&mut self, count: usize) -> &[E] {
        for next in 0..count {
            let drawn = self.rng.usize(next..self.shuffled.len());
            self.shuffled.swap(next, drawn);
        }
        &self.shuffled[..count]
    }
}
