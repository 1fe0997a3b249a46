//! How many rows of one column were stamped in one frame, and how they lie.

use crate::component::change::WORD;

/// The smallest page has `1 << LEAST_SHIFT` rows. Its stamps fill one cache line.
pub(super) const LEAST_SHIFT: u32 = 4;

const WORD_SHIFT: u32 = WORD.ilog2();

/// For each size of block that is a power of two, how many blocks have any of some rows.
#[derive(Clone)]
pub(super) struct Spread {
    /// Blocks of 16 rows, and of 32.
    within_words: [usize; 2],
    /// `leaps[n]` counts the words whose index differs from the previous word's in bit `n` and no
    /// higher. Each such word starts a new block of `1 << n` words, and of every smaller size.
    leaps: [usize; usize::BITS as usize],
    last_word: usize,
}

impl Default for Spread {
    fn default() -> Self {
        Self {
            within_words: [0; 2],
            leaps: [0; _],
            // So that the first word starts a block of every size.
            last_word: usize::MAX,
        }
    }
}

impl Spread {
    #[inline]
    fn add(&mut self, word: usize, mask: u64) {
        if mask == 0 {
            return;
        }
        let [a, b, c, d] = [0, 16, 32, 48].map(|bit| usize::from((mask >> bit) as u16 != 0));
        self.within_words[0] += a + b + c + d;
        self.within_words[1] += (a | b) + (c | d);
        self.leaps[(word ^ self.last_word).ilog2() as usize] += 1;
        self.last_word = word;
    }

    /// The blocks of `1 << shift` rows, at least 16, that have any.
    pub fn blocks(&self, shift: u32) -> f64 {
        match shift.checked_sub(WORD_SHIFT) {
            Some(bit) => self.leaps[bit as usize..].iter().sum::<usize>() as f64,
            None => self.within_words[(shift - LEAST_SHIFT) as usize] as f64,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Census {
    /// All rows of the column.
    pub rows: usize,
    pub stamped: usize,
    /// Unbroken stretches of stamped rows.
    pub runs: usize,
    pub spread: Spread,
    /// Like `spread`, without the first row of each run, which is the one that a journal notes.
    pub run_tails: Spread,
    /// The next word, if the last one ended in a stamped row.
    run_reaches: Option<usize>,
}

impl Census {
    pub fn of(rows: usize) -> Self {
        Self {
            rows,
            ..Self::default()
        }
    }

    /// Words must ascend.
    #[inline]
    pub fn add(&mut self, word: usize, mask: u64) {
        let run_tails = mask & (mask << 1 | u64::from(self.run_reaches == Some(word)));
        self.run_reaches = (mask >> (WORD - 1) == 1).then_some(word + 1);
        self.stamped += mask.count_ones() as usize;
        self.runs += (mask & !run_tails).count_ones() as usize;
        self.spread.add(word, mask);
        self.run_tails.add(word, run_tails);
    }
}

/// Compares the smallest pages that were dirty with how many could have been.
#[derive(Clone, Copy, Default)]
pub(super) struct Clustering {
    dirty: f64,
    if_packed: f64,
    if_random: f64,
}

impl Clustering {
    pub fn add(&mut self, census: &Census) {
        const PAGE: usize = 1 << LEAST_SHIFT;
        if census.stamped == 0 {
            return;
        }
        // The chance that some rows are all among the unstamped ones.
        let clean = |rows: usize| -> f64 {
            let unstamped = census.rows - census.stamped;
            let chance = |n| unstamped.saturating_sub(n) as f64 / (census.rows - n) as f64;
            (0..rows.min(census.rows)).map(chance).product()
        };
        let (full_pages, rest) = (census.rows / PAGE, census.rows % PAGE);
        self.dirty += census.spread.blocks(LEAST_SHIFT);
        self.if_packed += census.stamped.div_ceil(PAGE) as f64;
        self.if_random += full_pages as f64 * (1.0 - clean(PAGE)) + (1.0 - clean(rest));
    }

    /// From 0 for random to 1 for packed. `None` if the two look alike, as for one row or for all.
    pub fn score(&self) -> Option<f64> {
        let range = self.if_random - self.if_packed;
        let score = || ((self.if_random - self.dirty) / range).clamp(0.0, 1.0);
        (range > self.if_random / 100.0).then(score)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn counts_agree_with_a_set_of_rows() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..100 {
            let (mut rows, reach) = (BTreeSet::new(), 1 << random.u32(4..20));
            for _ in 0..random.usize(..40) {
                let first = random.usize(..reach);
                rows.extend(first..first + random.usize(1..100));
            }
            let mut census = Census::of(reach + 100);
            for word in Vec::from_iter(&rows).chunk_by(|a, b| *a / WORD == *b / WORD) {
                let mask = word.iter().fold(0, |mask, &row| mask | 1 << (row % WORD));
                census.add(word[0] / WORD, mask);
            }

            let follows = |row: &usize| *row != 0 && rows.contains(&(row - 1));
            let run_tails: BTreeSet<_> = rows.iter().copied().filter(follows).collect();
            assert_eq!(census.stamped, rows.len());
            assert_eq!(census.runs, rows.len() - run_tails.len());
            for (spread, rows) in [(&census.spread, &rows), (&census.run_tails, &run_tails)] {
                for shift in LEAST_SHIFT..=18 {
                    let blocks: BTreeSet<_> = rows.iter().map(|row| row >> shift).collect();
                    assert_eq!(spread.blocks(shift), blocks.len() as f64);
                }
            }
        }
    }
}
