//! A record of drops for each thread that issues tokens, and a fuse that makes the nth call into
//! user code panic.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Thread};

/// The message of the panic that the fuse raises.
pub const BLOWN: &str = "the fuse blew";

/// What became of one token.
#[derive(Clone, Default)]
struct Record {
    drops: u32,
    dropper: Option<Thread>,
}

/// Shared, because a token can be cloned and dropped on any thread.
static LEDGERS: Mutex<Vec<Vec<Record>>> = Mutex::new(Vec::new());

thread_local! {
    /// The place of this thread's ledger.
    static OWN: usize = with_ledgers(|ledgers| {
        ledgers.push(Vec::new());
        ledgers.len() - 1
    });
    static FUSE: Cell<Option<usize>> = const { Cell::new(None) };
}

fn with_ledgers<R>(action: impl FnOnce(&mut Vec<Vec<Record>>) -> R) -> R {
    action(&mut LEDGERS.lock().unwrap_or_else(PoisonError::into_inner))
}

fn with_own<R>(action: impl FnOnce(&mut Vec<Record>) -> R) -> R {
    let own = OWN.with(|own| *own);
    with_ledgers(|ledgers| action(&mut ledgers[own]))
}

/// A value whose drops are counted. It owns no memory, so a second drop is reported, not a crash.
/// A clone is a new token in the same ledger.
#[derive(Debug)]
pub struct Token {
    ledger: usize,
    serial: usize,
}

impl Token {
    /// Enters a new token in this thread's ledger.
    pub fn issue() -> Self {
        Self::enter(OWN.with(|own| *own))
    }

    fn enter(ledger: usize) -> Self {
        let serial = with_ledgers(|ledgers| {
            ledgers[ledger].push(Record::default());
            ledgers[ledger].len() - 1
        });
        Self { ledger, serial }
    }

    /// The token's place in the ledger.
    pub fn serial(&self) -> usize {
        self.serial
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        burn_fuse();
        Self::enter(self.ledger)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        with_ledgers(|ledgers| {
            let record = &mut ledgers[self.ledger][self.serial];
            record.drops += 1;
            record.dropper = Some(thread::current());
        });
        burn_fuse();
    }
}

/// How many tokens there have been, clones included.
pub fn issued() -> usize {
    with_own(|records| records.len())
}

/// The serials of the tokens not yet dropped, ascending. Panics if any was dropped twice.
#[track_caller]
pub fn live() -> Vec<usize> {
    let drops: Vec<_> = with_own(|records| records.iter().map(|record| record.drops).collect());
    let twice = drops.iter().position(|&count| count > 1);
    assert_eq!(twice, None, "a token was dropped twice");
    (0..drops.len()).filter(|&at| drops[at] == 0).collect()
}

/// The thread of each token that has been dropped, by ascending serial.
pub fn droppers() -> Vec<Thread> {
    with_own(|records| (records.iter().filter_map(|record| record.dropper.clone())).collect())
}

/// Forgets every token. None may be dropped afterwards.
pub fn reset() {
    with_own(Vec::clear);
}

/// Lets `calls` calls of [`burn_fuse`] pass and the next one panic; `None` lets all pass.
pub fn set_fuse(calls: Option<usize>) {
    FUSE.set(calls);
}

/// Marks a point at which user code may panic.
pub fn burn_fuse() {
    let Some(left) = FUSE.get() else { return };
    FUSE.set(left.checked_sub(1));
    if left == 0 {
        // Skips the panic hook, which would print thousands of expected messages.
        resume_unwind(Box::new(BLOWN));
    }
}
