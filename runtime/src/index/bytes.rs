//! The memory that the standard collections hold, without what their items own.

use super::seeded::SeededMap;

pub(super) fn of_vec<T>(vec: &Vec<T>) -> usize {
    vec.capacity() * size_of::<T>()
}

/// The standard map keeps an eighth of its slots empty, and has one control byte for each slot.
pub(super) fn of_map<K, V>(map: &SeededMap<K, V>) -> usize {
    map.capacity() * 8 / 7 * (size_of::<(K, V)>() + 1)
}

/// An estimate, as a B-tree does not report its memory. It allows for nodes that are half empty, and
/// for the links of inner nodes.
pub(super) fn of_tree<Entry>(len: usize) -> usize {
    len * size_of::<Entry>() * 7 / 4
}
