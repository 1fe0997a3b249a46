//! Ids, the clock, memory and small tools. Nothing here knows what a component is.

pub(crate) mod entity;
pub(crate) mod memory;
pub(crate) mod name;
pub(crate) mod once_map;
pub(crate) mod panics;
pub(crate) mod sync;
pub(crate) mod tick;
pub(crate) mod tuples;
pub(crate) mod type_map;
