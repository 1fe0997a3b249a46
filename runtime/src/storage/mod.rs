//! Where values live, and the edits that move them.

mod ahead;
pub(crate) mod backlog;
mod batches;
pub(crate) mod bundle;
#[cfg(test)]
pub(crate) mod checked;
mod cloning;
mod column;
mod column_type;
mod condense;
mod edits;
mod events;
mod list_log;
#[cfg(feature = "serde")]
mod load;
mod loans;
mod members;
mod mixed_take;
mod parked;
mod parts;
mod presence;
mod removal;
mod replacing;
mod required;
mod resources;
mod restore;
mod restore_values;
mod reverse;
mod running_total;
mod seek;
mod slice_mut;
mod slow_path;
mod sparse;
mod spawning;
mod table;
mod tables;
mod traffic;
mod type_columns;
mod undo;
mod undo_reading;
mod view;
mod writer;

use std::any::TypeId;

pub(crate) use batches::{LoadAhead, StorageOwner, edit_each};
pub(crate) use cloning::Copied;
pub(crate) use column::Column;
pub(crate) use column::census::IdleColumn;
pub use column_type::ColumnType;
pub(crate) use events::{Drain, EXISTENCE, Events, LogKey, Subscription, Topic};
pub(crate) use list_log::ListEdit;
#[cfg(feature = "serde")]
pub(crate) use load::{BadOwner, BadValues, Loader};
pub(crate) use loans::Loan;
pub(crate) use members::{Members, list_bundle, list_parts};
pub(crate) use parked::ParkedEntities;
pub use parts::{One, Parts, Receiver, Visitor};
pub(crate) use parts::{assert_distinct, assert_distinct_types};
pub(crate) use replacing::InsertMode;
pub(crate) use required::RequiredValues;
pub(crate) use resources::Resources;
pub use slice_mut::SliceMut;
pub(crate) use slow_path::{EditKind, Path};
pub(crate) use sparse::{SparseSet, SparseSets};
pub use table::{ColumnAddress, Table};
pub(crate) use tables::{ABSENT, Tables};
pub(crate) use type_columns::{FEW_TABLES, TypeColumns};
pub(crate) use undo::{EditLog, Interval, Step, UndoLog};
pub(crate) use undo_reading::{RemovedAt, UndoCursor};
pub use view::{Part, View};

use crate::{
    base::{
        entity::{Directory, Entity, Location},
        tick::{Rebase, Stamp, Stamped},
    },
    component::{history::TypeHistories, reclaim::Outbox},
};

/// Everything that a world stores.
///
/// Invariants, whenever user code can run: (1) the directory gives each live entity the row that
/// holds its id; (2) a table marks a row as present in a sparse set exactly if the set has a value
/// for its entity.
#[derive(Default)]
pub struct Storage {
    directory: Directory,
    tables: Tables,
    sparse: SparseSets,
    resources: Resources,
    events: Events,
    histories: TypeHistories,
    undo: UndoLog,
    outbox: Outbox,
    slow_path: slow_path::SlowPathFlags,
    traffic: traffic::Traffic,
}

/// Defines a method that lends each field.
macro_rules! lend {
    ($($field:ident: $type:ty),*) => {$(
        #[inline(always)]
        pub(crate) fn $field(&self) -> &$type {
            &self.$field
        }
    )*};
}

impl Storage {
    lend!(directory: Directory, tables: Tables, sparse: SparseSets, resources: Resources);
    lend!(events: Events, histories: TypeHistories, undo: UndoLog, outbox: Outbox);

    #[inline]
    pub(crate) fn outbox_mut(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    /// Sets aside the ids that commands have been promised. It must come before any other edit.
    #[inline]
    pub(crate) fn settle_ids(&mut self) {
        self.directory.settle();
    }

    /// Promises an id outside any system. The next edit then goes through the world, which settles it.
    pub(crate) fn promise_id(&self) -> Entity {
        self.slow_path.raise_alert();
        self.directory.reserve_id()
    }

    /// Gives up an id, if it is reserved.
    pub(crate) fn cancel_reserved(&mut self, entity: Entity) {
        self.settle_ids();
        self.directory.cancel_reserved(entity);
    }

    /// Forbids checkpoints and rewinds until `release_history`.
    pub(crate) fn hold_history(&mut self) {
        self.undo.holds += 1;
    }

    pub(crate) fn release_history(&mut self) {
        self.undo.holds -= 1;
    }

    /// Frees the events that every reader has passed, and the values that no checkpoint has.
    #[inline]
    pub(crate) fn end_frame(&mut self) {
        self.events.trim();
        self.review_edits_at_frame_end();
    }

    /// Gives up the room for rows and ids that are not in use.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.condense_edits();
        self.directory.shrink_to_fit();
        (self.tables.all_mut().iter_mut()).for_each(Table::shrink_to_fit);
        self.sparse.shrink_to_fit();
        self.events.shrink_to_fit();
        self.undo.shrink_to_fit();
        self.outbox.shrink_to_fit();
        (self.histories).shrink_to_fit(|index| self.directory.occupant(index).is_some());
    }

    /// Lookups and edits that are given a location trust it for memory safety, since a check would
    /// slow every one of them. It must be fresh from the directory, or be that of an entity's handle.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn debug_assert_at(&self, entity: Entity, location: Location) {
        debug_assert_eq!(self.directory.locate(entity), Some(location));
    }

    /// The column of type `id` that has a value for `entity`, which is at `location`, and the
    /// value's row. `sparse` is the type's.
    #[inline(always)]
    pub(crate) fn find(
        &self,
        id: TypeId,
        sparse: bool,
        entity: Entity,
        location: Location,
    ) -> Option<(&Column, usize)> {
        self.find_with_owners(id, sparse, entity, location)
            .map(|(column, _, row)| (column, row))
    }

    /// Like `find`, with the entity of each row of the column.
    #[inline(always)]
    pub(crate) fn find_with_owners(
        &self,
        id: TypeId,
        sparse: bool,
        entity: Entity,
        location: Location,
    ) -> Option<(&Column, &[Entity], usize)> {
        if sparse {
            let set = self.sparse.find(id)?;
            Some((set.column(), set.entities(), set.row_of(entity)?))
        } else {
            let table = &self.tables[location.table];
            Some((table.column(id)?, table.entities(), location.row as usize))
        }
    }
}

impl Stamped for Storage {
    fn stamps_in_use(&mut self, found: &mut dyn FnMut(&[Stamp])) {
        self.tables
            .columns_mut()
            .chain(self.sparse.columns_mut())
            .for_each(|column| column.stamps_in_use(found));
        self.resources.stamps_in_use(found);
        self.histories.stamps_in_use(found);
        self.undo.stamps_in_use(found);
    }

    fn renumber(&mut self, rebase: &Rebase) {
        self.tables
            .columns_mut()
            .chain(self.sparse.columns_mut())
            .for_each(|column| column.renumber(rebase));
        self.tables.renumber_bounds(rebase);
        self.resources.renumber(rebase);
        self.histories.renumber(rebase);
        self.undo.renumber(rebase);
    }
}

impl Drop for Storage {
    /// Hands over all `reclaim` values. The outbox then waits for them.
    fn drop(&mut self) {
        if self.slow_path.has(slow_path::RECLAIMING) {
            let columns = self.tables.columns_mut().chain(self.sparse.columns_mut());
            for column in columns.filter(|column| column.ty().value().is_reclaimed()) {
                self.outbox
                    .staged(column.ty().value())
                    .append(&mut column.take_values());
            }
            // Last, so that the removed values and the present ones go in one batch.
            self.forget_all();
        }
    }
}
