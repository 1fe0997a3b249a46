//! A per-thread record of drops, and a fuse that makes the nth call into user code panic.

use std::cell::{Cell, RefCell};
use std::panic::resume_unwind;

/// The message of the panic that the fuse raises.
pub const BLOWN: &str = "the fuse blew";

thread_local! {
    /// How often each token of this thread was dropped.
    static DROPS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
    static FUSE: Cell<Option<usize>> = const { Cell::new(None) };
}

/// A value whose drops are counted. It owns no memory, so a second drop is reported, not a crash.
#[derive(Debug)]
pub struct Token(usize);

impl Token {
    /// Enters a new token in this thread's ledger.
    pub fn issue() -> Self {
        DROPS.with_borrow_mut(|drops| {
            drops.push(0);
            Self(drops.len() - 1)
        })
    }

    /// The token's place in the ledger.
    pub fn serial(&self) -> usize {
        self.0
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        DROPS.with_borrow_mut(|drops| drops[self.0] += 1);
        burn_fuse();
    }
}

/// The serials of the tokens not yet dropped, ascending. Panics if any was dropped twice.
#[track_caller]
pub fn live() -> Vec<usize> {
    let drops = DROPS.with_borrow(Vec::clone);
    let twice = drops.iter().position(|&count| count > 1);
    assert_eq!(twice, None, "a token was dropped twice");
    (0..drops.len()).filter(|&at| drops[at] == 0).collect()
}

/// Forgets every token. None may be dropped afterwards.
pub fn reset() {
    DROPS.take();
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
