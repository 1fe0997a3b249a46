//! Timelines: chosen cases, bad input, and random programs against a plain queue.

mod bad_input;
mod bank;
mod model;
mod plain;
mod program;
mod readers;
mod repairs;
mod ties;

pagemark_tests::check_layouts!();
