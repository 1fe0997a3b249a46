//! The memory that the standard collections hold, without what their items own.

use super::seeded::SeededMap;

pub(crate) fn of_vec<T>(vec: &Vec<T>) -> usize {
    vec.capacity() * size_of::<T>()
}

/// The standard map keeps an eighth of its slots empty, and has one control byte for each slot.
pub(crate) fn of_map<K, V>(map: &SeededMap<K, V>) -> usize {
    map.capacity() * 8 / 7 * (size_of::<(K, V)>() + 1)
}

/// An estimate, as a B-tree does not report its memory. It allows for the links of inner nodes, and
/// for nodes that are half empty unless it `is_packed`, as one is that was built in one go.
pub(crate) fn of_tree<Entry>(len: usize, is_packed: bool) -> usize {
    len * size_of::<Entry>() * if is_packed { 9 } else { 14 } / 8
}
