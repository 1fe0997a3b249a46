//! Decides what of a world is saved, and in what order, before a byte is written.

use std::{any::TypeId, borrow::Cow, collections::HashMap};

use super::{
    SaveError,
    catalog::{Catalog, Treatment},
    format::{Layout, TableLayout},
};
use crate::{
    base::entity::{Directory, Entity},
    storage::Table,
    system::observers::Observer,
    turns::{SavedTurns, WaitPart, Watching},
    world::World,
};

pub(super) struct SavePlan<'w> {
    pub layout: Layout<'w>,
    /// The world's tables, in the order that the layout has their rows.
    pub tables: Vec<u32>,
    /// For each type of the schema, whether it is in the file.
    pub used: Vec<bool>,
    pub turns: SavedTurns,
    /// For each type of the schema, the waits of that kind.
    pub waits: Vec<Vec<WaitPart<Watching<'w>>>>,
}

impl<'w> SavePlan<'w> {
    pub fn new(world: &'w World, catalog: &Catalog) -> Result<Self, SaveError> {
        let observers = bare_observers(world, catalog);
        let (storage, (turns, parts)) = (&world.storage, world.save_turns(&observers)?);
        let lent = storage.resources().lent.iter();
        if (lent.map(|lent| storage.resources().columns[lent.index as usize].ty()))
            .any(|ty| catalog.treatment(ty) != Treatment::Skipped)
            || world.has_queued_commands()
            || world.links.are_unfinished()
            // In the hooks and observers of an edit, a link can lack a side while nothing is queued.
            || catalog.check_relationships(world).is_err()
        {
            return Err(SaveError::Busy);
        }

        let mut used = vec![false; catalog.entries.len()];
        let mut types = Vec::new();
        let tables = storage.tables().all();
        // An empty table still affects the order of iteration, so its types need names.
        let others = (storage.resources().columns.iter())
            .chain(storage.sparse().columns())
            .filter(|column| column.len() != 0);
        for column in tables.iter().flat_map(Table::columns).chain(others) {
            match catalog.treatment(column.ty()) {
                Treatment::Saved(index) => used[index] |= column.len() != 0,
                Treatment::Skipped => {}
                Treatment::Unregistered => types.push(column.ty().key().name),
            }
        }
        if !types.is_empty() {
            types.sort_unstable();
            types.dedup();
            return Err(SaveError::Unregistered { types });
        }

        let mut waits = vec![Vec::new(); catalog.entries.len()];
        for part @ (_, _, watching) in parts {
            let index =
                (catalog.index_of(watching.kind())).ok_or_else(|| watching.unregistered())?;
            used[index] = true;
            waits[index].push(part);
        }

        let (mut layouts, sources) = lay_out(tables, catalog);
        let (free, retired) = unused_ids(storage.directory(), tables.iter().map(Table::len).sum());
        let mut free = Cow::Borrowed(free);
        if !observers.is_empty() {
            for layout in layouts.iter_mut().filter(|it| it.components.is_empty()) {
                (layout.entities.to_mut()).retain(|it| observers.binary_search(it).is_err());
            }
            // Adding the observers again takes these indexes, and leaves the others to the game.
            (free.to_mut()).extend(observers.iter().rev().filter_map(|it| it.successor()));
        }
        Ok(Self {
            layout: Layout {
                schema: catalog.version,
                tables: layouts,
                free,
                retired,
            },
            tables: sources,
            used,
            turns,
            waits,
        })
    }
}

/// The free ids and the retired indexes, as they will be once the promised ids are set aside.
fn unused_ids(directory: &Directory, live: usize) -> (&[Entity], Vec<u32>) {
    let (free, promised) = (directory.free_ids(), directory.promised_count());
    let (free, reused) = free.split_at(free.len().saturating_sub(promised));
    let fresh = (directory.indexes()..).take(promised - reused.len());
    let mut retired = directory.retired(live);
    retired.extend((reused.iter().map(|id| id.index()).chain(fresh)).map(|index| index as u32));
    retired.sort_unstable();
    (free, retired)
}

/// The entities that are only observers, ascending. They are saved as if they had been despawned.
fn bare_observers(world: &World, catalog: &Catalog) -> Vec<Entity> {
    let storage = &world.storage;
    // An observer, the mark of being observed, or a transient type that the schema does not list.
    let is_incidental = |id| {
        let ty = storage.sparse().find(id).map(|set| set.column().ty());
        ty.is_some_and(|ty| {
            ty.is_internal() || ty.key().transient && catalog.index_of(id).is_none()
        })
    };
    let is_bare = |entity: &Entity| {
        let (mut members, location) = (Vec::new(), storage.directory().locate(*entity));
        storage.list_members(location.expect("it has a value"), true, &mut members);
        entity.successor().is_some() && members.iter().all(|ty| is_incidental(ty.id))
    };
    let set = storage.sparse().find(TypeId::of::<Observer>());
    let all = set.into_iter().flat_map(|set| set.entities()).copied();
    let mut bare = Vec::from_iter(all.filter(is_bare));
    bare.sort_unstable();
    bare
}

/// Empty tables count too, since they decide where later entities come in the order of iteration.
/// Tables that differ only in skipped types become one.
fn lay_out<'w>(tables: &'w [Table], catalog: &Catalog) -> (Vec<TableLayout<'w>>, Vec<u32>) {
    let mut layouts: Vec<TableLayout<'w>> = Vec::new();
    let mut sources = Vec::new();
    let mut by_types = HashMap::new();
    for (table, id) in tables.iter().zip(0..) {
        let saved = || (table.columns().iter()).filter_map(|it| catalog.index_of(it.ty().kind()));
        let mut key: Vec<usize> = saved().collect();
        key.sort_unstable();
        let target = *by_types.entry(key).or_insert(layouts.len());
        match layouts.get_mut(target) {
            Some(layout) => layout.entities.to_mut().extend(table.entities()),
            None => layouts.push(TableLayout {
                components: saved()
                    .map(|index| catalog.entries[index].name.clone())
                    .collect(),
                entities: table.entities().into(),
            }),
        }
        sources.push((target, id));
    }
    sources.sort_unstable();
    (layouts, sources.into_iter().map(|(_, id)| id).collect())
}
