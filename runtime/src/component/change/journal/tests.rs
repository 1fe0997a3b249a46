use super::*;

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
