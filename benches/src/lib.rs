//! Benchmarks of pagemark beside its peers, which the `peers` feature adds.
//!
//! This crate has a target table for each feature. The everyday operations are in `shootout/`.

pub mod busy;
pub mod schedules;

pub use pagemark_harness as harness;
