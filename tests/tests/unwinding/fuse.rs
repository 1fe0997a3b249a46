//! One fuse for all threads, so that it reaches the reclaimer and rayon's pool.

use pagemark_tests::{catch, ledger};
use std::{
    panic::resume_unwind,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicIsize, Ordering::SeqCst},
    },
};

/// How many calls may pass. Below zero, all may.
static LEFT: AtomicIsize = AtomicIsize::new(-1);

/// How many probes exist. One without a size has no room for a token.
pub static LIVE: AtomicIsize = AtomicIsize::new(0);

/// Marks a call into user code.
pub fn burn() {
    if LEFT.fetch_sub(1, SeqCst) == 0 {
        resume_unwind(Box::new(ledger::BLOWN));
    }
}

/// Runs `test` while no other has the fuse, in a pool with stacks for the largest values.
pub fn alone(test: fn()) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2);
    pool.stack_size(64 << 20).build().unwrap().install(test);
}

/// Runs `action` on a new stage with a panic at its first call, then at its second, and so on. After
/// each, `check` gets the stage and whether the panic reached the caller, and no probe may outlive it.
#[track_caller]
pub fn at_every_call<S>(stage: impl Fn() -> S, action: impl Fn(&mut S), check: impl Fn(S, Blown)) {
    for calls in 0.. {
        ledger::reset();
        LIVE.store(0, SeqCst);
        let mut stage = stage();
        LEFT.store(calls, SeqCst);
        let outcome = catch(|| action(&mut stage));
        let blown = match (LEFT.swap(-1, SeqCst), outcome) {
            (0.., Ok(())) => Blown::No,
            (_, Ok(())) => Blown::Caught,
            (_, Err(message)) => {
                assert_eq!(message, ledger::BLOWN, "after {calls} calls");
                Blown::Raised
            }
        };
        assert_eq!(catch(|| check(stage, blown)), Ok(()), "after {calls} calls");
        assert_eq!(ledger::live(), [], "after {calls} calls");
        assert_eq!(LIVE.load(SeqCst), 0, "probes left after {calls} calls");
        if blown == Blown::No {
            return assert_ne!(calls, 0, "no user code ran");
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blown {
    No,
    /// The panic did not reach the caller.
    Caught,
    Raised,
}

/// An iterator whose calls burn the fuse.
pub fn burning<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    let mut items = items.into_iter();
    std::iter::from_fn(move || {
        burn();
        items.next()
    })
}
