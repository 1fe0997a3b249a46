//! Puts kept values back into their rows.
#![expect(unsafe_code, reason = "swaps values of a type known only at run time")]

use std::{
    any::TypeId,
    panic::{self, AssertUnwindSafe},
    ptr,
};

use super::{Column, SparseSets, Storage, Tables};
use crate::{
    entity::Directory,
    history::{Lane, Node, Projection, Serial},
    tick::Stamp,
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
    /// The table of the last node, and its column there.
    last: Option<(u32, usize)>,
}

impl Holders<'_> {
    #[inline]
    fn row_of(&mut self, node: Node) -> (&mut Column, usize) {
        let found = self
            .directory
            .occupant(node.header.owner)
            .and_then(|(entity, at)| match self.set {
                Some(set) => self.sparse[set]
                    .row_of(entity)
                    .map(|row| (self.sparse[set].column_mut(), row)),
                None => {
                    let table = &mut self.tables.all_mut()[at.table as usize];
                    if self.last.is_none_or(|(last, _)| last != at.table) {
                        self.last = table.column_of(self.id).map(|column| (at.table, column));
                    }
                    self.last
                        .map(|(_, column)| (&mut table.columns[column], at.row as usize))
                }
            });
        found.expect("a node is of a row that its checkpoint had")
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
            ledgers,
            ..
        } = self;
        for (kind, ledger) in ledgers.all() {
            // SAFETY: `&mut self` keeps writers away.
            let lanes = || unsafe { ledger.recorders() }.flat_map(|recorder| recorder.lanes());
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
                    set: sparse.place_of(kind),
                    tables,
                    sparse,
                    id: kind,
                    last: None,
                };
                for first in slots.clone().step_by(NODES_AT_ONCE) {
                    let nodes = || {
                        (first..slots.end.min(first + NODES_AT_ONCE)).map(|slot| lane.node(slot))
                    };
                    nodes().for_each(|node| directory.prefetch(node.header.owner));
                    for node in nodes() {
                        let (column, row) = holders.row_of(node);
                        column.prefetch_for_restoring(row);
                    }
                    for node in nodes() {
                        let (column, row) = holders.row_of(node);
                        restore(lane, field, node, column, row, now);
                    }
                }
            }
        }
    }
}

/// `node` and `field` are of `lane`, which is of the ledger of `column`.
#[inline]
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
        // SAFETY: `note_restored` checked the row, the types agree, and both are the rewind's.
        return unsafe { ptr::swap_nonoverlapping(value, node.value, lane.ty().layout().size()) };
    };
    // SAFETY: as above.
    let swap = AssertUnwindSafe(|| unsafe { field.swap(value, node.value) });
    // Only a hand-written projection can panic, and a rewind must not stop halfway.
    std::mem::forget(panic::catch_unwind(swap));
}
