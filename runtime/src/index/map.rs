//! What the three kinds of index have in common.

use crate::{base::entity::Entity, world::feed::BATCH};

static_assertions::const_assert!(BATCH <= u64::BITS as usize);

/// The methods of a map that need no bounds on its keys.
pub trait Map {
    /// Only a spatial map uses `cell`.
    fn empty(cell: f32) -> Self;

    /// The memory that it holds, without what keys own on the heap.
    fn bytes(&self) -> usize;
}

/// Hides the maps in a struct that the derive generates. That struct is in the user's module, where
/// even its private fields can be reached.
pub struct Opaque<T>(T);

impl<T> Opaque<T> {
    /// Wraps the maps.
    pub fn new(maps: T) -> Self {
        Self(maps)
    }

    /// The maps. It takes no `self`, so that the compiler never suggests it.
    #[inline(always)]
    pub fn open(this: &Self) -> &T {
        &this.0
    }

    /// The maps, for upkeep.
    #[inline(always)]
    pub fn open_mut(this: &mut Self) -> &mut T {
        &mut this.0
    }
}

/// A map between entities and keys of type `K`. A key of `None` means that the entity is not in the map.
pub trait KeyMap<K> {
    /// Starts to load what `agrees` reads.
    fn prefetch(&self, entity: Entity);

    /// Whether `put` would change nothing.
    fn agrees(&self, entity: Entity, key: Option<&K>) -> bool;

    /// Files the entity under `key`, in place of any other generation of its id.
    fn put(&mut self, entity: Entity, key: Option<&K>);

    /// Ends a round of `put`s. Look-ups need this first: after many new keys, a map only notes the
    /// rest, and then files every entity again.
    fn settle(&mut self);

    /// Brings into the cache what `put` will need for these rows.
    #[inline]
    fn warm<'k>(&self, _rows: impl Iterator<Item = (Entity, Option<&'k K>)>)
    where
        K: 'k,
    {
    }

    /// Puts up to `BATCH` rows.
    ///
    /// Each `put` misses the cache several times in a row, and is too long for the processor to start
    /// the next one early. So short passes over the batch load the memory first, for all rows at once.
    #[inline]
    fn put_all<'k>(&mut self, rows: impl Iterator<Item = (Entity, Option<&'k K>)> + Clone)
    where
        K: 'k,
    {
        rows.clone().for_each(|(entity, _)| self.prefetch(entity));
        let mut stale = 0_u64;
        for (position, (entity, key)) in rows.clone().enumerate() {
            stale |= u64::from(!self.agrees(entity, key)) << position;
        }
        let is_stale = |(position, row)| (stale >> position & 1_u64 != 0).then_some(row);
        let rows = rows.enumerate().filter_map(is_stale);
        if stale.count_ones() > 1 {
            self.warm(rows.clone());
        }
        rows.for_each(|(entity, key)| self.put(entity, key));
    }
}
