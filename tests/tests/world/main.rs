//! The world's behaviour on chosen inputs, a module per behaviour.

mod aliasing;
mod batches;
mod buffers;
mod change_detection;
mod entities;
mod forgetting;
mod listed;
mod many_sparse_types;
mod many_tables;
mod other_worlds;
mod parallel;
mod resources;
mod spawn_batch;
mod support;
mod unwinding;

pagemark_tests::check_layouts!();
