//! Who is waiting on each target of one source.

use std::collections::BTreeSet;

use super::wait::Trigger;
use crate::{
    base::{entity::Entity, memory::prefetch},
    index::bytes::of_tree,
};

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

/// The target's index in `firsts`. Keys and resources have none.
#[inline]
fn first_index(target: Trigger<'_>) -> Option<usize> {
    match target {
        Trigger::Entity(entity) if entity != Entity::PLACEHOLDER => Some(entity.index()),
        _ => None,
    }
}

impl Watchers {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.first_count == 0 && self.others.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.firsts.capacity() * size_of::<u32>() + of_tree::<(u32, u32)>(self.others.len(), false)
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
    pub fn of(&self, target: Trigger<'_>) -> impl Iterator<Item = u32> {
        let first =
            first_index(target).map(|index| self.firsts.get(index).copied().unwrap_or(NOBODY));
        let others = (first != Some(NOBODY)).then(|| self.others_of(target.bucket()));
        first
            .filter(|&first| first != NOBODY)
            .into_iter()
            .chain(others.into_iter().flatten())
    }

    /// Starts to load what `first_of` reads.
    #[inline]
    pub fn prefetch(&self, target: Entity) {
        prefetch(self.firsts.as_ptr().wrapping_add(target.index()));
    }

    /// One watcher of the entities that have the index of `target`.
    #[inline]
    pub fn first_of(&self, target: Entity) -> Option<usize> {
        let first = *self.firsts.get(target.index())?;
        (first != NOBODY).then_some(first as usize)
    }

    pub fn has_any(&self, target: Trigger<'_>) -> bool {
        self.of(target).next().is_some()
    }

    #[inline]
    pub fn insert(&mut self, target: Trigger<'_>, watcher: u32) {
        if let Some(index) = first_index(target) {
            if index >= self.firsts.len() {
                self.firsts.resize(index + 1, NOBODY);
            }
            let first = &mut self.firsts[index];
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
    pub fn remove(&mut self, target: Trigger<'_>, mut watcher: u32) {
        let bucket = target.bucket();
        if let Some(index) = first_index(target).filter(|&index| self.firsts[index] == watcher) {
            watcher = self.others_of(bucket).next().unwrap_or(NOBODY);
            self.firsts[index] = watcher;
            self.first_count -= usize::from(watcher == NOBODY);
        }
        self.others.remove(&(bucket, watcher));
    }
}
