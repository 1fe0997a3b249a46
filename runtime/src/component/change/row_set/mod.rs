//! Sets of rows as bits.

use std::mem;

use crate::base::memory::MostlyEmpty;

/// The rows in one word of bits.
pub(crate) const WORD: usize = u64::BITS as usize;

/// A word with its lowest `count` bits set, or all of them.
#[inline]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count >= WORD {
        u64::MAX
    } else {
        (1 << count) - 1
    }
}

/// The positions of a word's set bits, ascending.
pub(crate) struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let bit = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(bit)
    }
}

/// A bit per row, under a bit per word so that a walk skips 4,096 absent rows at a time.
#[derive(Default)]
pub(crate) struct RowSet {
    words: MostlyEmpty<u64>,
    occupied: Vec<u64>,
    /// The bits that are set in `occupied`.
    used: usize,
}

impl RowSet {
    pub fn bytes(&self) -> usize {
        self.words.bytes() + size_of_val(&self.occupied[..])
    }

    pub fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
        while self.occupied.pop_if(|group| *group == 0).is_some() {}
        self.occupied.shrink_to_fit();
    }

    #[inline]
    pub fn word(&self, word: usize) -> u64 {
        self.words.get(word)
    }

    #[inline(always)]
    pub fn contains(&self, row: usize) -> bool {
        self.word(row / WORD) >> (row % WORD) & 1 != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, row: usize) {
        match self.words.front_mut().get_mut(row / WORD) {
            Some(bits) if *bits != 0 => *bits |= 1 << (row % WORD),
            _ => self.insert_anywhere(row),
        }
    }

    #[inline(never)]
    fn insert_anywhere(&mut self, row: usize) {
        let (word, bit) = (row / WORD, 1 << (row % WORD));
        if self.words.update(word, self.used, move |bits| bits | bit) == 0 {
            self.occupy(word);
        }
    }

    #[inline]
    fn occupy(&mut self, word: usize) {
        #[cold]
        fn grow(occupied: &mut Vec<u64>, groups: usize) {
            occupied.resize(groups, 0);
        }

        if word / WORD >= self.occupied.len() {
            grow(&mut self.occupied, word / WORD + 1);
        }
        self.occupied[word / WORD] |= 1 << (word % WORD);
        self.used += 1;
    }

    /// Returns whether the row was there.
    #[inline(always)]
    pub fn remove(&mut self, row: usize) -> bool {
        let bit = 1 << (row % WORD);
        match self.words.front_mut().get_mut(row / WORD) {
            Some(bits) if *bits & !bit != 0 => mem::replace(bits, *bits & !bit) & bit != 0,
            _ => self.remove_anywhere(row),
        }
    }

    #[inline(never)]
    fn remove_anywhere(&mut self, row: usize) -> bool {
        let (word, bit) = (row / WORD, 1 << (row % WORD));
        let before = self.words.update(word, self.used, move |bits| bits & !bit);
        if before == bit {
            self.occupied[word / WORD] &= !(1 << (word % WORD));
            self.used -= 1;
        }
        before & bit != 0
    }

    /// The first row from `row` on.
    #[inline]
    pub fn first_from(&self, row: usize) -> Option<usize> {
        let here = self.word(row / WORD) >> (row % WORD);
        if here != 0 {
            return Some(row + here.trailing_zeros() as usize);
        }
        let next = row / WORD + 1;
        let mut group = next / WORD;
        let mut occupied = *self.occupied.get(group)? & !low_bits(next % WORD);
        while occupied == 0 {
            group += 1;
            occupied = *self.occupied.get(group)?;
        }
        let word = group * WORD + occupied.trailing_zeros() as usize;
        Some(word * WORD + self.word(word).trailing_zeros() as usize)
    }

    /// Shows each word that has rows, ascending.
    #[inline]
    pub fn for_each_word(&self, mut visit: impl FnMut(usize, u64)) {
        for (group, &occupied) in self.occupied.iter().enumerate() {
            for word in Bits(occupied).map(|bit| group * WORD + bit) {
                visit(word, self.word(word));
            }
        }
    }

    /// Shows each row, ascending.
    pub fn for_each_row(&self, mut visit: impl FnMut(usize)) {
        self.for_each_word(|word, bits| Bits(bits).for_each(|bit| visit(word * WORD + bit)));
    }
}

#[cfg(test)]
mod tests;
