//! How a world and its entities print: by what they hold, not by how it is stored.

use std::{collections::BTreeMap, fmt};

use super::World;
use crate::{
    base::{entity::Entity, name::Name},
    storage::Column,
};

fn name_of(column: &Column) -> Name {
    Name(column.ty().key().name)
}

// `inline` leaves compiling the sorts to the programs that print a world.
impl fmt::Debug for World {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (storage, tables) = (&self.storage, self.storage.tables().all());
        let has_rows = |column: &&Column| column.len() != 0;
        let in_tables = tables.iter().flat_map(|table| table.columns());
        let mut components = BTreeMap::<Name, usize>::new();
        for column in in_tables.chain(storage.sparse().columns()).filter(has_rows) {
            *components.entry(name_of(column)).or_default() += column.len();
        }
        let resources = storage.resources().columns.iter().filter(has_rows);
        let resources = resources.filter(|column| !column.ty().is_internal());
        let mut resources: Vec<_> = resources.map(name_of).collect();
        resources.sort_unstable();
        f.debug_struct("World")
            .field("entities", &self.entity_count())
            .field("components", &components)
            .field("resources", &resources)
            .field(
                "checkpoints",
                &(storage.undo().kept() + storage.undo().count_ahead()),
            )
            .finish()
    }
}

/// Prints a handle, of the type `handle`, to a live entity.
#[inline]
pub(super) fn entity(
    handle: &str,
    world: &World,
    entity: Entity,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let storage = &world.storage;
    let table = storage.directory().locate(entity).map(|at| at.table);
    let in_table = table.iter().flat_map(|&at| storage.tables()[at].columns());
    let sparse = storage.sparse().columns().filter(|column| {
        let set = storage.sparse().find(column.id());
        set.is_some_and(|set| set.row_of(entity).is_some())
    });
    let mut components: Vec<_> = in_table.chain(sparse).map(name_of).collect();
    components.sort_unstable();
    f.debug_struct(handle)
        .field("id", &entity)
        .field("components", &components)
        .finish()
}
