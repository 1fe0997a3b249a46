//! The index that finds ranges of keys.

use std::{
    borrow::Borrow,
    collections::{
        BTreeMap,
        btree_map::{Entry, Range},
    },
    fmt,
    ops::{
        Bound::{Excluded, Included},
        RangeBounds,
    },
};

use ref_cast::RefCast;

use super::{
    IndexEntities, IndexError, KeyMap, Map, OrderedKey, bytes,
    churn::Churn,
    groups::{Group, Groups},
    order::{Sought, Stored, compare},
};
use crate::base::entity::{Entity, Mirror};

/// Finds the entities whose key is in a range, in logarithmic time. An [`Index`](super::Index)
/// leads here.
pub struct OrderedIndex<K> {
    by_key: BTreeMap<Stored<K>, Group>,
    groups: Groups,
    keys: Mirror<K>,
    churn: Churn,
}

impl<K> Map for OrderedIndex<K> {
    fn bytes(&self) -> usize {
        let are_packed = self.churn.is_near_pass(self.keys.len());
        bytes::of_tree::<(Stored<K>, Group)>(self.by_key.len(), are_packed)
            + self.groups.bytes(are_packed)
            + self.keys.bytes()
    }

    fn empty(_: f32) -> Self {
        Self {
            by_key: BTreeMap::new(),
            groups: Groups::default(),
            keys: Mirror::new(),
            churn: Churn::new(),
        }
    }
}

impl<K> OrderedIndex<K> {
    /// Each key once, ascending, with its entities.
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = (&K, IndexEntities<'_>)> + DoubleEndedIterator + Clone {
        self.by_key
            .iter()
            .map(|(key, group)| (&key.0, self.groups.entities(Some(group))))
    }
}

impl<K: OrderedKey> OrderedIndex<K> {
    /// The entities that have `key`, ascending.
    #[inline]
    pub fn get<Q: PartialOrd + ?Sized + 'static>(&self, key: &Q) -> IndexEntities<'_>
    where
        K: Borrow<Q>,
    {
        self.groups.entities(self.by_key.get(Sought::ref_cast(key)))
    }

    /// The one entity that has `key`.
    ///
    /// # Errors
    /// If none or several do.
    #[inline]
    pub fn single<Q: PartialOrd + ?Sized + 'static>(&self, key: &Q) -> Result<Entity, IndexError>
    where
        K: Borrow<Q>,
    {
        self.groups.single(self.by_key.get(Sought::ref_cast(key)))
    }

    /// The entities whose key is in `range`, by key and then by entity. A reversed range is empty.
    ///
    /// NaNs come after every number, so `0.0..` has them and `0.0..=f32::INFINITY` does not.
    pub fn range<'a, Q: PartialOrd + ?Sized + 'static, R: RangeBounds<Q>>(
        &'a self,
        range: R,
    ) -> impl DoubleEndedIterator<Item = Entity> + Clone + use<'a, K, Q, R>
    where
        K: Borrow<Q>,
    {
        let start = range.start_bound().map(Sought::ref_cast);
        let end = range.end_bound().map(Sought::ref_cast);
        // `BTreeMap::range` panics on a reversed range, and on equal bounds that are both excluded.
        let groups = match (start, end) {
            (Excluded(start), Excluded(end)) if start == end => Range::default(),
            (Included(start) | Excluded(start), Included(end) | Excluded(end)) if start > end => {
                Range::default()
            }
            bounds => self.by_key.range::<Sought<Q>, _>(bounds),
        };
        groups.flat_map(|(_, group)| self.groups.entities(Some(group)))
    }

    #[inline(never)]
    fn file_all(&mut self) {
        (self.by_key, self.groups) = Default::default();
        let mut sorted = Vec::with_capacity(self.keys.len());
        (self.keys.iter()).for_each(|(entity, key)| sorted.push((Stored(key.clone()), entity)));
        // A stable sort leaves the entities of each key ascending.
        sorted.sort_by(|a, b| a.0.cmp(&b.0));
        let mut distinct: Vec<(Stored<K>, Group)> = Vec::new();
        for (key, entity) in sorted {
            match distinct.last_mut() {
                Some((last, group)) if *last == key => self.groups.append(group, entity),
                _ => distinct.push((key, Group::of(entity))),
            }
        }
        self.groups.end_appends();
        self.by_key = distinct.into_iter().collect();
    }
}

impl<K: OrderedKey> KeyMap<K> for OrderedIndex<K> {
    #[inline]
    fn prefetch(&self, entity: Entity) {
        self.keys.prefetch(entity);
    }

    #[inline]
    fn agrees(&self, entity: Entity, key: Option<&K>) -> bool {
        match (self.keys.get(entity), key) {
            (Some(old), Some(new)) => compare(old, new).is_eq(),
            (old, new) => old.is_none() && new.is_none(),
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
        if let Some((owner, old)) = old
            && let Entry::Occupied(mut group) = self.by_key.entry(Stored(old))
            && self.groups.remove(group.get_mut(), owner)
        {
            group.remove();
        }
        if let Some(key) = key {
            self.by_key
                .entry(Stored(key.clone()))
                .and_modify(|group| self.groups.add(group, entity))
                .or_insert(Group::of(entity));
        }
    }

    #[inline]
    fn settle(&mut self) {
        if self.churn.needs_pass() {
            self.file_all();
        }
        self.churn.end_round(self.keys.len() / 8);
    }
}

impl<K: fmt::Debug> fmt::Debug for OrderedIndex<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
