//! The index that finds equal keys.

use std::{borrow::Borrow, fmt, hash::Hash, mem};

use super::{
    IndexEntities, IndexError, KeyMap, Map,
    churn::Churn,
    groups::{Group, Groups},
    key_table::KeyTable,
};
use crate::{
    base::{
        entity::{Entity, Mirror},
        memory::{ENTRIES_AHEAD, load_batch},
    },
    world::feed::BATCH,
};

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
    by_key: KeyTable<K>,
    groups: Groups,
    keys: Mirror<K>,
    churn: Churn,
}

impl<K> Map for HashedIndex<K> {
    fn bytes(&self) -> usize {
        let are_packed = self.churn.is_near_pass(self.keys.len());
        self.by_key.bytes() + self.groups.bytes(are_packed) + self.keys.bytes()
    }

    fn empty(_: f32) -> Self {
        Self {
            by_key: KeyTable::new(),
            groups: Groups::default(),
            keys: Mirror::new(),
            churn: Churn::new(),
        }
    }
}

impl<K> HashedIndex<K> {
    /// Each key once, with its entities. Keys go by their lowest entity, so this sorts them first.
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = (&K, IndexEntities<'_>)> + DoubleEndedIterator + Clone {
        let entities = |group| self.groups.entities(Some(group));
        let with_lowest =
            (self.by_key.iter()).map(|(key, group)| (entities(group).next(), key, group));
        let mut keys: Vec<_> = with_lowest.collect();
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

    #[inline(never)]
    fn file_all(&mut self) {
        /// The slots of more keys than this do not stay in the cache.
        const MOST_CACHED: usize = 8_192;
        let loads_ahead = !mem::needs_drop::<K>() && self.by_key.len() > MOST_CACHED;
        let mut ahead = self.keys.iter().skip(ENTRIES_AHEAD);
        self.by_key.clear();
        self.groups = Groups::default();
        self.keys.iter().for_each(|(entity, key)| {
            if loads_ahead && let Some((_, later)) = ahead.next() {
                self.by_key.prefetch(self.by_key.hash(later));
            }
            if let Some(group) = self.by_key.try_insert(key, Group::of(entity)) {
                self.groups.append(group, entity);
            }
        });
        self.groups.end_appends();
        self.by_key.shrink_if_sparse();
    }
}

impl<K: HashedKey> KeyMap<K> for HashedIndex<K> {
    #[inline]
    fn prefetch(&self, entity: Entity) {
        self.keys.prefetch(entity);
    }

    #[inline]
    fn agrees(&self, entity: Entity, key: Option<&K>) -> bool {
        self.keys.get(entity) == key
    }

    #[inline]
    fn warm<'k>(&self, rows: impl Iterator<Item = (Entity, Option<&'k K>)>)
    where
        K: 'k,
    {
        // `put` hashes each key again, which costs too much for one that owns memory.
        if mem::needs_drop::<K>() || self.churn.needs_pass() {
            return;
        }
        let (mut hashes, mut count) = ([0; 2 * BATCH], 0);
        for (entity, new) in rows {
            for key in [self.keys.get(entity), new].into_iter().flatten() {
                hashes[count] = self.by_key.hash(key);
                self.by_key.prefetch(hashes[count]);
                count += 1;
            }
        }
        if self.groups.are_many() {
            let group = |at: usize| self.by_key.guess(hashes[at]);
            load_batch(
                count,
                |at| self.groups.prefetch_crowd(group(at)),
                |at| self.groups.prefetch_entities(group(at)),
            );
        }
    }

    #[inline]
    fn put(&mut self, entity: Entity, key: Option<&K>) {
        if self.agrees(entity, key) {
            return;
        }
        let old = self.keys.set(entity, key.cloned());
        if self.churn.count() {
            return;
        }
        if let Some((owner, old)) = old {
            (self.by_key).remove_if(&old, |group| self.groups.remove(group, owner));
        }
        if let Some(key) = key
            && let Some(group) = self.by_key.try_insert(key, Group::of(entity))
        {
            self.groups.add(group, entity);
        }
    }

    #[inline]
    fn settle(&mut self) {
        if self.churn.needs_pass() {
            self.file_all();
        }
        // A move within large groups searches them, where a pass only appends.
        let len = self.keys.len();
        let has_large_groups = len / 16 > self.by_key.len();
        (self.churn).end_round(if has_large_groups { len / 8 } else { len / 2 });
    }
}

impl<K: fmt::Debug> fmt::Debug for HashedIndex<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
