//! The renderer's copy of the city, which learns only of what was extracted.

use std::mem;

use pagemark::prelude::{Entity, Resource};

/// Dirty slots that are at most this far apart are uploaded together.
const GAP: u32 = 4;

/// What it takes to draw one entity.
#[derive(Clone, Copy, PartialEq)]
pub struct Instance {
    pub position: [f32; 3],
    pub heading: f32,
    pub mesh: u32,
}

/// A buffer in which each entity keeps its slot for as long as it lives.
#[derive(Resource, Default)]
pub struct Scene {
    instances: Vec<Option<Instance>>,
    /// By entity index.
    slots: Vec<u32>,
    free: Vec<u32>,
    /// The slots that were written since the last upload.
    dirty: Vec<u32>,
    /// Stands for the GPU's memory.
    uploaded: Vec<Option<Instance>>,
}

impl Scene {
    pub fn add(&mut self, entity: Entity, instance: Instance) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.instances.push(None);
            self.instances.len() as u32 - 1
        });
        (self.slots).resize(self.slots.len().max(entity.index() + 1), 0);
        self.slots[entity.index()] = slot;
        self.set(entity, Some(instance));
    }

    #[inline]
    pub fn set(&mut self, entity: Entity, instance: Option<Instance>) {
        let slot = self.slots[entity.index()];
        self.instances[slot as usize] = instance;
        self.dirty.push(slot);
    }

    pub fn remove(&mut self, entity: Entity) {
        self.set(entity, None);
        self.free.push(self.slots[entity.index()]);
    }

    /// Copies the dirty ranges to the GPU.
    pub fn upload(&mut self) {
        let mut dirty = mem::take(&mut self.dirty);
        dirty.sort_unstable();
        self.uploaded.resize(self.instances.len(), None);
        for run in dirty.chunk_by(|a, b| b - a <= GAP) {
            let range = run[0] as usize..run[run.len() - 1] as usize + 1;
            self.uploaded[range.clone()].copy_from_slice(&self.instances[range]);
        }
    }

    /// Whether the GPU has exactly these instances.
    pub fn shows(&self, mut all: impl ExactSizeIterator<Item = (Entity, Instance)>) -> bool {
        let shown = |entity: Entity| self.uploaded[*self.slots.get(entity.index())? as usize];
        all.len() == self.uploaded.iter().flatten().count()
            && all.all(|(entity, instance)| shown(entity) == Some(instance))
    }
}
