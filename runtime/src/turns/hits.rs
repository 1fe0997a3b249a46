//! Finds the sleepers that the events of one poll wake.

use std::{any::TypeId, collections::HashMap};

use super::{slots::ActorSlots, wait::Trigger, watchers::Watchers};

/// A sleeper's entity index, and the position in its wait of the watch that fired.
pub(super) type Hit = (u32, usize);

/// Takes the events of one poll of the source `kind`, and appends those that they wake to `hits`.
#[inline]
pub(super) fn hit_finder(
    kind: TypeId,
    watchers: &Watchers,
    slots: &ActorSlots,
    hits: &mut Vec<Hit>,
) -> impl FnMut(Trigger<'_>) {
    // For each bucket that has several watchers, those not hit yet. Without it, many entities that
    // enter a key would each visit all who watch that key.
    let mut unhit: Option<HashMap<u32, Vec<u32>>> = None;
    move |event| {
        let mut is_hit = |index: u32| {
            let mut watches = slots.get(index as usize).wait.watches().iter();
            let fired = watches.position(|watch| watch.kind.id == kind && watch.target.is(event));
            hits.extend(fired.map(|position| (index, position)));
            fired.is_some()
        };
        let mut watchers = watchers.of(event);
        let Some(first) = watchers.next() else { return };
        let Some(second) = watchers.next() else {
            is_hit(first);
            return;
        };
        (unhit.get_or_insert_default().entry(event.bucket()))
            .or_insert_with(|| [first, second].into_iter().chain(watchers).collect())
            .retain(|&index| !is_hit(index));
    }
}
