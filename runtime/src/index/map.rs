//! What the three kinds of index have in common.

use crate::{entity::Entity, feed::BATCH};

static_assertions::const_assert!(BATCH <= u64::BITS as usize);

/// A map between entities and keys of type `K`. A key of `None` stands for not being in it.
pub trait KeyMap<K> {
    /// Whether `put` would change nothing.
    fn agrees(&self, entity: Entity, key: Option<&K>) -> bool;

    /// Files the entity under `key`, in place of any other generation of its id.
    fn put(&mut self, entity: Entity, key: Option<&K>);

    /// Brings into the cache what `put` will need for these rows.
    #[inline]
    fn warm<'k>(&self, _rows: impl Iterator<Item = (Entity, Option<&'k K>)>)
    where
        K: 'k,
    {
    }

    /// Puts up to `BATCH` rows.
    ///
    /// A change is a chain of cache misses, and too much code for the processor to start the next
    /// meanwhile. Short passes over the batch let the misses of different rows overlap.
    #[inline]
    fn put_all<'k>(&mut self, rows: impl Iterator<Item = (Entity, Option<&'k K>)> + Clone)
    where
        K: 'k,
    {
        let mut stale = 0_u64;
        for (place, (entity, key)) in rows.clone().enumerate() {
            stale |= u64::from(!self.agrees(entity, key)) << place;
        }
        let is_stale = |(place, row)| (stale >> place & 1_u64 != 0).then_some(row);
        let rows = rows.enumerate().filter_map(is_stale);
        if stale.count_ones() > 1 {
            self.warm(rows.clone());
        }
        rows.for_each(|(entity, key)| self.put(entity, key));
    }
}
