//! Turns, watchers and simulated time.

mod bad_input;
mod memory;
mod pauses;
mod puppets;
mod rewinding;
#[path = "../systems/support.rs"]
#[expect(dead_code, reason = "the tests of systems use the rest")]
mod support;
#[expect(unused, reason = "the model of everything uses the rest")]
mod values;
mod watchers;

pagemark_tests::check_layouts!();
