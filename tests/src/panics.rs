//! Catching the panics that a test expects.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `action`, and turns a panic into its message.
pub fn catch<R>(action: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(action)).map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => (*payload.downcast::<&str>().expect("a textual panic")).to_owned(),
    })
}

/// The message with which `action` must panic.
#[track_caller]
pub fn panic_message<R>(action: impl FnOnce() -> R) -> String {
    catch(|| drop(action())).expect_err("this should have panicked")
}
