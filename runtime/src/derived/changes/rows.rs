//! Sets of rows, in the order of a query's iteration.

use crate::world::TableWord;

/// A longer list is ordered through an array of all the words that it spans, if it has enough of them.
const LONG: usize = 4096;
const WORDS_PER_ENTRY: usize = 4;

#[inline]
fn place(rows: &TableWord) -> u64 {
    u64::from(rows.table) << 32 | u64::from(rows.word)
}

/// Adds `rows` to an unsorted list.
#[inline]
pub(super) fn add(list: &mut Vec<TableWord>, rows: TableWord) {
    match list.last_mut() {
        Some(last) if place(last) == place(&rows) => last.mask |= rows.mask,
        _ => list.push(rows),
    }
}

/// Puts the list in order, with one entry for each word.
pub(super) fn sort(list: &mut Vec<TableWord>) {
    if list.is_sorted_by(|a, b| place(a) < place(b)) || list.len() > LONG && sort_densely(list) {
        return;
    }
    list.sort_unstable_by_key(place);
    list.dedup_by(|later, kept| {
        let is_same = place(later) == place(kept);
        kept.mask |= if is_same { later.mask } else { 0 };
        is_same
    });
}

/// Sorts in linear time. Returns false, having done nothing, if the list is too thin for that.
fn sort_densely(list: &mut Vec<TableWord>) -> bool {
    let tables = list.iter().map(|rows| rows.table as usize + 1).max();
    let mut words = vec![0; tables.unwrap_or(0)];
    for rows in &*list {
        let count = &mut words[rows.table as usize];
        *count = (rows.word as usize + 1).max(*count);
    }
    if words.iter().sum::<usize>() > list.len() * WORDS_PER_ENTRY {
        return false;
    }
    let mut masks = Vec::from_iter(words.into_iter().map(|count| vec![0; count]));
    for rows in std::mem::take(list) {
        masks[rows.table as usize][rows.word as usize] |= rows.mask;
    }
    for (table, masks) in (0..).zip(masks) {
        let filled = (0..).zip(masks).filter(|&(_, mask)| mask != 0);
        list.extend(filled.map(|(word, mask)| TableWord { table, word, mask }));
    }
    true
}

/// Takes the rows of `other` out of `list`, and those that `keep` leaves out of its mask. Both are sorted.
#[inline]
pub(super) fn subtract(
    list: &mut Vec<TableWord>,
    other: &[TableWord],
    keep: impl Fn(TableWord) -> u64,
) {
    let mut other = other.iter().peekable();
    list.retain_mut(|rows| {
        while let Some(unwanted) = other.next_if(|it| place(it) <= place(rows)) {
            if place(unwanted) == place(rows) {
                rows.mask &= !unwanted.mask;
            }
        }
        rows.mask = keep(*rows);
        rows.mask != 0
    });
}
