//! Maps keyed by type.

use std::{
    any::TypeId,
    collections::HashMap,
    hash::{BuildHasher, BuildHasherDefault, Hasher},
};

/// Its order differs between builds, so nothing that users see may depend on it.
pub(crate) type TypeMap<V> = HashMap<TypeId, V, BuildHasherDefault<TypeHasher>>;

/// One of `buckets`, which the compiler works out for a type that it knows.
#[inline(always)]
pub(crate) fn bucket_of(id: TypeId, buckets: usize) -> usize {
    BuildHasherDefault::<TypeHasher>::default().hash_one(id) as usize % buckets
}

/// A `TypeId` is a hash already, and using it as it is lets look-ups be computed at compile time.
#[derive(Default)]
pub(crate) struct TypeHasher(u64);

impl Hasher for TypeHasher {
    #[inline]
    fn write_u64(&mut self, bits: u64) {
        self.0 ^= bits;
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes
            .iter()
            .fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// The index of each type's item in a list that only grows, such as a table's columns.
///
/// Random access is bound by how many cache misses overlap, and so by the instructions between them.
/// A look-up therefore tries a one-byte guess, for a bucket that the compiler works out from the type,
/// and hashes only if two types share that bucket.
pub(crate) struct TypeIndexes {
    /// For each bucket of types, the index of one of its items, or `NO_GUESS` if it has none.
    guesses: [u8; BUCKETS],
    /// The types that their bucket's guess does not lead to.
    others: TypeMap<u32>,
    len: u32,
}

const BUCKETS: usize = 128;

const NO_GUESS: u8 = u8::MAX;

impl Default for TypeIndexes {
    fn default() -> Self {
        Self {
            guesses: [NO_GUESS; BUCKETS],
            others: TypeMap::default(),
            len: 0,
        }
    }
}

impl TypeIndexes {
    /// Notes that the next item has the type `id`, which no other has.
    pub fn push(&mut self, id: TypeId) {
        let (index, guess) = (self.len, &mut self.guesses[bucket_of(id, BUCKETS)]);
        if *guess == NO_GUESS {
            // A wrong guess is only slow.
            *guess = (index % u32::from(NO_GUESS)) as u8;
        }
        if u32::from(*guess) != index {
            self.others.insert(id, index);
        }
        self.len += 1;
    }

    /// The item of type `id`, and its index.
    #[inline(always)]
    pub fn find<'a, T>(
        &self,
        id: TypeId,
        items: &'a [T],
        id_of: impl Fn(&T) -> TypeId,
    ) -> Option<(usize, &'a T)> {
        let guess = self.guesses[bucket_of(id, BUCKETS)];
        match items.get(usize::from(guess)) {
            Some(item) if id_of(item) == id => Some((guess.into(), item)),
            _ if guess == NO_GUESS => None,
            _ => self.search(id).map(|index| (index, &items[index])),
        }
    }

    /// Like `find`, but it also gives `None` if the guess is wrong, and so makes no call.
    #[inline(always)]
    pub fn guess_mut<'a, T>(
        &self,
        id: TypeId,
        items: &'a mut [T],
        id_of: impl Fn(&T) -> TypeId,
    ) -> Option<(u32, &'a mut T)> {
        let guess = self.guesses[bucket_of(id, BUCKETS)];
        let item = items.get_mut(usize::from(guess))?;
        (id_of(item) == id).then_some((guess.into(), item))
    }

    #[cold]
    fn search(&self, id: TypeId) -> Option<usize> {
        self.others.get(&id).map(|&index| index as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_of_more_types_than_guesses_is_found() {
        fn sixteen<T: 'static>() -> [TypeId; 16] {
            macro_rules! arrays {
                ($($len:literal)*) => { [$(TypeId::of::<[T; $len]>()),*] };
            }
            arrays!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
        }
        macro_rules! times_sixteen {
            ($($len:literal)*) => { [$(sixteen::<[u8; $len]>()),*].concat() };
        }

        let ids = times_sixteen!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
        let mut indexes = TypeIndexes::default();
        for count in 0..ids.len() {
            for (index, &id) in ids.iter().enumerate() {
                let found = indexes.find(id, &ids[..count], |&id| id);
                assert_eq!(found, (index < count).then_some((index, &id)));
            }
            indexes.push(ids[count]);
        }
    }
}
