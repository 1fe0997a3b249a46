//! Finds the sleepers that the events of one poll wake.

use std::{any::TypeId, collections::HashMap};

use super::{slots::ActorSlots, wait::Trigger, watchers::Watchers};
use crate::base::{
    entity::Entity,
    memory::{ENTRIES_AHEAD, load_batch},
};

/// A sleeper's entity index, and the position in its wait of the watch that fired.
pub(super) type Hit = (u32, usize);

/// Takes the events of one poll of the source `kind`, and appends those that they wake to `hits`.
pub(super) struct HitFinder<'a> {
    kind: TypeId,
    watchers: &'a Watchers,
    slots: &'a ActorSlots,
    hits: &'a mut Vec<Hit>,
    /// Events of entities wait here, so that the cache misses of finding their watchers overlap.
    batch: &'a mut Vec<Entity>,
    /// For each bucket that has several watchers, those not hit yet. Without it, many entities that
    /// enter a key would each visit all who watch that key.
    unhit: Option<HashMap<u32, Vec<u32>>>,
}

impl<'a> HitFinder<'a> {
    #[inline]
    pub fn new(
        kind: TypeId,
        watchers: &'a Watchers,
        slots: &'a ActorSlots,
        hits: &'a mut Vec<Hit>,
        batch: &'a mut Vec<Entity>,
    ) -> Self {
        Self {
            kind,
            watchers,
            slots,
            hits,
            batch,
            unhit: None,
        }
    }

    /// Its hits may be missing until `flush`.
    #[inline]
    pub fn report(&mut self, event: Trigger<'_>) {
        let Trigger::Entity(entity) = event else {
            return self.find(event);
        };
        self.watchers.prefetch(entity);
        self.batch.push(entity);
        if self.batch.len() == ENTRIES_AHEAD {
            self.flush();
        }
    }

    #[inline]
    pub fn flush(&mut self) {
        let len = self.batch.len();
        if len > 1 {
            let watcher = |at: usize| self.watchers.first_of(self.batch[at]);
            load_batch(
                len,
                |at| _ = watcher(at).map(|it| self.slots.prefetch_position(it)),
                |at| _ = watcher(at).map(|it| self.slots.prefetch_slot(it)),
            );
        }
        while let Some(entity) = self.batch.pop() {
            self.find(Trigger::Entity(entity));
        }
    }

    #[inline]
    fn find(&mut self, event: Trigger<'_>) {
        let mut is_hit = |index: u32| {
            let mut watches = self.slots.get(index as usize).wait.watches().iter();
            let fired = watches.position(|it| it.kind.id == self.kind && it.target.is(event));
            self.hits.extend(fired.map(|position| (index, position)));
            fired.is_some()
        };
        let mut watchers = self.watchers.of(event);
        let Some(first) = watchers.next() else { return };
        let Some(second) = watchers.next() else {
            is_hit(first);
            return;
        };
        (self.unhit.get_or_insert_default().entry(event.bucket()))
            .or_insert_with(|| [first, second].into_iter().chain(watchers).collect())
            .retain(|&index| !is_hit(index));
    }
}
