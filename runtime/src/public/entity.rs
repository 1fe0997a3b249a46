//! Collections of entities, disabled entities, cloning, and the helpers of an entity's edits.

pub use pagemark_macros::MapEntities;

pub use crate::{
    base::entity::{EntityHash, EntityHashMap, EntityHashSet, EntityHasher},
    base::entity::{EntityMapper, MapEntities},
    component::Disabled,
    system::commands::{EntityCommand, EntityEntryCommands},
    world::{ComponentEntry, EntityMut, OccupiedComponentEntry, VacantComponentEntry},
    world::{EntityClonerBuilder, OptIn, OptOut},
};
