//! Finds the rows that pass a query's tests.
//!
//! All rows are found before the first is fetched. So no stamp is scanned while a `Mut` might be
//! writing it, and iteration is a walk over a ready list.
#![expect(unsafe_code, reason = "reads stamps that the query's access protects")]

mod rows;
mod search;

use rows::Rows;
use search::Gathered;

use super::{Context, condition::RowTest, plan::Plan, selection::Selection};
use crate::{
    base::{entity::Location, tick::Stamp},
    component::change::{Kernel, RowMask, Scan, WORD, newer_in_word, run_scan},
};

/// Up to this many rows, comparing every stamp is quicker than asking the summaries.
const SMALL_TABLE: usize = 512;

/// Some of the first 64 rows of the match at `place`.
#[derive(Default)]
pub(crate) struct LoneWord {
    pub place: u32,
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
            (lone.place, lone.mask) = (scan.first as u32, mask);
            return Selection::default();
        }
        run_scan(scan)
    }

    // SAFETY: the plan is up to date.
    let first = (plan.matches().iter())
        .position(|found| unsafe { !is_untouched(&found.test, context.window.since) });
    first.map_or_else(Selection::default, |first| {
        run(
            &Selecting {
                plan,
                context,
                first,
            },
            lone,
        )
    })
}

/// Whether the test is of one column, and nobody has written that.
///
/// # Safety
/// The test's table exists.
#[inline(always)]
unsafe fn is_untouched(test: &RowTest, since: Stamp) -> bool {
    // SAFETY: by the caller's word.
    matches!(*test, RowTest::Newer { column, signal } if unsafe { &*column.0 }.summary(signal).latest() <= since)
}

/// The matches from `first` on. Only `select` makes one, and it relies on that contract.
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
        let rows = Rows::new(self.context, found.table);
        // SAFETY: the plan is up to date.
        let is_lone = rows.table.len() <= WORD
            && rows.scans_exactly()
            && (others.iter()).all(|other| unsafe { is_untouched(&other.test, rows.since()) });
        is_lone.then(|| match found.test {
            RowTest::Newer { column, signal } => {
                // SAFETY: the query is exclusive.
                let stamps = unsafe { rows.column(column).stamps(signal) };
                newer_in_word(stamps, rows.since())
            }
            ref test => rows.keep_compound(test, 0, rows.whole(0)),
        })
    }
}

impl Scan for &Selecting<'_> {
    type Output = Selection;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> Selection {
        let (mut selection, mut gathered) = (Selection::default(), Gathered::new());
        let (matches, since) = (self.plan.matches(), self.context.window.since);
        for (found, place) in matches[self.first..].iter().zip(self.first..) {
            // SAFETY: the plan is up to date.
            if unsafe { is_untouched(&found.test, since) } {
                continue;
            }
            let rows = Rows::new(self.context, found.table);
            if let RowTest::Newer { column, signal } = found.test
                && rows.table.len() <= SMALL_TABLE
                && rows.scans_exactly()
            {
                // SAFETY: the query is exclusive.
                let stamps = unsafe { rows.column(column).stamps(signal) };
                let list = &mut selection.buffers().list;
                for word in 0..stamps.len().div_ceil(WORD) {
                    let mask = kernel.newer(&stamps[word * WORD..], since);
                    list.push_word(place, stamps.len(), RowMask::new(word, mask));
                }
            } else if rows.may_pass(&found.test) {
                rows.search(&found.test, place, &mut gathered, &mut selection);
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
        let (rows, test) = (Rows::new(context, found.table), &found.test);
        let words = if rows.scans_exactly() {
            rows.words().min(WORDS_TO_TRY)
        } else {
            0
        };
        rows.may_pass(test)
            && ((0..words).any(|word| rows.keep(test, word, rows.whole(word)) != 0) || {
                let mut selection = Selection::default();
                rows.search(test, 0, &mut gathered, &mut selection);
                !selection.spans().is_empty()
            })
    })
}

/// Whether the row at `location` passes `test`, which is that of its table.
///
/// # Safety
/// As for `select`, and the row exists.
pub(crate) unsafe fn row_passes(test: &RowTest, context: Context<'_>, location: Location) -> bool {
    let rows = Rows::new(context, location.table);
    let (word, bit) = (
        location.row as usize / WORD,
        1 << (location.row as usize % WORD),
    );
    (context.exclusive.is_some() || rows.ignoring_stamps().keep(test, word, bit) != 0)
        && rows.keep(test, word, bit) != 0
}

#[cfg(test)]
mod tests;
