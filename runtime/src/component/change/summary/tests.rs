//! Tests of how much a summary spares its readers, and of the memory that it takes.

use super::*;
use crate::{base::tick::LAST_STAMP, component::change::Bits};

const SHIFT: u32 = 4;
/// Three words of groups.
const ROWS: usize = (3 * WORD * WORD) << SHIFT;

impl Summary {
    /// Makes the column look written, except to the bounds of its type.
    pub(crate) fn open_in_secret(&self, now: Stamp) {
        self.latest.set_in_secret(now);
    }
}

fn paged() -> Summary {
    let mut summary = Summary::paged(SHIFT);
    summary.grow(ROWS);
    summary
}

/// Every row is made to look new, so a search reports each one that it looks at.
fn looked_at(summary: &Summary, since: Stamp) -> Vec<usize> {
    let mut rows = Vec::new();
    let collect = |word, mask| rows.extend(Bits(mask).map(|bit| word * WORD + bit));
    // SAFETY: nobody is writing.
    unsafe { summary.reader() }.for_each_newer(&vec![LAST_STAMP; ROWS], since, collect);
    rows
}

#[test]
fn scattered_fetches_lead_to_their_rows_alone() {
    let summary = paged();
    let rows = Vec::from_iter((500..ROWS).step_by(999));
    for &row in &rows {
        // SAFETY: the summary is paged and ours, and the bound is used only here.
        unsafe { (*summary.open_only_row(row, 2, ROWS)).store(2, Relaxed) };
    }
    assert_eq!(looked_at(&summary, 1), rows);
    assert_eq!(looked_at(&summary, 2), []);
}

#[test]
fn a_flood_of_fetches_loses_no_row_and_is_over_at_the_next_tick() {
    const PAGE_SHIFT: u32 = 8;
    let mut random = fastrand::Rng::with_seed(6);
    let mut summary = Summary::paged(PAGE_SHIFT);
    summary.grow(ROWS);
    let limit = Journal::limit(ROWS);
    for (now, fetches) in (2..).zip([limit - 9, limit, 3 * limit, 5, limit + 1, 5]) {
        // Each is far from the last, and a page at the start has only the first.
        let row = |fetch| (1 + fetch % 3) * ROWS / 4 + random.usize(..ROWS / 8);
        let rows = Vec::from_iter([now as usize].into_iter().chain((1..fetches).map(row)));
        for &row in &rows {
            // SAFETY: the summary is paged and ours, and the bound is used only here.
            unsafe { (*summary.open_only_row(row, now, ROWS)).store(now, Relaxed) };
        }
        let mut found = looked_at(&summary, now - 1);
        found.sort_unstable();
        assert!(rows.iter().all(|row| found.binary_search(row).is_ok()));
        assert!(fetches > 5 || found.len() == fetches);
        assert_eq!(summary.latest(), now);
    }
}

#[test]
fn a_search_reads_the_dirty_pages_or_if_most_are_dirty_every_row() {
    let mut summary = paged();
    summary.raise_all(ROWS / 3..ROWS, 2);
    let few = [ROWS / 3 + 32..ROWS / 3 + 64, ROWS - ROWS / 4..ROWS];
    for rows in few.clone() {
        summary.raise_all(rows, 3);
    }
    assert!(
        looked_at(&summary, 2)
            .into_iter()
            .eq(few.into_iter().flatten())
    );
    assert_eq!(looked_at(&summary, 1).len(), ROWS);
}

#[test]
fn it_holds_a_bound_for_each_page_and_group_and_no_more() {
    let held = |summary: &Summary| {
        let levels = &summary.pages.as_ref().unwrap().levels;
        [levels.pages.capacity(), levels.groups.capacity()]
    };
    let mut summary = paged();
    summary.grow(2 * ROWS);
    assert_eq!(held(&summary), [6 * WORD * WORD, 6 * WORD]);
    summary.shrink((WORD << SHIFT) + 1);
    assert_eq!(held(&summary), [WORD + 1, 2]);
}
