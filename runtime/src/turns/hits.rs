//! Finds the sleepers that the events of one poll wake.

use std::{any::TypeId, collections::HashMap};

use super::{slots::Slots, wait::Event, watchers::Watchers};

/// A sleeper, and the place in its wait of the watch that fired.
pub(super) type Hit = (u32, usize);

/// Serves one source for one poll.
pub(super) struct HitFinder<'a> {
    kind: TypeId,
    watchers: &'a Watchers,
    slots: &'a Slots,
    hits: &'a mut Vec<Hit>,
    /// For each bucket that has several watchers, those not hit yet. A crowd that enters a key
    /// must not visit the crowd that watches it once for each member.
    unhit: Option<HashMap<u32, Vec<u32>>>,
}

impl<'a> HitFinder<'a> {
    #[inline]
    pub fn new(
        kind: TypeId,
        watchers: &'a Watchers,
        slots: &'a Slots,
        hits: &'a mut Vec<Hit>,
    ) -> Self {
        Self {
            kind,
            watchers,
            slots,
            hits,
            unhit: None,
        }
    }

    #[inline]
    pub fn report(&mut self, event: Event<'_>) {
        let mut is_hit = |index: u32| {
            let mut watches = self.slots.get(index as usize).wait.watches().iter();
            let fired =
                watches.position(|watch| watch.kind.id == self.kind && watch.target.is(event));
            self.hits.extend(fired.map(|place| (index, place)));
            fired.is_some()
        };
        let mut watchers = self.watchers.of(event);
        let Some(first) = watchers.next() else { return };
        let Some(second) = watchers.next() else {
            is_hit(first);
            return;
        };
        let unhit = self.unhit.get_or_insert_default().entry(event.bucket());
        unhit
            .or_insert_with(|| [first, second].into_iter().chain(watchers).collect())
            .retain(|&index| !is_hit(index));
    }
}
