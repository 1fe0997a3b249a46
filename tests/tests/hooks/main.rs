//! Hooks, the world's queue of commands, and required and immutable components.

mod immutable;
#[cfg(feature = "oracle")]
mod oracle;
mod queue;
mod required;
mod timelines;
mod unwinding;

pagemark_tests::check_layouts!();
