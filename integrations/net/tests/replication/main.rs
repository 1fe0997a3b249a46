//! Tests of replication, over renet's connections and an in-memory link.

mod bad_messages;
mod costs;
mod game;
mod hostile;
mod link;
mod model;
mod pacing;
mod pitfalls;
mod relationships;
mod values;
mod worlds;

pagemark_tests::check_layouts!();
