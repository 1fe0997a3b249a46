//! Data that is worked out from other data, and kept up at the cost of what changed: [`propagate`]
//! hands values down a hierarchy, and [`Totals`] combines them over groups of entities.

pub(crate) mod changes;
pub(crate) mod feeds;
mod inherit;
mod totals;
#[cfg(feature = "glam")]
pub(crate) mod transform;

pub use inherit::{Inherit, propagate};
pub use totals::{Total, Totals};
