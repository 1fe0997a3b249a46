//! Goes through a plan's tables, and skips those in which nothing was written.
#![expect(unsafe_code, reason = "vouches for the plan that `Rows` reads through")]

use super::{rows::Rows, search::Gathered};
use crate::{
    base::tick::Stamp,
    component::change::{Kernel, RowMask, Scan, WORD, run_scan},
    query::{
        Context,
        condition::RowTest,
        plan::{Match, Plan},
        selection::Selection,
    },
};

/// Up to this many rows, comparing every stamp is quicker than asking the summaries.
const SMALL_TABLE: usize = 512;

/// Some of the first 64 rows of the match at `match_index`.
#[derive(Default)]
pub(crate) struct LoneWord {
    pub match_index: u32,
    pub mask: u64,
}

/// Selects the rows of all tables. If only one table of at most 64 rows can have any, and there is a
/// `lone`, they go there instead: a list would cost more than visiting them.
///
/// # Safety
/// `plan` is up to date for `context`, and nobody writes the stamps that it tests: in any row if
/// `context.exclusive`, or else in the rows that have the components that it asks for.
#[inline]
pub(crate) unsafe fn select(
    plan: &Plan,
    context: Context<'_>,
    lone: Option<&mut LoneWord>,
) -> Selection {
    #[inline(never)]
    fn run(scan: &Selecting<'_>, lone: Option<&mut LoneWord>) -> Selection {
        if let Some(lone) = lone
            && let Some(mask) = scan.lone_word()
        {
            (lone.match_index, lone.mask) = (scan.first as u32, mask);
            return Selection::default();
        }
        run_scan(scan)
    }

    // SAFETY: the plan is up to date.
    let first = (plan.matches().iter())
        .position(|found| unsafe { !is_untouched(&found.test, context.window.since) });
    let Some(first) = first else {
        return Selection::default();
    };
    let scan = Selecting {
        plan,
        context,
        first,
    };
    run(&scan, lone)
}

/// Whether the test is of one column, and nobody has written that.
///
/// # Safety
/// The test's table exists.
#[inline(always)]
unsafe fn is_untouched(test: &RowTest, since: Stamp) -> bool {
    // SAFETY: the caller guarantees that the column's table exists.
    matches!(*test, RowTest::Newer { column, signal } if unsafe { &*column.0 }.summary(signal).latest() <= since)
}

/// The matches from `first` on. Invariant: the contract of `select`, which alone makes one, holds.
struct Selecting<'a> {
    plan: &'a Plan,
    context: Context<'a>,
    first: usize,
}

impl Selecting<'_> {
    /// The rows that pass, if the first match has at most one word and no other was written.
    #[inline(always)]
    fn lone_word(&self) -> Option<u64> {
        let (found, others) = self.plan.matches()[self.first..].split_first()?;
        // SAFETY: the invariant.
        let rows = unsafe { Rows::new(self.context, found) };
        // SAFETY: the plan is up to date.
        let is_quiet = |other: &Match| unsafe { is_untouched(&other.test, rows.since()) };
        (rows.len() <= WORD && others.iter().all(is_quiet)).then(|| rows.only_word())?
    }
}

impl Scan for &Selecting<'_> {
    type Output = Selection;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> Selection {
        let (mut selection, mut gathered) = (Selection::default(), Gathered::new());
        let (matches, since) = (self.plan.matches(), self.context.window.since);
        for (found, match_index) in matches[self.first..].iter().zip(self.first..) {
            // SAFETY: the plan is up to date.
            if unsafe { is_untouched(&found.test, since) } {
                continue;
            }
            // SAFETY: the invariant.
            let rows = unsafe { Rows::new(self.context, found) };
            if matches!(found.test, RowTest::Newer { .. })
                && rows.len() <= SMALL_TABLE
                && rows.scans_exactly()
            {
                let (stamps, _) = rows.stamps();
                let list = &mut selection.buffers().list;
                for word in 0..stamps.len().div_ceil(WORD) {
                    let mask = kernel.newer(&stamps[word * WORD..], since);
                    list.push_word(match_index, stamps.len(), RowMask::new(word, mask));
                }
            } else if rows.may_pass() {
                rows.search(match_index, &mut gathered, &mut selection);
            }
        }
        selection
    }
}

/// Whether `select` would find any row.
///
/// # Safety
/// As for `select`.
pub(crate) unsafe fn any_passes(plan: &Plan, context: Context<'_>) -> bool {
    /// Where many rows pass, one of the first words has one, and no full selection is needed.
    const WORDS_TO_TRY: usize = 8;
    let mut gathered = Gathered::new();
    plan.matches().iter().any(|found| {
        // SAFETY: the same contract. Words are given to `keep` only if the query is exclusive.
        let rows = unsafe { Rows::new(context, found) };
        let words = if rows.scans_exactly() {
            rows.words().min(WORDS_TO_TRY)
        } else {
            0
        };
        rows.may_pass()
            && ((0..words).any(|word| rows.keep(word, rows.whole(word)) != 0) || {
                let mut selection = Selection::default();
                rows.search(0, &mut gathered, &mut selection);
                !selection.spans().is_empty()
            })
    })
}

/// Whether `row` of the table of `found` passes its test.
///
/// # Safety
/// As for `select`, with `found` one of the plan's matches.
pub(crate) unsafe fn row_passes(found: &Match, context: Context<'_>, row: usize) -> bool {
    // SAFETY: the same contract. Without `exclusive`, the row must first pass `ignoring_stamps`.
    let rows = unsafe { Rows::new(context, found) };
    let (word, bit) = (row / WORD, 1 << (row % WORD));
    (context.exclusive.is_some() || rows.ignoring_stamps().keep(word, bit) != 0)
        && rows.keep(word, bit) != 0
}
