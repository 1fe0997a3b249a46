//! Puts rows that were found in any order into the order of their table.

use std::hint::select_unpredictable;

use super::{
    WORD,
    journal::Entry,
    kernel::{self, Kernel, Scan},
};

/// Up to this many finds that are out of order are inserted one by one among the rest.
const MOST_TO_INSERT: usize = 4;

/// Up to this many finds, a plain sort beats any pass over the table's size.
const MOST_TO_COMPARE: usize = 32;

/// That pass takes longer in a larger table, so a plain sort also wins up to one find in this many rows.
const ROWS_PER_COMPARED_FIND: usize = 16_384;

/// Some of the 64 rows of one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, packed(4))]
pub(crate) struct RowMask {
    pub word: u32,
    pub mask: u64,
}

impl RowMask {
    #[inline(always)]
    pub fn new(word: usize, mask: u64) -> Self {
        let word = word as u32;
        Self { word, mask }
    }

    /// The row mask of just `row`, or an empty one.
    #[inline(always)]
    pub fn of_row(row: usize, present: bool) -> Self {
        Self::new(row / WORD, u64::from(present) << (row % WORD))
    }

    /// The row that bit 0 stands for.
    #[inline(always)]
    pub fn base(self) -> usize {
        self.word as usize * WORD
    }

    /// The lowest row of a mask that is not empty.
    #[inline(always)]
    pub fn first_row(self) -> usize {
        // The top bit changes no answer, and spares the test for 0 that x86 would otherwise need.
        self.base() + (self.mask | 1 << (WORD - 1)).trailing_zeros() as usize
    }

    #[inline]
    pub fn len(self) -> usize {
        self.mask.count_ones() as usize
    }
}

/// Collects row masks, and gives them back merged and by ascending word.
///
/// A bit for each row would do that too, but a few thousand rows among millions would miss the
/// cache once each. This keeps a bit for each word, and counts those to find the index of each row mask.
#[derive(Default)]
pub(crate) struct RowSorter {
    /// The first `len` are in use, and none of those is empty.
    finds: Vec<RowMask>,
    len: usize,
    /// For each 64 words: which have rows, and how many before them do.
    groups: Vec<(u64, u32)>,
}

impl RowSorter {
    /// It has no branch on the mask, which a scan could not predict.
    #[inline(always)]
    pub fn insert(&mut self, row_mask: RowMask) {
        let len = self.len;
        match self.finds.get_mut(len) {
            Some(slot) => *slot = row_mask,
            None => self.grow_with(row_mask.word, row_mask.mask),
        }
        self.len = len + usize::from(row_mask.mask != 0);
    }

    /// Like `insert` for each, with the length kept in a register.
    #[inline(always)]
    pub fn extend(&mut self, row_masks: impl ExactSizeIterator<Item = RowMask>) {
        if self.finds.len() < self.len + row_masks.len() {
            self.grow(self.len + row_masks.len(), RowMask::default());
        }
        let (finds, mut len) = (&mut self.finds[..], self.len);
        for row_mask in row_masks {
            finds[len] = row_mask;
            len += usize::from(row_mask.mask != 0);
        }
        self.len = len;
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// It takes the fields apart. A whole row mask would go through the stack, and stall each `insert`.
    #[cold]
    #[inline(never)]
    fn grow_with(&mut self, word: u32, mask: u64) {
        self.grow(self.len + 1, RowMask { word, mask });
    }

    #[cold]
    fn grow(&mut self, least: usize, filler: RowMask) {
        let room = least.max(self.finds.len() * 2 + MOST_TO_COMPARE);
        self.finds.resize(room, filler);
    }

    /// Appends a row mask for each word that has rows, all of which are below `rows`, and leaves the
    /// sorter empty.
    pub fn drain_into(&mut self, rows: usize, sorted: &mut Vec<RowMask>) {
        let finds = &mut self.finds[..std::mem::take(&mut self.len)];
        // One scan finds its rows in order, and a cluster adds only its first row from the journal.
        let in_order = finds.array_windows().position(|[a, b]| a.word >= b.word);
        let (head, strays) = finds.split_at(in_order.map_or(finds.len(), |last| last + 1));
        if strays.len() <= MOST_TO_INSERT {
            let first = sorted.len();
            sorted.extend_from_slice(head);
            for &stray in strays {
                match sorted[first..]
                    .binary_search_by_key(&{ stray.word }, |row_mask| row_mask.word)
                {
                    Ok(index) => sorted[first + index].mask |= stray.mask,
                    Err(index) => sorted.insert(first + index, stray),
                }
            }
        } else if finds.len() <= most_to_compare(rows) {
            finds.sort_unstable_by_key(|find| find.word);
            sorted.extend(finds.chunk_by(|a, b| a.word == b.word).map(|same| RowMask {
                word: same[0].word,
                mask: same.iter().fold(0, |mask, find| mask | find.mask),
            }));
        } else {
            rank(finds.iter().copied(), rows, &mut self.groups, sorted);
        }
    }

    /// Like `extend` of an empty sorter with the written rows of `entries`, and then `drain_into`. Few
    /// entries, and many, need no copy.
    #[inline(always)]
    pub fn sort_entries(&mut self, entries: &[Entry], rows: usize, sorted: &mut Vec<RowMask>) {
        if entries.len() > MOST_TO_INSERT {
            return self.sort_many_entries(entries, rows, sorted);
        }
        let first = sorted.len();
        for find in entries.iter().map(Entry::row_mask) {
            if find.mask != 0 {
                insert_in_order(find, sorted, first);
            }
        }
    }

    #[inline(never)]
    fn sort_many_entries(&mut self, entries: &[Entry], rows: usize, sorted: &mut Vec<RowMask>) {
        if entries.len() > most_to_compare(rows) && entries.iter().all(Entry::is_written) {
            let find = |entry: &Entry| RowMask::of_row(entry.row as usize, true);
            rank(entries.iter().map(find), rows, &mut self.groups, sorted);
        } else {
            self.extend(entries.iter().map(Entry::row_mask));
            self.drain_into(rows, sorted);
        }
    }
}

fn most_to_compare(rows: usize) -> usize {
    MOST_TO_COMPARE.max(rows / ROWS_PER_COMPARED_FIND)
}

/// Merges `find` into the few row masks from `first` on.
#[inline(always)]
fn insert_in_order(mut find: RowMask, sorted: &mut Vec<RowMask>, first: usize) {
    let earlier = &mut sorted[first..];
    if let Some(same) = earlier.iter_mut().find(|it| it.word == find.word) {
        same.mask |= find.mask;
        return;
    }
    for place in earlier {
        let is_before = find.word < place.word;
        (*place, find) = select_unpredictable(is_before, (find, *place), (*place, find));
    }
    sorted.push(find);
}

/// Appends the merged `finds` to `sorted`. None is empty, and all are below `rows`.
fn rank(
    finds: impl Iterator<Item = RowMask> + Clone,
    rows: usize,
    groups: &mut Vec<(u64, u32)>,
    sorted: &mut Vec<RowMask>,
) {
    groups.clear();
    groups.resize(rows.div_ceil(WORD * WORD), (0, 0));
    kernel::run(Ranking {
        finds,
        groups,
        sorted,
    });
}

/// It compares no stamps, and is a [`Scan`] for the sake of the instruction that counts bits.
struct Ranking<'a, I> {
    finds: I,
    groups: &'a mut [(u64, u32)],
    sorted: &'a mut Vec<RowMask>,
}

impl<I: Iterator<Item = RowMask> + Clone> Scan for Ranking<'_, I> {
    type Output = ();

    #[inline(always)]
    fn run(self, _: impl Kernel) {
        let (finds, groups, sorted) = (self.finds, self.groups, self.sorted);
        let group_and_bit = |find: RowMask| {
            let word = find.word as usize;
            (word / WORD, 1_u64 << (word % WORD))
        };
        for (group, bit) in finds.clone().map(group_and_bit) {
            groups[group].0 |= bit;
        }
        let mut words = 0;
        for (occupied, before) in &mut *groups {
            *before = words;
            words += occupied.count_ones();
        }
        let first = sorted.len();
        sorted.resize(first + words as usize, RowMask::default());
        let places = &mut sorted[first..];
        for find in finds {
            let (group, bit) = group_and_bit(find);
            let (occupied, before) = groups[group];
            let place = &mut places[(before + (occupied & (bit - 1)).count_ones()) as usize];
            (place.word, place.mask) = (find.word, place.mask | find.mask);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeMap, sync::atomic::Ordering::Relaxed};

    use super::*;
    use crate::component::change::Journal;

    #[test]
    fn it_merges_and_orders_as_a_map_does() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut sorter = RowSorter::default();
        for _ in 0..300 {
            let words = random.choice([1, 3, 64, 65, 5_000]).unwrap();
            let count = random.choice([0, 1, 3, 5, 6, 32, 33, 50, 900]).unwrap();
            let finds: Vec<_> = (0..count)
                .map(|_| RowMask::new(random.usize(..words), random.u64(..4) << random.u32(..63)))
                .collect();
            let (singly, together) = finds.split_at(random.usize(..=count));
            singly.iter().for_each(|&find| sorter.insert(find));
            sorter.extend(together.iter().copied());

            let mut merged = BTreeMap::new();
            for find in finds.iter().filter(|find| find.mask != 0) {
                *merged.entry(find.word).or_insert(0) |= find.mask;
            }
            let earlier = RowMask::new(9, 9);
            let mut expected = vec![earlier];
            expected.extend(
                merged
                    .into_iter()
                    .map(|(word, mask)| RowMask { word, mask }),
            );

            let mut drained = vec![earlier];
            sorter.drain_into(words * WORD, &mut drained);
            assert_eq!(drained, expected);
        }
    }

    #[test]
    fn it_sorts_entries_as_it_does_their_row_masks() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut sorter = RowSorter::default();
        for _ in 0..400 {
            let rows = random.choice([1, 200, 4_097, 300_000]).unwrap();
            let count = random.choice([0, 1, 2, 3, 4, 5, 32, 33, 500]).unwrap();
            let share_written = random.choice([0.0, 0.7, 1.0, 1.0]).unwrap();
            let mut journal = Journal::default();
            journal.make_room(count, usize::MAX, drop);
            for _ in 0..count {
                let written = journal.note(random.usize(..rows), 1).unwrap();
                written.store(u32::from(random.f32() < share_written), Relaxed);
            }
            let entries = journal.exact_after(0).unwrap();
            let [mut sorted, mut expected] = [(); 2].map(|()| vec![RowMask::new(1, 9)]);
            sorter.sort_entries(entries, rows, &mut sorted);
            sorter.extend(entries.iter().map(Entry::row_mask));
            sorter.drain_into(rows, &mut expected);
            assert_eq!(sorted, expected);
        }
    }
}
