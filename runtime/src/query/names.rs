//! Query data that describes an entity to people.

use std::fmt;

use pagemark_macros::QueryData;

use crate::{base::entity::Entity, component::Name};

/// Query data that prints as the entity's [`Name`], or as its id if it has none.
///
/// ```
/// # use pagemark::all::*;
/// let mut world = World::new();
/// let ids = [world.spawn(Name::new("Ada")).id(), world.spawn_empty().id()];
/// let labels = world.query::<NameOrEntity>().get_many(&world, ids).unwrap();
/// assert_eq!(labels.map(|label| label.to_string()), ["Ada", "1v1"]);
/// ```
#[derive(Debug, QueryData)]
#[query_data(derive(Debug), crate = crate)]
pub struct NameOrEntity {
    /// The entity's name, if it has one.
    pub name: Option<&'static Name>,
    /// The entity's id.
    pub entity: Entity,
}

impl fmt::Display for NameOrEntityItem<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            Some(name) => name.fmt(f),
            None => self.entity.fmt(f),
        }
    }
}
