//! Collections of entities, disabled entities, and the helpers of an entity's edits.

pub use crate::{
    base::entity::{EntityHash, EntityHashMap, EntityHashSet, EntityHasher},
    component::Disabled,
    system::commands::{EntityCommand, EntityEntryCommands},
    world::{ComponentEntry, EntityMut, OccupiedComponentEntry, VacantComponentEntry},
};
