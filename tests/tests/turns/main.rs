//! Turns, watchers and simulated time.

mod bad_input;
mod memory;
mod puppets;
mod random;
mod rewinding;
#[path = "../systems/support.rs"]
#[expect(dead_code, reason = "the tests of systems use the rest")]
mod support;
mod values;
mod watchers;
