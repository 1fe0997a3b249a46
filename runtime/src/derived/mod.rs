//! Data that is worked out from other data, and kept up at the cost of what changed.

pub(crate) mod changes;
