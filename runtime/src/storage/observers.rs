//! Those who must hear of structural changes.

use std::any::TypeId;

use super::inboxes::{Edit, Inboxes};
use crate::{
    backlog::{Backlog, Cursor},
    entity::Entity,
    type_map::TypeMap,
};

#[derive(Default)]
pub(crate) struct Observers {
    /// Only for the types whose removals somebody reads.
    removals: TypeMap<Backlog<Entity>>,
    pub inboxes: Inboxes,
}

impl Observers {
    /// `entity` has lost its component of type `id`. This must not panic.
    #[inline]
    pub fn removed(&mut self, id: TypeId, entity: Entity) {
        self.inboxes.deliver(Edit::Loss, id, entity);
        let Some(log) = self.removals.get_mut(&id) else {
            return;
        };
        if log.is_full() {
            if !log.trim(log.end()) {
                self.removals.remove(&id);
                return;
            }
            log.make_room();
        }
        log.push(entity);
    }

    /// `entity` gains a component of type `id`, by an insert or a rewind. This must not panic.
    #[inline]
    pub fn gained(&mut self, id: TypeId, entity: Entity) {
        self.inboxes.deliver(Edit::Gain, id, entity);
    }

    /// Adds a reader of the removals of type `id` from now on.
    pub fn watch_removals(&mut self, id: TypeId) -> Cursor {
        let log = self.removals.entry(id).or_default();
        log.subscribe(log.end())
    }

    #[inline]
    pub fn removals(&self, id: TypeId) -> Option<&Backlog<Entity>> {
        self.removals.get(&id)
    }

    /// Frees what every reader has passed.
    #[inline]
    pub fn trim(&mut self) {
        if !self.removals.is_empty() {
            self.removals.retain(|_, log| log.trim(log.end()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_logged_only_while_it_has_a_reader() {
        let (mut observers, id) = (Observers::default(), TypeId::of::<u8>());
        observers.removed(id, Entity::PLACEHOLDER);
        assert!(observers.removals(id).is_none());

        let reader = observers.watch_removals(id);
        observers.removed(id, Entity::PLACEHOLDER);
        assert_eq!(observers.removals(id).map(Backlog::end), Some(1));

        drop(reader);
        (0..100).for_each(|_| observers.removed(id, Entity::PLACEHOLDER));
        assert!(observers.removals(id).is_none());
    }
}
