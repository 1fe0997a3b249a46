//! Iteration on rayon's threads.
#![expect(unsafe_code, reason = "gives each thread its own rows")]

use std::{
    fmt,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::{
    QueryData, QueryFilter,
    iter::QueryIter,
    scope::{Scope, fold_span},
    select::Span,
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
        let spans: Vec<Span> = unsafe { QueryIter::new(self.scope) }
            .spans_ahead()
            .collect();
        let batches = split(&spans, self.batch_size);
        let mut scope = self.scope;
        scope.context.alone &= batches.len() == 1;
        let run = |batch: &[Span]| {
            let mut scratch = init();
            for of_table in batch.chunk_by(|a, b| a.place == b.place) {
                let fetch = scope.bind(of_table[0].place);
                for &span in of_table {
                    // SAFETY: the invariant, and each row is in one batch. Components are `Send`
                    // and `Sync`, and several batches keep out of the journals.
                    unsafe {
                        fold_span(fetch, span, (), &mut |(), item| visit(&mut scratch, item))
                    };
                }
            }
        };
        // The caller works too, so nothing waits for a sleeping thread to wake.
        let taken = AtomicUsize::new(0);
        let work = || {
            while let Some(batch) = batches.get(taken.fetch_add(1, Relaxed)) {
                run(batch);
            }
        };
        rayon::in_place_scope(|helpers| {
            for _ in 1..rayon::current_num_threads().min(batches.len()) {
                helpers.spawn(|_| work());
            }
            work();
        });
    }
}

/// Cuts `spans` into batches of `size` rows. The last may have fewer, and no span is left empty.
fn split(spans: &[Span], size: Option<usize>) -> Vec<Vec<Span>> {
    let size = size.unwrap_or_else(|| {
        let rows: usize = spans.iter().map(Span::len).sum();
        rows.div_ceil(rayon::current_num_threads() * BATCHES_PER_THREAD)
    });
    let mut batches: Vec<Vec<Span>> = Vec::new();
    let mut room = 0;
    for mut span in spans.iter().copied() {
        while span.len() != 0 {
            if room == 0 {
                batches.push(Vec::new());
                room = size;
            }
            let head = span.take_first(room);
            room -= head.len();
            batches.last_mut().expect("pushed above").push(head);
        }
    }
    batches
}

impl Span {
    /// Splits off the first `rows` rows, or all if there are fewer.
    fn take_first(&mut self, rows: usize) -> Self {
        let mut head = *self;
        if rows >= self.len() {
            (self.mask, self.start) = (0, self.end);
        } else if self.mask == 0 {
            self.start += rows as u32;
            head.end = self.start;
        } else {
            (0..rows).for_each(|_| self.mask &= self.mask - 1);
            head.mask ^= self.mask;
        }
        head
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for QueryParIter<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryParIter")
            .field("batch_size", &self.batch_size)
            .finish_non_exhaustive()
    }
}
