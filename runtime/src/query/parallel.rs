//! Iteration on rayon's threads.
#![expect(unsafe_code, reason = "gives each thread its own rows")]

use std::{
    fmt, iter,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use super::{
    QueryData, QueryFilter,
    scope::Scope,
    selection::{RowList, RowSpan, Shape},
    walk::fold_span,
};
use crate::{
    base::sync::{self, position::OrderedLoop},
    component::change::RowMask,
};

/// Several batches for each thread even out rows of unequal cost.
const BATCHES_PER_THREAD: usize = 16;

/// The items of a query, to be visited on the calling thread and those of the current rayon pool.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Age(u32);
/// let mut world = World::new();
/// world.spawn_batch((0..10_000).map(Age));
/// world.query::<&mut Age>().par_iter_mut(&mut world).for_each(|mut age| age.0 += 1);
/// assert!(world.query::<&Age>().iter(&world).all(|age| age.0 > 0));
/// ```
#[must_use = "nothing is visited until `for_each`"]
pub struct QueryParIter<'w, 's, D: QueryData, F: QueryFilter> {
    /// Invariant: the access of `D` is ours for `'w`.
    scope: Scope<'w, 's, D, F>,
    batch_size: Option<usize>,
}

impl<'w, 's, D: QueryData, F: QueryFilter> QueryParIter<'w, 's, D, F> {
    /// # Safety
    /// The access of `D` is ours for `'w`.
    pub(super) unsafe fn new(scope: Scope<'w, 's, D, F>) -> Self {
        Self {
            scope,
            batch_size: None,
        }
    }

    /// Gives a thread about `rows` items at a time. A query with no more than that stays on the
    /// calling thread, so a large size suits cheap work.
    ///
    /// # Panics
    /// If `rows` is 0.
    #[track_caller]
    pub fn batch_size(mut self, rows: usize) -> Self {
        assert!(rows != 0, "a parallel batch size must be at least 1");
        self.batch_size = Some(rows);
        self
    }

    /// Calls `visit` once for each item, in no fixed order.
    pub fn for_each(self, visit: impl Fn(D::Item<'w>) + Send + Sync) {
        self.for_each_init(|| (), |(), item| visit(item));
    }

    /// Like [`for_each`](Self::for_each), with a scratch value that `init` makes for each batch.
    pub fn for_each_init<T>(
        self,
        init: impl Fn() -> T + Send + Sync,
        visit: impl Fn(&mut T, D::Item<'w>) + Send + Sync,
    ) {
        // SAFETY: the invariant.
        let (selection, mut next) = (unsafe { self.scope.begin(None) }, 0);
        let spans: Vec<RowSpan> =
            iter::from_fn(|| self.scope.next_span(&selection, &mut next)).collect();
        let batches = split(&spans, selection.row_masks(), self.batch_size);
        let mut scope = self.scope;
        scope.context.exclusive.take_if(|_| batches.len() != 1);
        let run = |batch: &RowList| {
            let mut scratch = init();
            for of_table in batch.spans.chunk_by(|a, b| a.match_index == b.match_index) {
                let fetch = scope.bind(of_table[0].match_index);
                for &span in of_table {
                    // SAFETY: the invariant, and each row is in one batch. Components are `Send`
                    // and `Sync`, and several batches keep out of the journals.
                    unsafe {
                        fold_span(fetch, span, &batch.row_masks, (), &mut |(), item| {
                            visit(&mut scratch, item)
                        })
                    };
                }
            }
        };
        // The caller works too, so nothing waits for a sleeping thread to wake.
        let taken = AtomicUsize::new(0);
        let work = |order: Option<&Arc<OrderedLoop>>| {
            loop {
                let index = taken.fetch_add(1, Relaxed);
                let Some(batch) = batches.get(index) else {
                    break;
                };
                let _inside = order.map(|order| order.enter(index));
                run(batch);
            }
        };
        // Asking for the number of threads starts rayon's global pool.
        if batches.len() <= 1 || sync::current_num_threads() == 1 {
            return work(None);
        }
        let uncalled = AtomicUsize::new(sync::current_num_threads().min(batches.len()) - 1);
        let order = OrderedLoop::begin(batches.len());
        sync::with_helpers(|helpers| {
            let wanted = uncalled.swap(0, Relaxed);
            helpers.call(wanted);
            // Only the caller's own run finds any wanted.
            if wanted != 0 || order.is_none() || OrderedLoop::may_help() {
                work(order.as_ref());
            }
        });
    }
}

/// Cuts `spans` into batches of `size` rows. The last may have fewer.
fn split(spans: &[RowSpan], row_masks: &[RowMask], size: Option<usize>) -> Vec<RowList> {
    let size = size.unwrap_or_else(|| {
        let rows: usize = spans.iter().map(|span| span.len(row_masks)).sum();
        match rows {
            // There is nothing to share, so the pool need not start.
            0 | 1 => 1,
            _ => rows.div_ceil(sync::current_num_threads() * BATCHES_PER_THREAD),
        }
    });
    let mut batches = Batches {
        lists: Vec::new(),
        size,
        room: 0,
    };
    for span in spans {
        let (match_index, mut rows) = (span.match_index as usize, span.bounds());
        if span.shape == Shape::Run {
            while !rows.is_empty() {
                let (list, taken) = batches.room_for(rows.len());
                list.push_run(match_index, rows.start..rows.start + taken);
                rows.start += taken;
            }
            continue;
        }
        for &(mut row_mask) in &row_masks[rows] {
            while row_mask.mask != 0 {
                let ((list, taken), mut rest) = (batches.room_for(row_mask.len()), 0);
                if taken != row_mask.len() {
                    rest = (0..taken).fold(row_mask.mask, |mask, _| mask & (mask - 1));
                }
                row_mask.mask ^= rest;
                list.push_row_mask(match_index, row_mask);
                row_mask.mask = rest;
            }
        }
    }
    batches.lists
}

struct Batches {
    lists: Vec<RowList>,
    size: usize,
    /// How many more rows the last list takes.
    room: usize,
}

impl Batches {
    /// A list, and how many of `rows`, at least one, it must now be given.
    fn room_for(&mut self, rows: usize) -> (&mut RowList, usize) {
        if self.room == 0 {
            self.lists.push(RowList::default());
            self.room = self.size;
        }
        let taken = rows.min(self.room);
        self.room -= taken;
        (self.lists.last_mut().expect("pushed above"), taken)
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for QueryParIter<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryParIter")
            .field("batch_size", &self.batch_size)
            .finish_non_exhaustive()
    }
}
