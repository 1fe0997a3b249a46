//! The entities that queued commands are for, whose memory is loaded before their turn.

use crate::{
    base::{
        entity::Entity,
        memory::{are_scattered, look_ahead},
    },
    storage::{LoadAhead, Storage},
};

/// Only hints are taken from the world, so a command may do anything to it.
#[derive(Default)]
pub(super) struct Subjects {
    list: Vec<(Entity, LoadAhead)>,
    next: usize,
}

impl Subjects {
    #[inline]
    pub fn push(&mut self, entity: Entity, load: LoadAhead) {
        self.list.push((entity, load));
    }

    /// Copies those of `other` that are still to come.
    pub fn append(&mut self, other: &Self) {
        self.list.extend_from_slice(&other.list[other.next..]);
    }

    /// Starts loading for some of the commands from the next on.
    #[inline(never)]
    pub fn load_ahead(&self, storage: &Storage) {
        let list = &self.list[..];
        let load_entry = |at: usize| storage.directory().prefetch(list[at].0.index() as u32);
        let load_row = |at: usize| {
            let (entity, load) = list[at];
            if at != 0 && are_scattered(list[at - 1].0.index(), entity.index(), 2) {
                load(storage, entity);
            }
        };
        look_ahead(self.next, list.len(), load_entry, load_row);
    }

    #[inline]
    pub fn take_next(&mut self) -> Entity {
        self.next += 1;
        self.list[self.next - 1].0
    }

    pub fn replace_all(&mut self, mut replace: impl FnMut(Entity) -> Entity) {
        (self.list.iter_mut()).for_each(|(entity, _)| *entity = replace(*entity));
    }

    /// Empties the list for reuse.
    pub fn reset(&mut self) {
        self.next = 0;
        super::queue::reuse(&mut self.list);
    }
}
