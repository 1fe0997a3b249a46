//! Goes through the rows of one span, and loads memory ahead of them.
#![expect(unsafe_code, reason = "fetches rows")]

use std::{hint::assert_unchecked, ops::Range};

use super::{
    data::{Fetch, IN_RUN, ItemRow, SCATTERED, Upcoming},
    selection::{RowSpan, Shape},
};
use crate::{
    base::memory::{Hint, STREAM_BLOCK, STREAM_STEP},
    component::change::RowMask,
};

/// How many row masks ahead a scattered row is prefetched: enough to cover a miss to memory.
const LOOKAHEAD: usize = 32;

/// Rows from here on, in a table, are taken to come from memory and not from the cache.
const FIRST_STREAMED_ROW: usize = 1 << 16;

/// In a smaller page, looking for its stamp costs more than it saves.
const SMALLEST_WATCHED_PAGE: usize = 128;

/// The rows at the start of a page that are given the chance to stamp it.
const FIRST_ROWS_OF_PAGE: usize = 4;

/// Takes the first rows off a run. A long run is taken in steps, and each step prefetches rows further
/// on. A query that writes takes it whole: its stores set the pace, so prefetching would only add work.
#[inline(always)]
pub(super) fn take_step<'w, F: Fetch<'w>>(fetch: &F, run: &mut RowSpan) -> Range<usize> {
    let Range { start, end } = run.bounds();
    let mut cut = end;
    if !F::WRITES && end > FIRST_STREAMED_ROW + 2 * STREAM_BLOCK && end - start > 2 * STREAM_BLOCK {
        cut = (start + STREAM_STEP).max(FIRST_STREAMED_ROW);
        fetch.prefetch(Hint::Stream(start));
    }
    run.start = cut as u32;
    start..cut
}

/// Takes the first row mask off a span of `row_masks`.
#[inline(always)]
pub(super) fn take_row_mask<'w>(
    fetch: &impl Fetch<'w>,
    span: &mut RowSpan,
    row_masks: &[RowMask],
) -> RowMask {
    let index = span.start as usize;
    span.start += 1;
    let row_mask = row_masks[index];
    let ahead = row_masks
        .get(index + LOOKAHEAD)
        .filter(|_| span.shape != Shape::Few);
    prefetch_after(fetch, span.shape, row_mask, ahead);
    row_mask
}

#[inline(always)]
fn prefetch_after<'w>(
    fetch: &impl Fetch<'w>,
    shape: Shape,
    row_mask: RowMask,
    ahead: Option<&RowMask>,
) {
    if shape == Shape::Dense {
        if row_mask.base() >= FIRST_STREAMED_ROW {
            fetch.prefetch(Hint::Stream(row_mask.base()));
        }
    } else if let Some(ahead) = ahead {
        // If that row mask is of another table, the hint is wasted and no more.
        fetch.prefetch(Hint::Row(ahead.first_row()));
    }
}

/// Folds over the items of a run.
///
/// # Safety
/// `fetch` is bound to the run's table, and the access to its rows is ours for `'w`.
#[inline(always)]
pub(super) unsafe fn fold_run<'w, F: Fetch<'w>, B>(
    fetch: F,
    mut run: RowSpan,
    mut folded: B,
    fold: &mut impl FnMut(B, F::Item) -> B,
) -> B {
    // SAFETY: the caller guarantees the access, and no span is empty.
    unsafe {
        assert_unchecked(run.start < run.end);
        fetch.prepare(Upcoming::Run(run.bounds()));
    }
    if const { F::PAGE != usize::MAX && F::PAGE >= SMALLEST_WATCHED_PAGE && !F::KEEPS } {
        // SAFETY: the same contract, and the rows are open.
        return unsafe { fold_pages(fetch, run.bounds(), folded, fold) };
    }
    loop {
        for row in take_step(&fetch, &mut run) {
            // SAFETY: the caller guarantees the access, and the rows are open.
            folded = fold(folded, unsafe { fetch.get::<IN_RUN>(ItemRow::row(row)) });
        }
        if run.start == run.end {
            return folded;
        }
    }
}

/// Folds over a run that is written, a page at a time. Once the first rows have stamped their page, the
/// others need not. The compiler can then give those a loop of their own, and vectorise it, as it has no
/// atomic store. There is one call of `fold`, so that even a large one is inlined.
///
/// # Safety
/// As for `fold_run`, and the rows are open.
#[inline(always)]
unsafe fn fold_pages<'w, F: Fetch<'w>, B>(
    fetch: F,
    Range { mut start, end }: Range<usize>,
    mut folded: B,
    fold: &mut impl FnMut(B, F::Item) -> B,
) -> B {
    let mut page_end = start;
    while start < end {
        // SAFETY: the table has the row.
        let in_stamped_pages = unsafe { fetch.pages_are_stamped(start) };
        let mut cut = page_end;
        if start == page_end {
            page_end = end.min((start / F::PAGE + 1) * F::PAGE);
            cut = page_end.min(start + FIRST_ROWS_OF_PAGE);
        }
        for row in start..cut {
            let at = ItemRow {
                in_stamped_pages,
                ..ItemRow::row(row)
            };
            // SAFETY: the caller guarantees the access, and that the rows are open.
            folded = fold(folded, unsafe { fetch.get::<IN_RUN>(at) });
        }
        start = cut;
    }
    folded
}

/// Folds over the items of a span of the list that has `row_masks`.
///
/// # Safety
/// `fetch` is bound to the span's table, and the access to its rows is ours for `'w`.
#[inline(always)]
pub(super) unsafe fn fold_span<'w, F: Fetch<'w>, B>(
    fetch: F,
    span: RowSpan,
    row_masks: &[RowMask],
    mut folded: B,
    fold: &mut impl FnMut(B, F::Item) -> B,
) -> B {
    if span.shape == Shape::Run {
        // SAFETY: the same contract.
        return unsafe { fold_run(fetch, span, folded, fold) };
    }
    let mut ahead = row_masks
        .get(span.start as usize + LOOKAHEAD..)
        .filter(|_| span.shape != Shape::Few)
        .unwrap_or_default()
        .iter();
    for &(mut row_mask) in &row_masks[span.bounds()] {
        prefetch_after(&fetch, span.shape, row_mask, ahead.next());
        loop {
            // SAFETY: no row mask of a span is empty. Saying so is cheaper than the guard of `first_row`.
            unsafe { assert_unchecked(row_mask.mask != 0) };
            let row = row_mask.base() + row_mask.mask.trailing_zeros() as usize;
            // SAFETY: the caller guarantees the access.
            folded = fold(folded, unsafe { fetch.get::<SCATTERED>(ItemRow::row(row)) });
            row_mask.mask &= row_mask.mask - 1;
            if row_mask.mask == 0 {
                break;
            }
        }
    }
    folded
}
