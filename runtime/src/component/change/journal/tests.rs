use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::base::tick::{LAST_STAMP, NEVER};

/// Notes a write as `Summary::open_row` does. Returns whether that had to make room.
fn write(journal: &mut Journal, row: usize, rows: usize, evicted: &mut Vec<u32>) -> bool {
    let lacks_room = journal.lacks_room(1, rows);
    if lacks_room {
        journal.make_room(1, rows, |entry| evicted.push(entry.row));
    }
    let now = row as Stamp + 1;
    journal.note(row, now).unwrap().store(now, Relaxed);
    lacks_room
}

#[test]
fn it_wants_a_row_unless_that_continues_a_cluster() {
    let mut journal = Journal::default();
    let rows = [1_000, 1_001, 990, 1_030, 1_152, 1_100, 9_000];
    let wanted = rows.map(|row| journal.wants(row));
    assert_eq!(wanted, [true, false, false, false, true, true, true]);
}

#[test]
fn a_small_column_has_none() {
    assert!(!Journal::default().lacks_room(1, LEAST_ROWS - 1));
    assert_eq!(Journal::limit(LEAST_ROWS - 1), 0);
}

#[test]
fn it_keeps_the_newest_writes_within_its_limit_and_seldom_makes_room() {
    for rows in [LEAST_ROWS, 4_800, 1 << 15] {
        let limit = rows / ROWS_PER_ENTRY;
        let (mut journal, mut evicted, mut pauses) = (Journal::default(), Vec::new(), 0);
        for row in 0..limit * 4 {
            pauses += u32::from(write(&mut journal, row, rows, &mut evicted));
            let kept = journal.entries.len();
            assert!(journal.entries.capacity() <= limit.min(2 * (row + 1)));
            assert!(evicted.is_empty() || kept >= limit * 2 / 5, "{kept} kept");
        }
        assert!(pauses <= limit.ilog2() + 10, "{pauses} in {rows} rows");
        assert_eq!(Journal::limit(rows), limit);

        journal.clear(|entry| evicted.push(entry.row));
        assert_eq!(evicted, Vec::from_iter(0..limit as u32 * 4));
    }
}

#[test]
fn it_follows_a_growing_column_in_large_steps() {
    let (mut journal, mut capacities) = (Journal::default(), Vec::new());
    for row in 0..8_000 {
        write(&mut journal, row, LEAST_ROWS + row, &mut Vec::new());
        capacities.push(journal.entries.capacity());
    }
    assert!(capacities[7_999] >= 8_000 / ROWS_PER_ENTRY * 2 / 3);
    capacities.dedup();
    assert!(capacities.len() < 20, "{capacities:?}");
}

#[test]
fn a_reader_looks_only_at_the_fetches_since_its_last_run() {
    let mut journal = Journal::default();
    for row in 0..300 {
        write(&mut journal, row, 1 << 20, &mut Vec::new());
    }
    for since in 0..=300 {
        let (checked, trusted) = journal.newer(&[], since);
        let expected = (since as usize..300).map(|row| RowMask::of_row(row, true));
        assert_eq!(journal.fetches_after(since), expected.len());
        assert!(checked.chain(trusted).eq(expected));
    }
}

#[test]
fn a_batch_that_cannot_fit_evicts_nothing_from_a_half_empty_journal() {
    let mut journal = Journal::default();
    journal.make_room(500, LEAST_ROWS, drop);
    write(&mut journal, 0, LEAST_ROWS, &mut Vec::new());
    journal.make_room(500, LEAST_ROWS, drop);
    assert_eq!(journal.fetches_after(NEVER), 1);
}

/// Notes a write as `Summary::open_only_row` does. Returns whether the row got an entry.
fn write_only(journal: &mut Journal, row: usize, now: Stamp, evicted: &mut Vec<u32>) -> bool {
    const ROWS: usize = 1 << 15;
    let stamp = |entry: &AtomicU32| entry.store(now, Relaxed);
    // SAFETY: the tests' stamps are small.
    (unsafe { journal.take_blank(row, now, || ()) }.map(stamp))
        .or_else(|| (journal.offer(row, now, ROWS, |entry| evicted.push(entry.row))).map(stamp))
        .is_some()
}

#[test]
fn blanks_never_show_and_no_entry_is_lost() {
    let mut random = fastrand::Rng::with_seed(5);
    let (mut journal, mut evicted, mut noted) = (Journal::default(), Vec::new(), Vec::new());
    for now in 1..200 {
        let before = noted.len();
        for _ in 0..random.choice([1, 3, 20, 300]).unwrap() {
            let row = random.usize(..1 << 15);
            let has_entry = match random.u8(..100) {
                0 => (journal.note(row, now).map(|it| it.store(now, Relaxed))).is_some(),
                _ => write_only(&mut journal, row, now, &mut evicted),
            };
            noted.extend(has_entry.then_some(row as u32));
        }
        let (checked, trusted) = journal.newer(&[], now - 1);
        let expected = noted[before..].iter();
        let expected = expected.map(|&row| RowMask::of_row(row as usize, true));
        assert!(checked.chain(trusted).eq(expected));
    }
    journal.clear(|entry| evicted.push(entry.row));
    assert_eq!(evicted, noted);
}

#[test]
fn a_cluster_after_a_streak_soon_gets_no_entries() {
    for streak in [1, LEAST_STREAK, 100, 700] {
        let mut journal = Journal::default();
        let mut entries = |row| write_only(&mut journal, row, 1, &mut Vec::new());
        assert!((1..=streak).all(|step| entries(step * 1_000 % 32_768)));
        let wasted = (500..2_500).filter(|&row| entries(row)).count();
        assert!(wasted <= 1 + MOST_BLANKS.min(2 * streak), "{wasted}");
    }
}

#[test]
fn only_a_blank_of_the_same_tick_spares_opening_the_column() {
    for (laid, taken, opens) in [(5, 5, false), (5, 6, true), (LAST_STAMP, LAST_STAMP, true)] {
        let mut journal = Journal::default();
        for step in 1..=LEAST_STREAK {
            write_only(&mut journal, step * 1_000, laid, &mut Vec::new());
        }
        let mut opened = false;
        // SAFETY: no stamp is after the last.
        assert!(unsafe { journal.take_blank(0, taken, || opened = true) }.is_some());
        assert_eq!(opened, opens);
    }
}
