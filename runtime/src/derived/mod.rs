//! Data that is worked out from other data, and kept up at the cost of what changed.

pub(crate) mod changes;
mod inherit;
#[cfg(feature = "glam")]
pub(crate) mod transform;

pub use inherit::{Inherit, propagate};
