//! The index that finds equal keys.

use std::{borrow::Borrow, collections::hash_map::Entry, fmt, hash::Hash, hint::black_box, mem};

use super::{
    IndexEntities, IndexError, KeyMap, Map, bytes,
    groups::{Group, Groups},
    seeded::{self, SeededMap},
};
use crate::base::entity::{Entity, Mirror};

/// A key of a hashed index: any `Clone + Eq + Hash` type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a hashed index",
    label = "this must be `Clone + Eq + Hash`",
    note = "derive `Clone, PartialEq, Eq, Hash` for it; for a float use an ordered index, and for a point a spatial one"
)]
pub trait HashedKey: Clone + Eq + Hash {}

#[diagnostic::do_not_recommend]
impl<K: Clone + Eq + Hash> HashedKey for K {}

/// Finds the entities that have a key, in constant time. An [`Index`](super::Index) leads here.
pub struct HashedIndex<K> {
    by_key: SeededMap<K, Group>,
    groups: Groups,
    keys: Mirror<K>,
}

impl<K> Map for HashedIndex<K> {
    fn bytes(&self) -> usize {
        bytes::of_map(&self.by_key) + self.groups.bytes() + self.keys.bytes()
    }

    fn empty(_: f32) -> Self {
        Self {
            by_key: seeded::new_map(),
            groups: Groups::default(),
            keys: Mirror::new(),
        }
    }
}

impl<K> HashedIndex<K> {
    /// Each key once, with its entities. Keys go by their lowest entity, so this sorts them first.
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = (&K, IndexEntities<'_>)> + DoubleEndedIterator + Clone {
        let entities = |group| self.groups.entities(Some(group));
        let with_lowest = |(key, group)| (entities(group).next(), key, group);
        let mut keys: Vec<_> = self.by_key.iter().map(with_lowest).collect();
        keys.sort_unstable_by_key(|&(lowest, ..)| lowest);
        keys.into_iter()
            .map(move |(_, key, group)| (key, entities(group)))
    }
}

impl<K: HashedKey> HashedIndex<K> {
    /// The entities that have `key`, ascending.
    #[inline]
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> IndexEntities<'_>
    where
        K: Borrow<Q>,
    {
        self.groups.entities(self.by_key.get(key))
    }

    /// The one entity that has `key`.
    ///
    /// # Errors
    /// If none or several do.
    #[inline]
    pub fn single<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Result<Entity, IndexError>
    where
        K: Borrow<Q>,
    {
        self.groups.single(self.by_key.get(key))
    }

    #[inline]
    fn enter(&mut self, entity: Entity, key: K) {
        self.by_key
            .entry(key)
            .and_modify(|group| self.groups.add(group, entity))
            .or_insert(Group::of(entity));
    }

    #[inline]
    fn leave(&mut self, entity: Entity, key: K) {
        if let Entry::Occupied(mut group) = self.by_key.entry(key)
            && self.groups.remove(group.get_mut(), entity)
        {
            group.remove();
            seeded::shrink_if_sparse(&mut self.by_key);
        }
    }
}

impl<K: HashedKey> KeyMap<K> for HashedIndex<K> {
    #[inline]
    fn agrees(&self, entity: Entity, key: Option<&K>) -> bool {
        self.keys.get(entity) == key
    }

    #[inline]
    fn warm<'k>(&self, rows: impl Iterator<Item = (Entity, Option<&'k K>)>)
    where
        K: 'k,
    {
        // A key that owns memory costs too much to hash twice.
        if !mem::needs_drop::<K>() {
            let has = |key: Option<&K>| key.is_some_and(|key| self.by_key.contains_key(key));
            for (entity, key) in rows {
                black_box([has(self.keys.get(entity)), has(key)]);
            }
        }
    }

    #[inline]
    fn put(&mut self, entity: Entity, key: Option<&K>) {
        if self.agrees(entity, key) {
            return;
        }
        let old = self.keys.set(entity, key.cloned());
        if let Some((owner, old)) = old {
            self.leave(owner, old);
        }
        if let Some(key) = key {
            self.enter(entity, key.clone());
        }
    }
}

impl<K: fmt::Debug> fmt::Debug for HashedIndex<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
