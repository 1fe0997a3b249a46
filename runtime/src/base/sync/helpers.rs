//! Shares a job with those threads of the current rayon pool that come in time.
//!
//! A rayon scope waits for every task that it spawned, even for one that is queued behind long work
//! and has nothing left to do. Here a task borrows nothing while it is queued. Once it starts, it
//! looks in a lobby for an open door, behind which a job wants help. The caller closes its door as
//! soon as nobody is inside. A task that is still queued then serves the next job, so a pool that
//! stays busy holds no more tasks than were ever wanted at once.
#![expect(unsafe_code, reason = "lends a borrowed job to the pool")]

use std::{
    any::Any,
    panic::{self, AssertUnwindSafe},
    ptr,
    sync::{Arc, LazyLock},
    thread,
    time::Duration,
};

use rayon_core::Yield;

use super::{
    Condvar, Mutex, MutexGuard, PoisonError, current_thread_index, spawn, thread_local, yield_now,
};
use crate::base::panics::discard;

/// How often a waiting thread of the pool finds no other work before it sleeps.
const SPINS: u32 = 32;

/// How long it then sleeps between looks. The last helper to leave wakes it at once.
const POLL: Duration = Duration::from_micros(100);

/// Lets a job ask for more threads.
pub(crate) struct Helpers<'a> {
    job: &'a (dyn Fn(&Helpers) + Sync),
    lobby: Arc<Lobby>,
}

/// Runs `job` on this thread, and once on each helper that it calls and that starts before all
/// runs have ended. So the runs that do happen must leave no work behind.
///
/// # Panics
/// With the first panic of any run, after all have ended.
pub(crate) fn with_helpers(job: impl Fn(&Helpers) + Sync) {
    let helpers = Helpers {
        job: &job,
        lobby: Lobby::current(),
    };
    let (lobby, key) = (&helpers.lobby, Key::of(&helpers));
    lobby.state().doors.push(Door {
        key,
        wanted: 0,
        inside: 1,
        panics: Vec::new(),
    });
    // Nothing may unwind from here until the door is closed.
    let outcome = helpers.run();
    lobby.state().door(key).leave(outcome);
    let mut panics = lobby.close(key).panics.into_iter();
    if let Some(first) = panics.next() {
        panics.for_each(discard);
        panic::resume_unwind(first);
    }
}

impl Helpers<'_> {
    /// Asks for `count` more runs of the job, which may never come.
    pub fn call(&self, count: usize) {
        if count == 0 {
            return;
        }
        let mut state = self.lobby.state();
        state.door(Key::of(self)).wanted += count;
        let wanted: usize = state.doors.iter().map(|door| door.wanted).sum();
        let missing = wanted.saturating_sub(state.queued);
        state.queued += missing;
        drop(state);
        for _ in 0..missing {
            let lobby = Arc::clone(&self.lobby);
            spawn(move || lobby.help());
        }
    }

    fn run(&self) -> thread::Result<()> {
        panic::catch_unwind(AssertUnwindSafe(|| (self.job)(self)))
    }
}

/// The address of a caller's [`Helpers`], which live for as long as its door is in the lobby.
#[derive(Clone, Copy, PartialEq)]
struct Key(*const ());

// SAFETY: it stands for a `&Helpers`, and those are `Sync`.
unsafe impl Send for Key {}

impl Key {
    fn of(helpers: &Helpers) -> Self {
        Self(ptr::from_ref(helpers).cast())
    }
}

struct Door {
    key: Key,
    /// How many helpers were called and have not come.
    wanted: usize,
    /// How many threads are running the job. Once that is 0, no other enters.
    inside: usize,
    panics: Vec<Box<dyn Any + Send>>,
}

impl Door {
    fn leave(&mut self, outcome: thread::Result<()>) {
        self.panics.extend(outcome.err());
        self.inside -= 1;
        if self.inside == 0 {
            self.wanted = 0;
        }
    }
}

/// Where jobs meet the tasks of one pool.
#[derive(Default)]
struct Lobby {
    state: Mutex<State>,
    /// Signals that a helper was the last to leave its job.
    emptied: Condvar,
}

#[derive(Default)]
struct State {
    doors: Vec<Door>,
    /// The tasks that have not started. There is one for each helper that is wanted, or more.
    queued: usize,
}

impl State {
    fn place(&self, key: Key) -> usize {
        let place = self.doors.iter().position(|door| door.key == key);
        place.expect("only its caller removes a door, once nobody is inside")
    }

    fn door(&mut self, key: Key) -> &mut Door {
        let place = self.place(key);
        &mut self.doors[place]
    }
}

impl Lobby {
    /// Rayon does not name the current pool. But a thread of a pool always spawns into that one,
    /// and all other threads into the global one.
    fn current() -> Arc<Self> {
        static OUTSIDE_POOLS: LazyLock<Arc<Lobby>> = LazyLock::new(Arc::default);
        thread_local! {
            static OWN: Arc<Lobby> = Arc::default();
        }
        match current_thread_index() {
            Some(_) => OWN.with(Arc::clone),
            None => Arc::clone(&OUTSIDE_POOLS),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What a task of the pool does.
    fn help(&self) {
        let mut state = self.state();
        state.queued -= 1;
        let Some(door) = state.doors.iter_mut().find(|door| door.wanted != 0) else {
            return;
        };
        door.wanted -= 1;
        door.inside += 1;
        let key = door.key;
        drop(state);
        // SAFETY: `with_helpers` keeps the helpers and their job alive until nobody is inside, and
        // this thread counts as inside until the reference is gone.
        let outcome = unsafe { &*key.0.cast::<Helpers>() }.run();
        let mut state = self.state();
        let door = state.door(key);
        door.leave(outcome);
        let was_last = door.inside == 0;
        drop(state);
        if was_last {
            self.emptied.notify_all();
        }
    }

    /// Waits until nobody is inside, and removes the door.
    fn close(&self, key: Key) -> Door {
        let occupied = |state: &mut State| state.door(key).inside != 0;
        let (mut state, mut spins) = (self.state(), 0);
        while occupied(&mut state) {
            drop(state);
            // A helper may need this very thread of the pool, as for a broadcast.
            state = match yield_now() {
                Some(Yield::Executed) => {
                    spins = 0;
                    self.state()
                }
                Some(Yield::Idle) if spins < SPINS => {
                    spins += 1;
                    thread::yield_now();
                    self.state()
                }
                Some(Yield::Idle) => {
                    let waited = (self.emptied).wait_timeout_while(self.state(), POLL, occupied);
                    waited.unwrap_or_else(PoisonError::into_inner).0
                }
                None => {
                    let waited = self.emptied.wait_while(self.state(), occupied);
                    waited.unwrap_or_else(PoisonError::into_inner)
                }
            };
        }
        let place = state.place(key);
        state.doors.remove(place)
    }
}
