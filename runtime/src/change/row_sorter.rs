//! Puts rows that were found in any order into the order of their table.

use super::{Bits, WORD};

/// Up to this many finds, a plain sort beats any pass over the table's size.
const MOST_TO_COMPARE: usize = 32;

/// That pass takes longer in a larger table, which allows one more find for so many rows.
const ROWS_PER_COMPARED_FIND: usize = 16_384;

/// Collects masks of rows, and gives them back merged and by ascending word.
///
/// A bit for each row would do that too, but a few thousand rows among millions would miss the
/// cache once each. This keeps a bit for each word, and counts those to place each mask.
#[derive(Default)]
pub(crate) struct RowSorter {
    /// The first `len` are in use, and none of their masks is empty.
    finds: Vec<Find>,
    len: usize,
    /// For each 64 words: which have rows, and how many before them do.
    groups: Vec<(u64, u32)>,
    merged: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Find {
    word: u32,
    mask: u64,
}

impl RowSorter {
    /// It has no branch on `mask`, which a scan could not predict.
    #[inline(always)]
    pub fn insert_word(&mut self, word: usize, mask: u64) {
        let (len, find) = (
            self.len,
            Find {
                word: word as u32,
                mask,
            },
        );
        match self.finds.get_mut(len) {
            Some(slot) => *slot = find,
            None => self.grow(find),
        }
        self.len = len + usize::from(mask != 0);
    }

    #[cold]
    fn grow(&mut self, next: Find) {
        self.finds
            .resize(self.finds.len() * 2 + MOST_TO_COMPARE, next);
    }

    /// Shows each word that has rows, all of which are below `rows`, and leaves the sorter empty.
    #[inline]
    pub fn drain(&mut self, rows: usize, mut visit: impl FnMut(usize, u64)) {
        let len = std::mem::take(&mut self.len);
        // One scan of a small column finds its rows in order.
        let sorted = self.finds[..len].is_sorted_by_key(|find| find.word);
        if sorted || len <= MOST_TO_COMPARE.max(rows / ROWS_PER_COMPARED_FIND) {
            if !sorted {
                self.finds[..len].sort_by_key(|find| find.word);
            }
            for same in self.finds[..len].chunk_by(|a, b| a.word == b.word) {
                visit(
                    same[0].word as usize,
                    same.iter().fold(0, |mask, find| mask | find.mask),
                );
            }
            return;
        }
        self.merge(len, rows);
        let words = self.groups.iter().enumerate();
        let mut merged = self.merged.iter();
        for (group, &(occupied, _)) in words {
            for (bit, &mask) in Bits(occupied).zip(&mut merged) {
                visit(group * WORD + bit, mask);
            }
        }
    }

    fn merge(&mut self, len: usize, rows: usize) {
        let place = |find: &Find| {
            (
                find.word as usize / WORD,
                1_u64 << (find.word as usize % WORD),
            )
        };
        self.groups.clear();
        self.groups.resize(rows.div_ceil(WORD * WORD), (0, 0));
        let (finds, groups) = (&self.finds[..len], &mut self.groups[..]);
        for (group, bit) in finds.iter().map(place) {
            groups[group].0 |= bit;
        }
        let mut words = 0;
        for (occupied, before) in &mut *groups {
            *before = words;
            words += occupied.count_ones();
        }
        self.merged.clear();
        self.merged.resize(words as usize, 0);
        for find in finds {
            let (group, bit) = place(find);
            let (occupied, before) = groups[group];
            self.merged[(before + (occupied & (bit - 1)).count_ones()) as usize] |= find.mask;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_merges_and_orders_as_a_map_does() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut sorter = RowSorter::default();
        for _ in 0..300 {
            let words = random.choice([1, 3, 64, 65, 5_000]).unwrap();
            let mut expected = BTreeMap::new();
            for _ in 0..random.choice([0, 1, 32, 33, 50, 900]).unwrap() {
                let (word, mask) = (random.usize(..words), random.u64(..4) << random.u32(..63));
                sorter.insert_word(word, mask);
                *expected.entry(word).or_insert(0) |= mask;
            }
            expected.retain(|_, mask| *mask != 0);

            let mut drained = Vec::new();
            sorter.drain(words * WORD, |word, mask| drained.push((word, mask)));
            assert_eq!(drained, Vec::from_iter(expected));
        }
    }
}
