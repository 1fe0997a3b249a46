//! The memory that the standard collections hold, without what their items own.

use super::seeded::SeededMap;

pub(super) fn of_vec<T>(vec: &Vec<T>) -> usize {
    vec.capacity() * size_of::<T>()
}

/// A map has eight slots for seven entries, and a byte beside each slot.
pub(super) fn of_map<K, V>(map: &SeededMap<K, V>) -> usize {
    map.capacity() * 8 / 7 * (size_of::<(K, V)>() + 1)
}

/// A tree does not tell its size. Its nodes are from half full to full, and some are inner ones.
pub(super) fn of_tree<Entry>(len: usize) -> usize {
    len * size_of::<Entry>() * 7 / 4
}
