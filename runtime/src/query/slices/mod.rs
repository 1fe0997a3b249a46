//! Iteration over runs of neighbouring rows.

mod data;
mod iter;

pub use data::SliceData;
pub use iter::{LocatedSlices, QuerySlices, TableRows};
