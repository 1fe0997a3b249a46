//! What the next round needs of the events that happen while rounds are paused.
//!
//! A log keeps every event until its readers have passed it. So at the end of a frame without a
//! round, the events are read, and the few that can matter are kept here. Nothing is decided until
//! the next round, so the answers are those of reading the logs then.

use std::collections::BTreeMap;

use crate::{
    base::entity::Entity,
    component::history::{HistoryEvent, UndoEntry, UndoStack},
    index::bytes::of_tree,
};

/// Where an event came from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// The watched source with this number.
    Source(u32),
    /// Inserts of the component of the actor system with this number.
    Inserts(u16),
    /// Removals of that component.
    Removals(u16),
}

/// An origin and an entity index.
type Key = (Origin, u32);

impl UndoEntry for (Key, Option<Entity>) {}

/// At most one event for each origin and entity index, so it is never larger than the world.
#[derive(Default)]
pub(super) struct SetAside {
    events: BTreeMap<Key, Entity>,
    undo: UndoStack<(Key, Option<Entity>)>,
}

impl SetAside {
    /// Keeps an event, in place of any earlier one of that entity index.
    pub fn keep_last(&mut self, origin: Origin, entity: Entity) {
        let key = (origin, entity.index() as u32);
        let old = self.events.insert(key, entity);
        if old != Some(entity) {
            self.undo.push((key, old));
        }
    }

    /// Keeps an event, unless there is an earlier one of that entity index.
    pub fn keep_first(&mut self, origin: Origin, entity: Entity) {
        if !self.events.contains_key(&(origin, entity.index() as u32)) {
            self.keep_last(origin, entity);
        }
    }

    #[inline]
    pub fn of(&self, origin: Origin) -> impl Iterator<Item = Entity> {
        let range = || self.events.range((origin, 0)..=(origin, u32::MAX));
        let events = (!self.events.is_empty()).then(range);
        events.into_iter().flatten().map(|(_, &entity)| entity)
    }

    #[inline]
    pub fn remove_if(&mut self, mut is_done: impl FnMut(Origin, Entity) -> bool) {
        if !self.events.is_empty() {
            for (key, old) in self.events.extract_if(.., |key, it| is_done(key.0, *it)) {
                self.undo.push((key, Some(old)));
            }
        }
    }

    pub fn follow(&mut self, event: HistoryEvent) {
        self.undo.follow(event, |(key, old)| {
            *old = match *old {
                Some(old) => self.events.insert(*key, old),
                None => self.events.remove(key),
            };
        });
    }

    pub fn bytes(&self) -> usize {
        of_tree::<(Key, Entity)>(self.events.len(), false)
    }

    pub fn history_bytes(&self) -> usize {
        self.undo.history_bytes()
    }

    pub fn shrink_to_fit(&mut self) {
        self.undo.shrink_to_fit();
    }
}
