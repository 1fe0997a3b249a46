//! The reclaimer: one thread for the whole process, asleep until a world has work for it.

use std::{cell::Cell, mem, sync::Arc};

use super::Batch;
use crate::base::sync::{Condvar, Mutex, MutexGuard, thread_local};

/// When this much of a world's history waits, the world drops further pages itself.
const MOST_WAITING_BYTES: usize = 64 << 20;

/// Further panics reach only the panic hook, until these are taken.
const MOST_KEPT_PANICS: usize = 64;

const HAS_THREADS: bool = cfg!(not(target_family = "wasm"));

thread_local! {
    static IS_RECLAIMER: Cell<bool> = Cell::default();
}

/// Has the reclaimer's thread work on `account`, after those that are queued already.
#[cfg(not(loom))]
fn enqueue(account: Arc<Account>) {
    use std::sync::{LazyLock, mpsc};

    static RECLAIMER: LazyLock<mpsc::Sender<Arc<Account>>> = LazyLock::new(|| {
        let (sender, accounts) = mpsc::channel();
        let work = move || accounts.iter().for_each(reclaim);
        let thread = std::thread::Builder::new().name("pagemark-reclaimer".into());
        thread.spawn(work).expect("the reclaimer needs a thread");
        sender
    });
    RECLAIMER.send(account).expect("the reclaimer never stops");
}

/// Loom takes a thread that never ends for a deadlock.
#[cfg(loom)]
fn enqueue(account: Arc<Account>) {
    crate::base::sync::spawn(move || reclaim(account));
}

fn reclaim(account: Arc<Account>) {
    IS_RECLAIMER.with(|it| it.set(true));
    account.work();
}

/// What one world has handed over.
#[derive(Default)]
pub(super) struct Account {
    state: Mutex<State>,
    idle: Condvar,
}

#[derive(Default)]
struct State {
    /// One batch for each `reclaim` type.
    values: Vec<Batch>,
    pages: Vec<Batch>,
    /// The size of `pages`, and of those being dropped.
    page_bytes: usize,
    /// Whether the account is in the reclaimer's queue or in its hands.
    busy: bool,
    panics: Vec<String>,
}

impl Account {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state
            .lock()
            .expect("no user code runs under this lock")
    }

    /// Empties `batches`.
    pub fn add_values(self: &Arc<Self>, batches: &mut [Batch]) {
        let mut state = self.lock();
        for batch in batches.iter_mut().filter(|batch| !batch.is_empty()) {
            Batch::of_type_in(&mut state.values, batch.ty()).append(batch);
        }
        self.wake(state);
    }

    pub fn add_page(self: &Arc<Self>, mut page: Batch) {
        if page.ty().is_reclaimed() {
            return self.add_values(std::slice::from_mut(&mut page));
        }
        let mut state = self.lock();
        if state.page_bytes > MOST_WAITING_BYTES {
            drop(state);
            return self.dispose(page);
        }
        state.page_bytes += page.bytes();
        state.pages.push(page);
        self.wake(state);
    }

    fn wake(self: &Arc<Self>, mut state: MutexGuard<'_, State>) {
        if mem::replace(&mut state.busy, true) {
            return;
        }
        drop(state);
        if HAS_THREADS {
            enqueue(Arc::clone(self));
        } else {
            self.work();
        }
    }

    /// Takes all that waits. What arrives meanwhile queues behind other worlds' work.
    fn work(self: &Arc<Self>) {
        self.dispose_waiting();
        let mut state = self.lock();
        state.busy = false;
        if state.values.is_empty() && state.pages.is_empty() {
            self.idle.notify_all();
        } else {
            self.wake(state);
        }
    }

    fn dispose_waiting(&self) {
        let mut state = self.lock();
        let (values, pages) = (mem::take(&mut state.values), mem::take(&mut state.pages));
        drop(state);
        let bytes: usize = pages.iter().map(Batch::bytes).sum();
        values
            .into_iter()
            .chain(pages)
            .for_each(|batch| self.dispose(batch));
        self.lock().page_bytes -= bytes;
    }

    fn dispose(&self, batch: Batch) {
        batch.dispose(|panic| {
            let panics = &mut self.lock().panics;
            if panics.len() < MOST_KEPT_PANICS {
                panics.push(panic);
            }
        });
    }

    pub fn wait(&self) {
        // A reclaimed value can own a world, and the reclaimer cannot wait for itself.
        if IS_RECLAIMER.with(Cell::get) {
            return self.dispose_waiting();
        }
        drop(self.idle.wait_while(self.lock(), |state| state.busy));
    }

    pub fn take_panics(&self) -> Vec<String> {
        mem::take(&mut self.lock().panics)
    }
}
