//! Where values live, and the edits that move them.

mod column;
mod deferred_panic;
mod edits;
mod observers;
mod parts;
mod resources;
mod sparse;
mod table;
mod tables;
mod view;

use std::any::TypeId;

pub(crate) use column::{Column, ColumnType};
pub(crate) use observers::Observers;
pub use parts::{One, Parts};
pub(crate) use resources::Resources;
pub(crate) use sparse::{SparseSet, SparseSets};
pub use table::Table;
pub(crate) use tables::{ABSENT, Tables};
pub use view::View;

use crate::{
    component::Component,
    entity::{Directory, Entity, Location},
    tick::{Rebase, Stamp, Stamped},
};

/// Everything that a world stores.
///
/// Invariants, whenever user code can run: (1) the directory gives each live entity the row that
/// holds its id; (2) a table marks a row as present in a sparse set exactly if the set has a value
/// for its entity.
#[derive(Default)]
pub struct Storage {
    pub(crate) directory: Directory,
    pub(crate) tables: Tables,
    pub(crate) sparse: SparseSets,
    pub(crate) resources: Resources,
    pub(crate) observers: Observers,
    /// Whether edits must tell the observers.
    observed: bool,
}

impl Storage {
    /// The observers, who from now on hear of every removal.
    pub(crate) fn observers_mut(&mut self) -> &mut Observers {
        self.observed = true;
        &mut self.observers
    }

    /// The column of `T` that has a value for `entity`, which is at `location`, and the value's row.
    #[inline]
    pub(crate) fn find<T: Component>(
        &self,
        entity: Entity,
        location: Location,
    ) -> Option<(&Column, usize)> {
        if T::SPARSE {
            let set = self.sparse.find(TypeId::of::<T>())?;
            Some((set.column(), set.row_of(entity)?))
        } else {
            let table = &self.tables[location.table];
            Some((
                &table.columns()[table.column_of(TypeId::of::<T>())?],
                location.row as usize,
            ))
        }
    }
}

impl Stamped for Storage {
    fn stamps_in_use(&self, found: &mut dyn FnMut(&[Stamp])) {
        let in_tables = self.tables.all().iter().flat_map(Table::columns);
        in_tables
            .chain(self.sparse.columns())
            .for_each(|column| column.stamps_in_use(found));
        self.resources.stamps_in_use(found);
    }

    fn renumber(&mut self, rebase: &Rebase) {
        self.tables.renumber(rebase);
        self.sparse.renumber(rebase);
        self.resources.renumber(rebase);
    }
}
