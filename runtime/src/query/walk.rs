//! Goes through the rows of one span, and loads memory ahead of them.
#![expect(unsafe_code, reason = "fetches rows")]

use std::{hint::assert_unchecked, ops::Range};

use super::{
    data::{At, Fetch, IN_RUN, SCATTERED},
    selection::{Shape, Span},
};
use crate::{
    base::memory::{Hint, STREAM_BLOCK, STREAM_STEP},
    component::change::{Patch, WORD},
};

/// How many patches ahead a scattered row is prefetched: enough to cover a miss to memory.
const LOOKAHEAD: usize = 32;

/// Rows from here on, in a table, are taken to come from memory and not from the cache.
const FIRST_STREAMED_ROW: usize = 1 << 16;

/// Takes the first rows off a run. A long one goes in steps, each of which loads some of the rest.
/// A writer is bound by its stores, and the steps would only slow it.
#[inline(always)]
pub(super) fn take_step<'w, F: Fetch<'w>>(fetch: &F, run: &mut Span) -> Range<usize> {
    let Range { start, end } = run.bounds();
    let mut cut = end;
    if !F::WRITES && end > FIRST_STREAMED_ROW + 2 * STREAM_BLOCK && end - start > 2 * STREAM_BLOCK {
        cut = (start + STREAM_STEP).max(FIRST_STREAMED_ROW);
        fetch.prefetch(Hint::Stream(start));
    }
    run.start = cut as u32;
    start..cut
}

/// Takes the first patch off a span of `patches`.
#[inline(always)]
pub(super) fn take_patch<'w>(fetch: &impl Fetch<'w>, span: &mut Span, patches: &[Patch]) -> Patch {
    let index = span.start as usize;
    span.start += 1;
    let patch = patches[index];
    prefetch_after(fetch, span.shape, patch, patches.get(index + LOOKAHEAD));
    patch
}

#[inline(always)]
fn prefetch_after<'w>(fetch: &impl Fetch<'w>, shape: Shape, patch: Patch, ahead: Option<&Patch>) {
    if shape == Shape::Dense {
        if patch.base() >= FIRST_STREAMED_ROW {
            fetch.prefetch(Hint::Stream(patch.base()));
        }
    } else if let Some(ahead) = ahead {
        // If that patch is of another table, the hint is wasted and no more.
        fetch.prefetch(Hint::Row(
            ahead.base() + (ahead.mask | 1 << (WORD - 1)).trailing_zeros() as usize,
        ));
    }
}

/// Folds over the items of a run.
///
/// # Safety
/// `fetch` is bound to the run's table, and the access to its rows is ours for `'w`.
#[inline(always)]
pub(super) unsafe fn fold_run<'w, F: Fetch<'w>, B>(
    fetch: F,
    mut run: Span,
    mut folded: B,
    fold: &mut impl FnMut(B, F::Item) -> B,
) -> B {
    // SAFETY: by the caller's word, and no span is empty.
    unsafe { fetch.open(run.bounds()) };
    loop {
        for row in take_step(&fetch, &mut run) {
            // SAFETY: by the caller's word, and the rows are open.
            folded = fold(folded, unsafe { fetch.get::<IN_RUN>(At::row(row)) });
        }
        if run.start == run.end {
            return folded;
        }
    }
}

/// Folds over the items of a span of the list that has `patches`.
///
/// # Safety
/// `fetch` is bound to the span's table, and the access to its rows is ours for `'w`.
#[inline(always)]
pub(super) unsafe fn fold_span<'w, F: Fetch<'w>, B>(
    fetch: F,
    span: Span,
    patches: &[Patch],
    mut folded: B,
    fold: &mut impl FnMut(B, F::Item) -> B,
) -> B {
    if span.shape == Shape::Run {
        // SAFETY: the same contract.
        return unsafe { fold_run(fetch, span, folded, fold) };
    }
    let mut ahead = patches
        .get(span.start as usize + LOOKAHEAD..)
        .unwrap_or_default()
        .iter();
    for &(mut patch) in &patches[span.bounds()] {
        prefetch_after(&fetch, span.shape, patch, ahead.next());
        loop {
            // SAFETY: by the caller's word, and no patch of a span is empty.
            folded = fold(folded, unsafe {
                assert_unchecked(patch.mask != 0);
                fetch.get::<SCATTERED>(At::row(patch.first_row()))
            });
            patch.mask &= patch.mask - 1;
            if patch.mask == 0 {
                break;
            }
        }
    }
    folded
}
