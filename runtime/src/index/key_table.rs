//! The hash table of a hashed index.
//!
//! The standard map hides where a key will go, so its cache misses cannot be started early. This one
//! probes linearly from a slot that the hash alone decides, and has huge pages when it is large.

use std::{
    borrow::Borrow,
    hash::{BuildHasher, Hash},
    iter, mem,
};

use foldhash::fast::SeedableRandomState;

use super::{groups::Group, seeded};
use crate::base::memory::{LargeVec, prefetch};

/// The hash of a vacant slot, which no key has.
const VACANT: u32 = 0;

const LEAST_SLOTS: usize = 4;

/// Invariant: at least a quarter of the slots are vacant, and none between a key's home and its slot.
///
/// The order of the keys differs between runs, so nothing that users see may depend on it.
pub(super) struct KeyTable<K> {
    slots: LargeVec<Option<(K, Group)>>,
    /// The hash of each slot's key, so that moving a key does not hash it again.
    hashes: LargeVec<u32>,
    len: usize,
    hasher: SeedableRandomState,
}

impl<K> KeyTable<K> {
    pub fn new() -> Self {
        let mut table = Self {
            slots: LargeVec::new(),
            hashes: LargeVec::new(),
            len: 0,
            hasher: seeded::new_hasher(),
        };
        table.resize(LEAST_SLOTS);
        table
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots) + size_of_val(&*self.hashes)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Removes every key, and keeps the slots.
    pub fn clear(&mut self) {
        self.slots.fill_with(|| None);
        self.hashes.fill(VACANT);
        self.len = 0;
    }

    #[inline]
    pub fn shrink_if_sparse(&mut self) {
        while self.slots.len() / 8 > self.len.max(64) {
            self.resize(self.slots.len() / 4);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &(K, Group)> {
        self.slots.iter().flatten()
    }

    #[inline]
    pub fn hash<Q: Hash + ?Sized>(&self, key: &Q) -> u32 {
        // Linear probing suffers from patterns in the hashes, so they are mixed once more.
        let hash = self.hasher.hash_one(key);
        ((hash ^ hash >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32 | 1
    }

    /// The slot where the search for a hash starts.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 32) as usize
    }

    /// Wraps around the number of slots, which is a power of two.
    #[inline]
    fn wrap(&self, slot: usize) -> usize {
        slot & (self.slots.len() - 1)
    }

    /// Starts to load the slots that an edit of a key with this hash is likely to touch.
    #[inline]
    pub fn prefetch(&self, hash: u32) {
        let home = self.home(hash);
        for slot in [home, home + 2] {
            prefetch(self.hashes.as_ptr().wrapping_add(slot));
            prefetch(self.slots.as_ptr().wrapping_add(slot));
        }
    }

    /// The first slot from the home of `hash` that has the hash `sought`, or else is vacant.
    #[inline]
    fn probe(&self, hash: u32, sought: u32) -> usize {
        let mut slot = self.home(hash);
        while self.hashes[slot] != sought && self.hashes[slot] != VACANT {
            slot = self.wrap(slot + 1);
        }
        slot
    }

    /// The group of some key that has this hash.
    #[inline]
    pub fn guess(&self, hash: u32) -> Option<Group> {
        Some(self.slots[self.probe(hash, hash)].as_ref()?.1)
    }

    /// The slot of `key`, or else the vacant one where it belongs.
    #[inline]
    fn find<Q: Eq + ?Sized>(&self, hash: u32, key: &Q) -> usize
    where
        K: Borrow<Q>,
    {
        let mut slot = self.home(hash);
        while let Some((other, _)) = &self.slots[slot] {
            // A small, plain key is compared sooner than its hash is loaded.
            let is_plain = !mem::needs_drop::<K>() && size_of::<K>() <= size_of::<u64>();
            if (is_plain || self.hashes[slot] == hash) && other.borrow() == key {
                break;
            }
            slot = self.wrap(slot + 1);
        }
        slot
    }

    #[inline]
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<&Group>
    where
        K: Borrow<Q>,
    {
        Some(&self.slots[self.find(self.hash(key), key)].as_ref()?.1)
    }

    #[cold]
    fn resize(&mut self, count: usize) {
        let mut slots = mem::take(&mut self.slots);
        let hashes = mem::take(&mut self.hashes);
        self.slots.grow(count);
        self.slots.extend((0..count).map(|_| None));
        self.hashes.grow(count);
        self.hashes.resize(count, VACANT);
        for (entry, &hash) in iter::zip(&mut *slots, &*hashes).filter(|it| *it.1 != VACANT) {
            let slot = self.probe(hash, VACANT);
            (self.slots[slot], self.hashes[slot]) = (entry.take(), hash);
        }
    }

    /// Empties a slot, and moves back the later keys whose search would have stopped there.
    #[inline]
    fn vacate(&mut self, mut hole: usize) {
        let mut next = self.wrap(hole + 1);
        while self.hashes[next] != VACANT {
            let distance_from = |slot: usize| self.wrap(next.wrapping_sub(slot));
            if distance_from(self.home(self.hashes[next])) >= distance_from(hole) {
                self.slots.swap(hole, next);
                self.hashes[hole] = self.hashes[next];
                hole = next;
            }
            next = self.wrap(next + 1);
        }
        self.hashes[hole] = VACANT;
        self.len -= 1;
        self.slots[hole] = None;
        self.shrink_if_sparse();
    }
}

impl<K: Eq + Hash> KeyTable<K> {
    /// Adds `key` with the group `new`, unless it is there. In that case, returns its group.
    #[inline]
    pub fn try_insert(&mut self, key: &K, new: Group) -> Option<&mut Group>
    where
        K: Clone,
    {
        if self.len >= self.slots.len() / 4 * 3 {
            self.resize(self.slots.len() * 2);
        }
        let hash = self.hash(key);
        let slot = self.find(hash, key);
        match &mut self.slots[slot] {
            Some((_, group)) => Some(group),
            vacant => {
                *vacant = Some((key.clone(), new));
                self.hashes[slot] = hash;
                self.len += 1;
                None
            }
        }
    }

    /// Shows the group of `key` to `should_remove`, and removes the key if that returns true.
    #[inline]
    pub fn remove_if(&mut self, key: &K, should_remove: impl FnOnce(&mut Group) -> bool) {
        let slot = self.find(self.hash(key), key);
        if self.slots[slot]
            .as_mut()
            .is_some_and(|it| should_remove(&mut it.1))
        {
            self.vacate(slot);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, hash::Hasher};

    use super::*;
    use crate::base::entity::Entity;

    /// Five keys share each hash.
    #[derive(Clone, PartialEq, Eq)]
    struct Colliding(u32);

    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            hasher.write_u32(self.0 / 5);
        }
    }

    #[test]
    fn it_agrees_with_a_plain_set_as_it_grows_and_shrinks() {
        let mut random = fastrand::Rng::with_seed(1);
        for keys in [3, 12, 2_000] {
            let (mut table, mut plain) = (KeyTable::new(), BTreeSet::new());
            for step in 0..20_000 {
                let key = Colliding(random.u32(..keys));
                assert_eq!(table.get(&key).is_some(), plain.contains(&key.0));
                if step < 8_000 && random.u8(..4) != 0 {
                    let old = table.try_insert(&key, Group::of(Entity::new(key.0, 1)));
                    assert_eq!(old.is_none(), plain.insert(key.0));
                } else {
                    table.remove_if(&key, |_| plain.remove(&key.0));
                }
            }
            assert_eq!(table.iter().count(), plain.len());
            assert!(table.slots.len() <= 512);
        }
    }
}
