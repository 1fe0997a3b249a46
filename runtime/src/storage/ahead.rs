//! The intervals that seeks have undone, each in the form that redoes it.

use std::any::TypeId;

use super::{
    ColumnType, EditLog, UndoLog,
    running_total::{BytesBefore, total_bytes},
};
use crate::{
    base::{
        entity::IdUndo,
        tick::{Rebase, Stamp, Stamped, Tick},
    },
    component::{
        history::{Serial, UndoneWrites},
        reclaim::Batch,
    },
};

/// Leads to `checkpoint` from the one before it.
pub(super) struct UndoneInterval {
    pub checkpoint: Serial,
    pub tick: Tick,
    /// The types of the tables that it made, in order.
    pub tables: Vec<Vec<ColumnType>>,
    pub ids: IdUndo,
    /// Reversing this makes its edits again. It has the values that it added.
    pub edits: EditLog,
    /// The `by_loss` of each kind that had one, which a reversal does not keep.
    pub loss_orders: Vec<(TypeId, Vec<usize>)>,
    /// The values that its writes left.
    pub writes: Vec<UndoneWrites>,
    pub bytes_before: BytesBefore,
}

impl UndoneInterval {
    fn bytes(&self) -> usize {
        let tables = self.tables.iter().map(|types| size_of_val(&types[..]));
        let orders = self.loss_orders.iter().map(|(_, it)| size_of_val(&it[..]));
        let writes = (self.writes.iter()).map(|it| size_of_val(it) + it.nodes.bytes());
        self.ids.bytes() + self.edits.bytes() + tables.chain(orders).chain(writes).sum::<usize>()
    }
}

/// All that lies ahead of a world.
#[derive(Default)]
pub(crate) struct Ahead {
    /// The nearest is last.
    pub(super) intervals: Vec<UndoneInterval>,
}

impl Ahead {
    pub(super) fn into_batches(self) -> impl Iterator<Item = Batch> {
        self.intervals.into_iter().flat_map(|interval| {
            let written = interval.writes.into_iter().map(|it| it.nodes.into_values());
            interval.edits.into_batches().chain(written)
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.intervals.capacity() * size_of::<UndoneInterval>()
            + total_bytes(
                self.intervals.iter(),
                |it| &it.bytes_before,
                UndoneInterval::bytes,
            )
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.intervals.shrink_to_fit();
        for interval in &mut self.intervals {
            interval.edits.shrink_to_fit();
            interval.bytes_before = BytesBefore::default();
        }
    }
}

impl Stamped for Ahead {
    fn stamps_in_use(&mut self, found: &mut dyn FnMut(&[Stamp])) {
        for UndoneInterval { edits, writes, .. } in &mut self.intervals {
            (edits.removed.iter_mut()).for_each(|it| it.column.stamps_in_use(found));
            writes.iter().for_each(|it| it.nodes.stamps_in_use(found));
        }
    }

    fn renumber(&mut self, rebase: &Rebase) {
        for UndoneInterval { edits, writes, .. } in &mut self.intervals {
            (edits.removed.iter_mut()).for_each(|it| it.column.renumber(rebase));
            writes.iter_mut().for_each(|it| it.nodes.renumber(rebase));
        }
    }
}

impl UndoLog {
    /// How many checkpoints lie ahead.
    #[inline]
    pub fn count_ahead(&self) -> usize {
        self.ahead.as_ref().map_or(0, |it| it.intervals.len())
    }

    pub fn is_ahead(&self, checkpoint: Serial) -> bool {
        self.ahead.as_ref().is_some_and(|ahead| {
            let found = (ahead.intervals).binary_search_by(|it| checkpoint.cmp(&it.checkpoint));
            found.is_ok()
        })
    }
}
