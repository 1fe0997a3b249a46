//! The rows and targets of the shoot-out, its command line, and its tables and chart.
//!
//! It depends on no ECS, so that a change in pagemark does not recompile it.

mod blocks;
mod build_time;
mod chart;
mod command;
mod pages;
mod rows;
mod score;
mod tables;

use pagemark_harness::{Limit, Workload};
use pagemark_workloads::Engine;

pub use command::run;

/// Everything that takes part.
pub struct Field {
    /// In the order of their columns.
    pub engines: Vec<Engine>,
    /// The contenders of the rollback row, by name.
    pub rollback: [(&'static str, Build); 2],
    /// Figures other than times.
    pub figures: Vec<Figure>,
}

/// Sets a contender up.
pub type Build = fn() -> Box<dyn Workload>;

/// A number with a target.
pub struct Figure {
    /// What it counts.
    pub name: &'static str,
    /// Its target.
    pub limit: Option<Limit>,
    /// Measures it.
    pub measure: fn() -> f64,
}
