//! Times contenders against each other, and judges them against targets.
//!
//! A machine's speed drifts between runs and within one, so only ratios are judged, and the
//! contenders take their samples in turn.
//!
//! ```
//! use pagemark_harness::{Case, Report, Target, Workload};
//!
//! struct Sum(Vec<u64>, u64);
//!
//! impl Workload for Sum {
//!     fn run(&mut self) {
//!         self.1 = self.0.iter().sum();
//!     }
//!
//!     fn checksum(&mut self) -> u64 {
//!         self.1
//!     }
//! }
//!
//! let case = Case::new("sum 1,000 numbers")
//!     .contender("up", || Box::new(Sum((0..1000).collect(), 0)))
//!     .contender("down", || Box::new(Sum((0..1000).rev().collect(), 0)))
//!     .target(Target::speed_at_least(0.5, "up", "down"));
//! let mut report = Report::default();
//! report.time(&case);
//! println!("{report}");
//! ```

mod allocator;
mod case;
pub mod markdown;
mod measure;
pub mod memory;
mod report;
mod target;

pub use allocator::CountingAllocator;
pub use case::{Case, FLOOR, Workload};
pub use measure::{Measured, check_agreement, measure, medians};
pub use report::Report;
pub use target::{Limit, Target};
