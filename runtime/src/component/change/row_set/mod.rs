//! Sets of rows as bits.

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
    words: Vec<u64>,
    occupied: Vec<u64>,
}

impl RowSet {
    #[cold]
    fn grow(&mut self, words: usize) {
        self.words.resize(words, 0);
        self.occupied.resize(words.div_ceil(WORD), 0);
    }

    pub fn shrink_to_fit(&mut self) {
        let words = self
            .words
            .iter()
            .rposition(|&word| word != 0)
            .map_or(0, |last| last + 1);
        for (level, len) in [
            (&mut self.words, words),
            (&mut self.occupied, words.div_ceil(WORD)),
        ] {
            level.truncate(len);
            level.shrink_to_fit();
        }
    }

    #[inline]
    pub fn word(&self, word: usize) -> u64 {
        self.words.get(word).copied().unwrap_or(0)
    }

    #[inline]
    pub fn insert(&mut self, row: usize) {
        let word = row / WORD;
        if word >= self.words.len() {
            self.grow(word + 1);
        }
        let before = self.words[word];
        self.words[word] = before | 1 << (row % WORD);
        if before == 0 {
            self.occupied[word / WORD] |= 1 << (word % WORD);
        }
    }

    /// Returns whether the row was there.
    #[inline]
    pub fn remove(&mut self, row: usize) -> bool {
        let (word, bit) = (row / WORD, 1 << (row % WORD));
        let Some(bits) = self.words.get_mut(word).filter(|bits| **bits & bit != 0) else {
            return false;
        };
        *bits ^= bit;
        if *bits == 0 {
            self.occupied[word / WORD] &= !(1 << (word % WORD));
        }
        true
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
        Some(word * WORD + self.words[word].trailing_zeros() as usize)
    }

    /// Shows each word that has rows, ascending.
    #[inline]
    pub fn for_each_word(&self, mut visit: impl FnMut(usize, u64)) {
        for (group, &occupied) in self.occupied.iter().enumerate() {
            for word in Bits(occupied).map(|bit| group * WORD + bit) {
                visit(word, self.words[word]);
            }
        }
    }
}

#[cfg(test)]
mod tests;
