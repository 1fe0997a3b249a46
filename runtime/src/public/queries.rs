//! More ways to query: structs as data and as filters, pairs of items, and parts of a component.
//!
//! The derives [`QueryData`](macro@QueryData) and [`QueryFilter`](macro@QueryFilter) have the names of
//! their traits, which are in the prelude.

pub use pagemark_macros::{QueryData, QueryFilter};

pub use crate::{
    component::change::MappedMut,
    query::{Allow, QueryCombinationIter},
    system::Populated,
};
