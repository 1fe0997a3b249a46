//! Rewrites whole subtrees, a few at a time and level by level.
//!
//! The entities of a level do not depend on each other, so their cache misses overlap, and siblings in
//! neighbouring rows share their look-ups. A level that grows wide is set aside for the next *round*,
//! where its entities are the tops. So threads can share even one tree.

use std::{mem, ops::Range};

use super::{Inherit, Node};
use crate::{
    base::{entity::Entity, memory::prefetch},
    component::Disabled,
    query::{Allow, WriteOnce, Writer},
    relation::{RelationshipTarget, Sources},
};

/// So many tops go down together.
const GROUP: usize = 64;

/// The rows of so many entities should stay in the cache from when they are loaded until they are used.
const BATCH: usize = 256;

/// A level of more entities waits for the next round.
const WIDEST_LEVEL: usize = 2048;

pub(super) type Rewrite<'w, 's, G> = WriteOnce<'w, 's, G, Node<G>, Allow<Disabled>>;

/// An entity to rewrite, with all below it, and the value that it inherits.
type Task<'w, G> = (Entity, Option<&'w G>);

/// Appends some of a round's tasks to a list.
type Tops<'a, 'w, G> = &'a (dyn Fn(Range<usize>, &mut Vec<Task<'w, G>>) + Sync);

/// Rewrites `tops` and all below them. `above` has what each inherits, or is empty if none does.
pub(super) fn rewrite_from<'w, G: Inherit>(
    rewrite: &mut Rewrite<'w, '_, G>,
    tops: &[Entity],
    above: &[Option<&'w G>],
) {
    let mut wide = round(rewrite, tops.len(), &|some, tasks| {
        tasks.extend(some.map(|at| (tops[at], above.get(at).copied().flatten())));
    });
    while !wide.is_empty() {
        wide = round(rewrite, wide.len(), &|some, tasks| {
            tasks.extend_from_slice(&wide[some]);
        });
    }
}

/// Goes down from `count` tops, and returns the levels that were set aside.
fn round<'w, G: Inherit>(
    rewrite: &mut Rewrite<'w, '_, G>,
    count: usize,
    tops: Tops<'_, 'w, G>,
) -> Vec<Task<'w, G>> {
    let mut descent = Descent::new(rewrite.only_writer());
    for done in (0..count).step_by(GROUP) {
        #[cfg(feature = "rayon")]
        if threads::would_pay(descent.passed, done, count) {
            let wide = descent.into_wide();
            return threads::share(rewrite, done..count, tops, wide);
        }
        descent.go_down(done..count.min(done + GROUP), tops);
    }
    descent.into_wide()
}

/// What one thread has during a round.
struct Descent<'a, 'w, 's, G: Inherit> {
    writer: Writer<'a, 'w, 's, G, Node<G>, Allow<Disabled>>,
    level: Vec<Task<'w, G>>,
    below: Vec<Task<'w, G>>,
    /// The children of a batch, while they are being loaded.
    lists: Vec<(&'w [Entity], Option<&'w G>)>,
    wide: Vec<Task<'w, G>>,
    /// How many tasks it has done.
    passed: usize,
}

impl<'a, 'w, 's, G: Inherit> Descent<'a, 'w, 's, G> {
    fn new(writer: Writer<'a, 'w, 's, G, Node<G>, Allow<Disabled>>) -> Self {
        Self {
            writer,
            level: Vec::new(),
            below: Vec::new(),
            lists: Vec::new(),
            wide: Vec::new(),
            passed: 0,
        }
    }

    fn into_wide(self) -> Vec<Task<'w, G>> {
        self.wide
    }

    #[inline(never)]
    fn go_down(&mut self, group: Range<usize>, tops: Tops<'_, 'w, G>) {
        tops(group, &mut self.level);
        while !self.level.is_empty() {
            for batch in self.level.chunks(BATCH) {
                self.writer.for_each(batch, |above, (local, list), place| {
                    let value = match (local, place) {
                        (Some(local), Some(place)) => Some(place.write(G::inherit(above, local))),
                        _ => above,
                    };
                    if let Some(list) = list {
                        let children = list.collection().sources();
                        prefetch(children.as_ptr());
                        self.lists.push((children, value));
                    }
                });
                for (children, value) in self.lists.drain(..) {
                    self.below.extend(children.iter().map(|&it| (it, value)));
                }
            }
            self.passed += self.level.len();
            self.level.clear();
            if self.below.len() > WIDEST_LEVEL {
                self.wide.append(&mut self.below);
            }
            mem::swap(&mut self.level, &mut self.below);
        }
    }
}

#[cfg(feature = "rayon")]
mod threads {
    use std::sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    };

    use super::{Descent, GROUP, Inherit, Range, Rewrite, Task, Tops};
    use crate::base::sync;

    /// Fewer entities are done about as soon as another thread has woken.
    const LEAST_SHARED: usize = 4096;

    /// Several shares for each thread even out trees of unequal size.
    const SHARES_PER_THREAD: usize = 16;

    /// Guesses from the entities `passed` below the tops that are `done` how many are left.
    pub fn would_pay(passed: usize, done: usize, tops: usize) -> bool {
        let (left, each) = (tops - done, passed.checked_div(done).unwrap_or(1));
        // Asking for the number of threads starts rayon's global pool.
        left > GROUP && left.saturating_mul(each) >= LEAST_SHARED && sync::current_num_threads() > 1
    }

    /// Ends a round on this thread and those that come in time, and adds to `wide`.
    pub fn share<'w, G: Inherit>(
        rewrite: &Rewrite<'w, '_, G>,
        left: Range<usize>,
        tops: Tops<'_, 'w, G>,
        wide: Vec<Task<'w, G>>,
    ) -> Vec<Task<'w, G>> {
        let threads = sync::current_num_threads();
        let size = (left.len().div_ceil(threads * SHARES_PER_THREAD)).next_multiple_of(GROUP);
        let uncalled = AtomicUsize::new(threads.min(left.len().div_ceil(size)) - 1);
        let (next, wide) = (AtomicUsize::new(left.start), Mutex::new(wide));
        sync::with_helpers(|helpers| {
            helpers.call(uncalled.swap(0, Relaxed));
            let mut descent = Descent::new(rewrite.writer());
            while let start = next.fetch_add(size, Relaxed)
                && start < left.end
            {
                for first in (start..left.end.min(start + size)).step_by(GROUP) {
                    descent.go_down(first..left.end.min(first + GROUP), tops);
                }
            }
            (wide.lock().unwrap_or_else(PoisonError::into_inner)).append(&mut descent.wide);
        });
        wide.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
