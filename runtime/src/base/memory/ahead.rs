//! Loads ahead of a loop over a known list of ids.
//!
//! Reaching an entity's row takes two cache misses, and the second waits for the first: its entry in
//! the directory, then the row. So both functions here take two stages, which get a position in the
//! list. `entry` prefetches that id's entry. `row` runs once the entry should have arrived, reads it,
//! and prefetches the row. Neither may change an answer, as the row can move before it is used.

/// How many positions ahead of the loop an entry is loaded.
pub(crate) const ENTRIES_AHEAD: usize = 32;

/// How many positions ahead of the loop a row is loaded.
const ROWS_AHEAD: usize = ENTRIES_AHEAD / 2;

/// Call this before the work on each position `at` of a list of `len` ids, from 0 upwards. Over the
/// whole loop, each stage gets each position once.
#[inline(always)]
pub(crate) fn look_ahead(
    at: usize,
    len: usize,
    mut entry: impl FnMut(usize),
    mut row: impl FnMut(usize),
) {
    if at == 0 {
        (0..len.min(ENTRIES_AHEAD)).for_each(&mut entry);
        (0..len.min(ROWS_AHEAD)).for_each(&mut row);
    }
    if at + ENTRIES_AHEAD < len {
        entry(at + ENTRIES_AHEAD);
    }
    if at + ROWS_AHEAD < len {
        row(at + ROWS_AHEAD);
    }
}

/// For a loop that sees its list in batches of up to [`ENTRIES_AHEAD`]: loads a whole batch of `len`
/// ids, so that the misses of each stage overlap.
#[inline(always)]
pub(crate) fn load_batch(len: usize, entry: impl FnMut(usize), row: impl FnMut(usize)) {
    (0..len).for_each(entry);
    (0..len).for_each(row);
}

/// Guesses from their first and last index whether `len` ids are worth loading ahead. The processor
/// loads neighbours ahead by itself.
#[inline(always)]
pub(crate) fn are_scattered(first: usize, last: usize, len: usize) -> bool {
    first.abs_diff(last) >= len
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn each_position_has_its_entry_loaded_then_its_row_and_then_is_used() {
        for len in 0..3 * ENTRIES_AHEAD {
            let stages = vec![Cell::new(0); len];
            let advance = |at: usize, from| assert_eq!(stages[at].replace(from + 1), from);
            for at in 0..len {
                look_ahead(at, len, |at| advance(at, 0), |at| advance(at, 1));
                advance(at, 2);
            }
        }
    }
}
