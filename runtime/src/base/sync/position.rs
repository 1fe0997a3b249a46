//! Where code that runs in a parallel loop would come in a serial one.
//!
//! A row may wait for the earlier batches of its loops. Batches are taken in order, so each of those
//! has a thread. It could still be suspended beneath the waiting row, if its thread had taken on
//! other work of the pool. So a thread that is inside a batch, or waiting, helps with no loop.
#![cfg_attr(
    not(feature = "rayon"),
    allow(dead_code, reason = "no loop is parallel")
)]

use std::{
    cell::{Cell, RefCell},
    cmp::Ordering,
    iter,
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use super::{Condvar, Mutex, MutexGuard, PoisonError};

/// How long a waiting row sleeps between looks for other work of the pool.
const POLL: Duration = Duration::from_millis(2);

/// Even. A loop that begins takes the odd number after it, and moves it past that.
static TIME: AtomicU64 = AtomicU64::new(0);

static INTERESTS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static BATCH: RefCell<Option<Arc<Batch>>> = const { RefCell::new(None) };
    static WAITING: Cell<bool> = const { Cell::new(false) };
}

/// Loops keep track of positions only while one of these lives.
pub(crate) struct Interest(());

impl Default for Interest {
    fn default() -> Self {
        INTERESTS.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Interest {
    fn drop(&mut self) {
        INTERESTS.fetch_sub(1, Relaxed);
    }
}

/// One run of a parallel loop, whose batches are taken in order.
pub(crate) struct OrderedLoop {
    began: u64,
    /// The batch of another loop that this one is inside.
    outer: Option<Arc<Batch>>,
    progress: Mutex<Progress>,
    advanced: Condvar,
}

struct Progress {
    finished: Vec<bool>,
    first_unfinished: usize,
}

struct Batch {
    of: Arc<OrderedLoop>,
    index: usize,
    /// When each loop around it began and the index of the batch in it, outermost first.
    path: Box<[[u64; 2]]>,
}

impl OrderedLoop {
    /// `None` if nobody can ask for a position.
    pub fn begin(batches: usize) -> Option<Arc<Self>> {
        (INTERESTS.load(Relaxed) != 0).then(|| {
            Arc::new(Self {
                began: TIME.fetch_add(2, Relaxed) + 1,
                outer: BATCH.with_borrow(Clone::clone),
                progress: Mutex::new(Progress {
                    finished: vec![false; batches],
                    first_unfinished: 0,
                }),
                advanced: Condvar::new(),
            })
        })
    }

    /// Whether this thread may take batches of a loop that another thread began.
    pub fn may_help() -> bool {
        BATCH.with_borrow(Option::is_none) && !WAITING.get()
    }

    /// This thread is in batch `index` until the result is dropped, as it is by a panic.
    pub fn enter(self: &Arc<Self>, index: usize) -> InBatch<'_> {
        let outer = self.outer.iter().flat_map(|outer| &outer.path).copied();
        let batch = Batch {
            of: Arc::clone(self),
            index,
            path: outer.chain([[self.began, index as u64]]).collect(),
        };
        InBatch {
            of: self,
            index,
            before: BATCH.replace(Some(Arc::new(batch))),
        }
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_for_batches_before(&self, index: usize) {
        let mut timeout = POLL;
        loop {
            let behind = |progress: &mut Progress| progress.first_unfinished < index;
            let waited = (self.advanced).wait_timeout_while(self.progress(), timeout, behind);
            if !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out() {
                return;
            }
            timeout = if run_other_work() {
                Duration::ZERO
            } else {
                POLL
            };
        }
    }
}

/// Earlier rows may need this very thread, for a broadcast or in a full pool. Rayon catches the panics
/// of what it runs.
fn run_other_work() -> bool {
    let (batch, waiting) = (BATCH.take(), WAITING.replace(true));
    #[cfg(feature = "rayon")]
    let found = super::yield_now() == Some(rayon_core::Yield::Executed);
    #[cfg(not(feature = "rayon"))]
    let found = false;
    BATCH.set(batch);
    WAITING.set(waiting);
    found
}

pub(crate) struct InBatch<'a> {
    of: &'a OrderedLoop,
    index: usize,
    before: Option<Arc<Batch>>,
}

impl Drop for InBatch<'_> {
    fn drop(&mut self) {
        BATCH.set(self.before.take());
        let mut progress = self.of.progress();
        progress.finished[self.index] = true;
        while progress.finished.get(progress.first_unfinished) == Some(&true) {
            progress.first_unfinished += 1;
        }
        drop(progress);
        self.of.advanced.notify_all();
    }
}

/// The moment from which loops count. A system may run inside a row of a loop that is not its own.
#[derive(Clone, Copy)]
pub(crate) struct Origin(u64);

impl Origin {
    pub fn now() -> Self {
        Self(TIME.load(Relaxed))
    }

    /// Where the calling code is.
    #[inline]
    pub fn position(self) -> Position {
        let batch = BATCH.with_borrow(Clone::clone);
        let older = |batch: &Arc<Batch>| batch.path.partition_point(|[began, _]| *began < self.0);
        Position {
            older_loops: batch.as_ref().map_or(0, older),
            batch,
            time: TIME.load(Relaxed),
        }
    }
}

/// Orders as a serial run would come to it. Code at equal positions runs in the serial order anyway.
#[derive(Clone)]
pub(crate) struct Position {
    batch: Option<Arc<Batch>>,
    /// How many loops of the batch's path began before the origin.
    older_loops: usize,
    time: u64,
}

impl Position {
    #[inline]
    fn path(&self) -> &[[u64; 2]] {
        (self.batch.as_ref()).map_or(&[], |batch| &batch.path[self.older_loops..])
    }

    /// An index of [`Lanes`] that batches which run at the same time seldom share.
    #[inline]
    pub fn lane(&self) -> usize {
        (self.path().last()).map_or(0, |[began, index]| (began + index) as usize % LANES)
    }

    /// Returns once all earlier rows of the loops around this position are done.
    pub fn wait_for_earlier_rows(&self) {
        let around = iter::successors(self.batch.as_ref(), |batch| batch.of.outer.as_ref());
        for batch in around.take(self.path().len()) {
            batch.of.wait_for_batches_before(batch.index);
        }
    }
}

impl Ord for Position {
    fn cmp(&self, other: &Self) -> Ordering {
        let [ours, theirs] =
            [self, other].map(|it| it.path().as_flattened().iter().chain([&it.time]));
        ours.cmp(theirs)
    }
}

impl PartialOrd for Position {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Position {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.time == other.time && self.path() == other.path()
    }
}

impl Eq for Position {}

pub(crate) const LANES: usize = 32;

/// A value for each [`Position::lane`], so that threads seldom share a lock or a cache line.
#[derive(Default)]
pub(crate) struct Lanes<T>([Lane<T>; LANES]);

#[derive(Default)]
#[repr(align(128))]
struct Lane<T>(Mutex<T>);

impl<T> Lanes<T> {
    #[inline]
    pub fn lock(&self, lane: usize) -> MutexGuard<'_, T> {
        self.0[lane]
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}
