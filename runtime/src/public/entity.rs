//! Collections of entities, and disabled entities.

pub use crate::{
    base::entity::{EntityHash, EntityHashMap, EntityHashSet, EntityHasher},
    component::Disabled,
};
