//! Hash maps for keys that may have been chosen to collide.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, RandomState},
    sync::LazyLock,
};

use foldhash::{SharedSeed, fast::SeedableRandomState};

/// Its order differs between runs, so nothing that users see may depend on it.
pub(crate) type SeededMap<K, V> = HashMap<K, V, SeedableRandomState>;

pub(crate) fn new_map<K, V>() -> SeededMap<K, V> {
    HashMap::with_hasher(new_hasher())
}

/// foldhash's own seeds come from addresses, which can be guessed. These come from the standard
/// library, which asks the operating system.
pub(crate) fn new_hasher() -> SeedableRandomState {
    fn random() -> u64 {
        RandomState::new().hash_one(())
    }
    static SHARED: LazyLock<SharedSeed> = LazyLock::new(|| SharedSeed::from_u64(random()));
    SeedableRandomState::with_seed(random(), &SHARED)
}

/// Gives memory back once a map is mostly empty, in constant time per removal.
#[inline]
pub(crate) fn shrink_if_sparse<K: Eq + Hash, V>(map: &mut SeededMap<K, V>) {
    if map.capacity() / 8 > map.len().max(64) {
        map.shrink_to(map.len() * 2);
    }
}
