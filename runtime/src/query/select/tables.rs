//! Goes through a plan's tables, and skips those in which nothing was written.
#![expect(unsafe_code, reason = "vouches for the plan that `Rows` reads through")]

use std::mem;

use super::{candidates::list_candidates, rows::Rows, sparse::Gathered, stamps::ColumnStamps};
use crate::{
    base::tick::Stamp,
    component::change::{Kernel, RowMask, Scan, WORD, run_scan},
    query::{
        Context,
        condition::RowTest,
        plan::{Match, Plan},
        selection::Selection,
        shortlist::Shortlist,
    },
    storage::FEW_TABLES,
};

/// Up to this many rows, comparing every stamp is quicker than asking the summaries.
const SMALL_TABLE: usize = 512;

/// Up to this many matches, asking each is quicker than listing the written ones.
const MOST_TO_WALK: usize = 64;

/// So many tables have their summaries loaded together.
const BATCH: usize = 32;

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
/// `context.exclusive`, or else in the rows that have the components that it asks for. In that case
/// nobody has `Exclusive` for their columns.
#[inline]
pub(crate) unsafe fn select(
    plan: &Plan,
    context: Context<'_>,
    lone: Option<&mut LoneWord>,
) -> Selection {
    /// Goes through the matches from the first that may have rows.
    #[inline(never)]
    fn run(scan: &Selecting<'_>, lone: Option<&mut LoneWord>) -> Selection {
        if let Some(lone) = lone
            && scan.context.exclusive.is_some()
            && let Some(mask) = scan.lone_word()
        {
            (lone.match_index, lone.mask) = (scan.first as u32, mask);
            return Selection::default();
        }
        match scan.plan.shortlist() {
            Some(shortlist) if scan.plan.matches().len() > MOST_TO_WALK => {
                run_scan(SelectingListed(scan, shortlist))
            }
            _ => run_scan(scan),
        }
    }

    let since = context.window.since;
    let first = match plan.shortlist() {
        Some(shortlist) => (!shortlist.is_empty(context.storage, since)).then_some(0),
        // SAFETY: the plan is up to date.
        None => (plan.matches().iter()).position(|it| unsafe { !is_untouched(&it.test, since) }),
    };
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
        if rows.len() > WORD || others.len() >= MOST_TO_WALK || !others.iter().all(is_quiet) {
            return None;
        }
        rows.only_word()
    }
}

impl Scan for &Selecting<'_> {
    type Output = Selection;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> Selection {
        let (mut selection, mut gathered) = (Selection::default(), Gathered::default());
        for found in (self.first..).zip(&self.plan.matches()[self.first..]) {
            // SAFETY: the invariant.
            unsafe { select_in(found, self.context, kernel, &mut gathered, &mut selection) };
        }
        selection
    }
}

/// The matches that the plan's shortlist leads to.
struct SelectingListed<'a>(&'a Selecting<'a>, &'a Shortlist);

impl Scan for SelectingListed<'_> {
    type Output = Selection;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> Selection {
        let Self(&Selecting { plan, context, .. }, shortlist) = self;
        let (mut selection, mut gathered) = (Selection::default(), Gathered::default());
        let mut listed = mem::take(&mut selection.buffers().candidates);
        // SAFETY: the invariant.
        unsafe { list_candidates(plan, shortlist, context, &mut gathered, &mut listed) };
        for batch in listed.chunks(BATCH) {
            // SAFETY: the invariant.
            unsafe { load_summaries(plan, batch, context) };
            for &match_index in batch {
                let found = (match_index as usize, &plan.matches()[match_index as usize]);
                // SAFETY: the invariant.
                unsafe { select_in(found, context, kernel, &mut gathered, &mut selection) };
            }
        }
        selection.buffers().candidates = listed;
        selection
    }
}

/// Starts loading the summaries of some matches. A search follows a chain of pointers in each table, and
/// a loop for each link lets the cache misses of different tables overlap.
///
/// # Safety
/// As for `select`.
#[inline(always)]
unsafe fn load_summaries(plan: &Plan, match_indexes: &[u32], context: Context<'_>) {
    let stamps_of = |&match_index: &u32| {
        // SAFETY: the same contract.
        let rows = unsafe { Rows::new(context, &plan.matches()[match_index as usize]) };
        matches!(rows.test(), RowTest::Newer { .. }).then(|| rows.stamps())
    };
    let is_large = |stamps: &ColumnStamps<'_>| stamps.len() > SMALL_TABLE;
    // Tables tend to be alike, and small ones are quicker without this.
    if let Some(first_two) = match_indexes.first_chunk::<2>()
        && (first_two.iter().filter_map(stamps_of)).any(|stamps| is_large(&stamps))
    {
        let columns = || match_indexes.iter().filter_map(stamps_of);
        columns().for_each(|stamps| stamps.prefetch());
        for (_, summary) in columns().filter_map(|stamps| stamps.all()) {
            summary.prefetch_bounds(context.window.since);
        }
    }
}

/// Adds the rows of one match, which comes with its index, to `selection`.
///
/// # Safety
/// As for `select`, with `found` one of the plan's matches.
#[inline(always)]
unsafe fn select_in(
    (match_index, found): (usize, &Match),
    context: Context<'_>,
    kernel: impl Kernel,
    gathered: &mut Gathered,
    selection: &mut Selection,
) {
    let since = context.window.since;
    // SAFETY: the plan is up to date.
    if unsafe { is_untouched(&found.test, since) } {
        return;
    }
    // SAFETY: the same contract.
    let rows = unsafe { Rows::new(context, found) };
    if matches!(found.test, RowTest::Newer { .. })
        && rows.scans_exactly()
        && let Some((stamps, summary)) = rows.stamps().all()
    {
        if stamps.len() <= SMALL_TABLE {
            let list = &mut selection.buffers().list;
            for word in 0..stamps.len().div_ceil(WORD) {
                let mask = kernel.newer(&stamps[word * WORD..], since);
                list.push_word(match_index, stamps.len(), RowMask::new(word, mask));
            }
            return;
        } else if let Some(entries) = summary.exact_entries(since) {
            return (selection.buffers()).push_entries(match_index, stamps.len(), entries);
        }
    }
    if rows.may_pass() {
        rows.search(match_index, gathered, selection);
    }
}

/// Whether `select` would find any row.
///
/// # Safety
/// As for `select`.
pub(crate) unsafe fn any_passes(plan: &Plan, context: Context<'_>) -> bool {
    let (mut gathered, matches) = (Gathered::default(), plan.matches());
    // SAFETY: the same contract.
    let has_rows = |found, gathered: &mut _| unsafe { any_passes_in(found, context, gathered) };
    let Some(shortlist) = plan.shortlist() else {
        return matches.iter().any(|found| has_rows(found, &mut gathered));
    };
    if shortlist.is_empty(context.storage, context.window.since) {
        return false;
    }
    // Where most tables have rows, one of the first has, and no list is needed.
    if (matches.iter().take(FEW_TABLES)).any(|found| has_rows(found, &mut gathered)) {
        return true;
    }
    let mut spare = Selection::default();
    let listed = &mut spare.buffers().candidates;
    // SAFETY: the same contract.
    unsafe { list_candidates(plan, shortlist, context, &mut gathered, listed) };
    let mut others = (listed.iter().map(|&index| index as usize)).filter(|&it| it >= FEW_TABLES);
    others.any(|match_index| has_rows(&matches[match_index], &mut gathered))
}

/// # Safety
/// As for `select`, with `found` one of the plan's matches.
unsafe fn any_passes_in(found: &Match, context: Context<'_>, gathered: &mut Gathered) -> bool {
    /// Where many rows pass, one of the first words has one, and no full selection is needed.
    const WORDS_TO_TRY: usize = 8;
    // SAFETY: the same contract. Words are given to `keep` only if the columns are idle.
    let rows = unsafe { Rows::new(context, found) };
    let words = if rows.scans_exactly() {
        rows.words().min(WORDS_TO_TRY)
    } else {
        0
    };
    rows.may_pass()
        && ((0..words).any(|word| rows.keep(word, rows.whole(word)) != 0) || {
            let mut selection = Selection::default();
            rows.search(0, gathered, &mut selection);
            !selection.spans().is_empty()
        })
}

/// Those rows of `mask` in `word` that the table of `found` has, and that pass its test.
///
/// # Safety
/// As for `row_passes`, and the test is of no stamps.
#[inline]
pub(crate) unsafe fn rows_that_pass(
    found: &Match,
    context: Context<'_>,
    word: usize,
    mask: u64,
) -> u64 {
    // SAFETY: the same contract.
    let rows = unsafe { Rows::new(context, found) };
    match rows.test() {
        _ if word >= rows.words() => 0,
        RowTest::Always => mask & rows.whole(word),
        _ => rows.keep(word, mask & rows.whole(word)),
    }
}

/// Whether `row` of the table of `found` passes its test.
///
/// # Safety
/// As for `select`, with `found` one of the plan's matches.
pub(crate) unsafe fn row_passes(found: &Match, context: Context<'_>, row: usize) -> bool {
    // SAFETY: the same contract.
    unsafe { Rows::new(context, found) }.passes(row)
}
