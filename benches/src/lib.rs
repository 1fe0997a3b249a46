//! Benchmarks of pagemark beside its peers, which the `peers` feature adds.
//!
//! [`harness`] times anything and knows no ECS. [`work`] names the core's workloads, [`engines`]
//! compiles them for each crate and mode, and [`cases`] lists the sizes and targets.

pub mod busy;
pub mod cases;
pub mod engines;
pub mod footprint;
pub mod harness;
pub mod schedules;
pub mod work;
