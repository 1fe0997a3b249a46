//! History, rewinds, past reads and the reclaimer, a module per behaviour.

mod budget;
mod came_and_went;
mod errors;
mod held_messages;
mod interrupted;
mod keeping;
mod lent_messages;
mod memory;
mod queued;
mod random;
mod reading;
mod reclaim;
mod rewinding;
mod seeking;
mod simulated;
mod subjects;
#[path = "../world/support.rs"]
#[expect(dead_code, reason = "some of it serves only the world's tests")]
mod support;
mod transient;
mod unwinding;

pagemark_tests::check_layouts!();
