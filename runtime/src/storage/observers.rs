//! Those who must hear of structural changes.

use std::any::TypeId;

use super::inboxes::{Edit, Inboxes};
use crate::{
    backlog::{Backlog, Cursor},
    entity::Entity,
    history::Moment,
    type_map::TypeMap,
};

#[derive(Default)]
pub(crate) struct Observers {
    /// Only for the types whose removals somebody reads.
    removals: Logs,
    /// The same for readers in simulated time, from whom a rewind withdraws entries.
    simulated_removals: Logs,
    /// Every insert, also one over a value, for readers in simulated time.
    simulated_inserts: Logs,
    pub inboxes: Inboxes,
}

/// An edit that readers in simulated time can follow.
#[derive(Clone, Copy)]
pub(crate) enum Happening {
    /// A spawn or an insert gave the entity a value of this type, new or in place of another.
    Inserted(TypeId),
    Removed(TypeId),
    Despawned,
}

/// No component has this type, so despawns can be filed as its removals.
const EXISTENCE: TypeId = TypeId::of::<Entity>();

impl Observers {
    /// `entities` have been given values of the types `ids`. This must not panic.
    pub fn inserted(&mut self, ids: &[TypeId], entities: &[Entity]) {
        for &id in ids {
            if self.simulated_inserts.0.contains_key(&id) {
                entities
                    .iter()
                    .for_each(|&entity| self.simulated_inserts.push(id, entity));
            }
        }
    }

    #[inline]
    pub fn despawned(&mut self, entity: Entity) {
        self.simulated_removals.push(EXISTENCE, entity);
    }

    pub(super) fn subscribe(&mut self, happening: Happening) -> Cursor {
        match happening {
            Happening::Inserted(id) => self.simulated_inserts.subscribe(id),
            Happening::Removed(id) => self.simulated_removals.subscribe(id),
            Happening::Despawned => self.simulated_removals.subscribe(EXISTENCE),
        }
    }

    #[inline]
    pub fn simulated(&self, happening: Happening) -> Option<&Backlog<Entity>> {
        match happening {
            Happening::Inserted(id) => self.simulated_inserts.0.get(&id),
            Happening::Removed(id) => self.simulated_removals.0.get(&id),
            Happening::Despawned => self.simulated_removals.0.get(&EXISTENCE),
        }
    }

    /// `entity` has lost its component of type `id`. This must not panic.
    #[inline]
    pub fn removed(&mut self, id: TypeId, entity: Entity) {
        self.inboxes.deliver(Edit::Loss, id, entity);
        self.removals.push(id, entity);
        self.simulated_removals.push(id, entity);
    }

    /// `entity` gains a component of type `id`, by an insert or a rewind. This must not panic.
    #[inline]
    pub fn gained(&mut self, id: TypeId, entity: Entity) {
        self.inboxes.deliver(Edit::Gain, id, entity);
    }

    /// Adds a reader of the removals of type `id` from now on.
    pub fn watch_removals(&mut self, id: TypeId, simulated: bool) -> Cursor {
        if simulated {
            &mut self.simulated_removals
        } else {
            &mut self.removals
        }
        .subscribe(id)
    }

    #[inline]
    pub fn removals(&self, id: TypeId, simulated: bool) -> Option<&Backlog<Entity>> {
        if simulated {
            &self.simulated_removals
        } else {
            &self.removals
        }
        .0
        .get(&id)
    }

    /// Frees what every reader has passed.
    #[inline]
    pub fn trim(&mut self) {
        self.removals.trim();
        self.simulated_removals.trim();
        self.simulated_inserts.trim();
    }

    pub fn follow(&mut self, moment: Moment) {
        self.simulated_removals.follow(moment);
        self.simulated_inserts.follow(moment);
    }

    pub fn history_bytes(&self) -> usize {
        [&self.simulated_removals, &self.simulated_inserts]
            .into_iter()
            .flat_map(|logs| logs.0.values())
            .map(Backlog::history_bytes)
            .sum()
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.trim();
        self.inboxes.shrink_to_fit();
        [
            &mut self.removals,
            &mut self.simulated_removals,
            &mut self.simulated_inserts,
        ]
        .into_iter()
        .flat_map(|logs| logs.0.values_mut())
        .for_each(Backlog::shrink_to_fit);
    }
}

/// A log of entities for each type that has a reader.
#[derive(Default)]
struct Logs(TypeMap<Backlog<Entity>>);

impl Logs {
    #[inline]
    fn push(&mut self, id: TypeId, entity: Entity) {
        let Some(log) = self.0.get_mut(&id) else {
            return;
        };
        if log.is_full() {
            if !log.trim(log.end()) {
                self.0.remove(&id);
                return;
            }
            log.make_room();
        }
        log.push(entity);
    }

    fn subscribe(&mut self, id: TypeId) -> Cursor {
        let log = self.0.entry(id).or_default();
        log.subscribe(log.end())
    }

    #[inline]
    fn trim(&mut self) {
        if !self.0.is_empty() {
            self.0.retain(|_, log| log.trim(log.end()));
        }
    }

    fn follow(&mut self, moment: Moment) {
        self.0
            .values_mut()
            .for_each(|log| log.follow(moment, log.end()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_logged_only_while_it_has_a_reader() {
        let (mut observers, id) = (Observers::default(), TypeId::of::<u8>());
        observers.removed(id, Entity::PLACEHOLDER);
        assert!(observers.removals(id, false).is_none());

        let reader = observers.watch_removals(id, false);
        observers.removed(id, Entity::PLACEHOLDER);
        assert_eq!(observers.removals(id, false).map(Backlog::end), Some(1));

        drop(reader);
        (0..100).for_each(|_| observers.removed(id, Entity::PLACEHOLDER));
        assert!(observers.removals(id, false).is_none());
    }
}
