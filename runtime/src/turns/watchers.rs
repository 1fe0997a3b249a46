//! Who is waiting on each target of one source.

use std::collections::BTreeSet;

use super::wait::Event;
use crate::base::entity::Entity;

const NOBODY: u32 = u32::MAX;

/// Watchers are entity indexes. Most entities have one watcher at most, which an array finds with
/// a single cache miss.
///
/// Invariant: `others` has watchers of an entity only if `firsts` has one.
#[derive(Default)]
pub(super) struct Watchers {
    /// By the index of the watched entity.
    firsts: Vec<u32>,
    first_count: usize,
    /// The bucket of each target, and its watcher.
    others: BTreeSet<(u32, u32)>,
}

/// The target's place in `firsts`. Keys and resources have none.
#[inline]
fn place_of(target: Event<'_>) -> Option<usize> {
    match target {
        Event::Entity(entity) if entity != Entity::PLACEHOLDER => Some(entity.index()),
        _ => None,
    }
}

impl Watchers {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.first_count == 0 && self.others.is_empty()
    }

    pub fn shrink_to_fit(&mut self) {
        while self.firsts.pop_if(|first| *first == NOBODY).is_some() {}
        self.firsts.shrink_to_fit();
    }

    #[inline]
    fn others_of(&self, bucket: u32) -> impl Iterator<Item = u32> {
        let from_bucket = self.others.range((bucket, 0)..);
        from_bucket.map_while(move |&(found, watcher)| (found == bucket).then_some(watcher))
    }

    /// The watchers of all targets that share the bucket of `target`.
    #[inline]
    pub fn of(&self, target: Event<'_>) -> impl Iterator<Item = u32> {
        let first = place_of(target).map(|place| self.firsts.get(place).copied().unwrap_or(NOBODY));
        let others = (first != Some(NOBODY)).then(|| self.others_of(target.bucket()));
        first
            .filter(|&first| first != NOBODY)
            .into_iter()
            .chain(others.into_iter().flatten())
    }

    pub fn has_any(&self, target: Event<'_>) -> bool {
        self.of(target).next().is_some()
    }

    #[inline]
    pub fn insert(&mut self, target: Event<'_>, watcher: u32) {
        if let Some(place) = place_of(target) {
            if place >= self.firsts.len() {
                self.firsts.resize(place + 1, NOBODY);
            }
            let first = &mut self.firsts[place];
            if *first == NOBODY {
                *first = watcher;
                self.first_count += 1;
            }
            if *first == watcher {
                return;
            }
        }
        self.others.insert((target.bucket(), watcher));
    }

    #[inline]
    pub fn remove(&mut self, target: Event<'_>, mut watcher: u32) {
        let bucket = target.bucket();
        if let Some(place) = place_of(target).filter(|&place| self.firsts[place] == watcher) {
            watcher = self.others_of(bucket).next().unwrap_or(NOBODY);
            self.firsts[place] = watcher;
            self.first_count -= usize::from(watcher == NOBODY);
        }
        self.others.remove(&(bucket, watcher));
    }
}
