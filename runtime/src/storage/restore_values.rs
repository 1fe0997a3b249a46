//! Puts kept values back into their rows.
#![expect(unsafe_code, reason = "swaps values of a type known only at run time")]

use std::{
    any::TypeId,
    ops::Range,
    panic::{self, AssertUnwindSafe},
};

use super::{Column, SparseSets, Storage, Tables};
use crate::{
    base::{entity::Directory, memory::swap_items, tick::Stamp},
    component::history::{Lane, Node, Projection, Serial},
};

/// Each node misses the cache in the directory and then in its row. Going through this many in
/// stages lets those misses overlap.
const NODES_AT_ONCE: usize = 64;

/// The rows of one component type.
struct Holders<'a> {
    directory: &'a Directory,
    tables: &'a mut Tables,
    sparse: &'a mut SparseSets,
    id: TypeId,
    set: Option<u32>,
}

/// A row of a table, or of the sparse set if the type has one.
#[derive(Clone, Copy, Default)]
struct Holder {
    table: u32,
    column: u32,
    row: u32,
}

impl Holders<'_> {
    #[inline(always)]
    fn find(&self, node: Node) -> Option<Holder> {
        let (entity, at) = self.directory.occupant(node.header.owner)?;
        if let Some(set) = self.set {
            let row = self.sparse[set].row_of(entity)? as u32;
            return Some(Holder {
                row,
                ..Holder::default()
            });
        }
        Some(Holder {
            table: at.table,
            column: self.tables[at.table].column_of(self.id)? as u32,
            row: at.row,
        })
    }

    #[inline(always)]
    fn column(&mut self, holder: Holder) -> &mut Column {
        match self.set {
            Some(set) => self.sparse[set].column_mut(),
            None => {
                &mut self.tables.all_mut()[holder.table as usize].columns[holder.column as usize]
            }
        }
    }

    fn restore_all(
        &mut self,
        lane: &Lane,
        field: Option<Projection>,
        slots: Range<usize>,
        now: Stamp,
    ) {
        let mut holders = [Holder::default(); NODES_AT_ONCE];
        for first in slots.clone().step_by(NODES_AT_ONCE) {
            let batch = first..slots.end.min(first + NODES_AT_ONCE);
            // A batch ahead, and for the first its own too.
            let ahead = if first == slots.start {
                first
            } else {
                batch.end
            };
            for slot in ahead..slots.end.min(batch.end + NODES_AT_ONCE) {
                self.directory.prefetch(lane.node(slot).header.owner);
            }
            for (slot, holder) in batch.clone().zip(&mut holders) {
                *holder = (self.find(lane.node(slot)))
                    .expect("a node is of a row that its checkpoint had");
                self.column(*holder)
                    .prefetch_for_restoring(holder.row as usize);
            }
            for (slot, &holder) in batch.zip(&holders) {
                let (column, row) = (self.column(holder), holder.row as usize);
                restore(lane, field, lane.node(slot), column, row, now);
            }
        }
    }
}

impl Storage {
    /// Exchanges each value that was kept since `checkpoint` with its row's.
    pub(super) fn restore_values(&mut self, checkpoint: Serial, now: Stamp) {
        let Self {
            directory,
            tables,
            sparse,
            resources,
            histories,
            ..
        } = self;
        for (kind, type_history) in histories.all() {
            // SAFETY: `&mut self` keeps writers away.
            let lanes =
                || unsafe { type_history.recorders() }.flat_map(|recorder| recorder.lanes());
            // A row's whole value is kept after its fields, perhaps by another thread.
            let in_order = lanes()
                .filter(|(_, field)| field.is_none())
                .chain(lanes().filter(|(_, field)| field.is_some()));
            for (lane, field) in in_order {
                let slots = lane.since(checkpoint);
                if slots.is_empty() {
                    continue;
                }
                if let Some(column) = resources.column_of_kind(kind) {
                    slots.for_each(|slot| restore(lane, field, lane.node(slot), column, 0, now));
                    continue;
                }
                let mut holders = Holders {
                    directory,
                    set: sparse.index_of(kind),
                    tables,
                    sparse,
                    id: kind,
                };
                holders.restore_all(lane, field, slots, now);
            }
        }
    }
}

/// `node` and `field` are of `lane`, which is of the type history of `column`.
#[inline(always)]
fn restore(
    lane: &Lane,
    field: Option<Projection>,
    node: Node,
    column: &mut Column,
    row: usize,
    now: Stamp,
) {
    column.note_restored(row, node.header, now);
    let value = column.value_at(row);
    let Some(field) = field else {
        let size = lane.ty().layout().size();
        // SAFETY: `note_restored` checked the row, the types agree, and both are the rewind's.
        return unsafe { swap_items(node.value, value, size) };
    };
    // SAFETY: as above.
    let swap = AssertUnwindSafe(|| unsafe { field.swap(value, node.value) });
    // Only a hand-written projection can panic, and a rewind must not stop halfway.
    panic::catch_unwind(swap).unwrap_or_else(crate::base::panics::discard);
}
