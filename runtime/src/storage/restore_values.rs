//! Puts kept values back into their rows.
#![expect(unsafe_code, reason = "swaps values of a type known only at run time")]

use std::{
    any::TypeId,
    ops::Range,
    panic::{self, AssertUnwindSafe},
};

use super::{Column, SparseSet, Storage, Tables};
use crate::{
    base::{
        entity::Directory,
        memory::{ENTRIES_AHEAD, look_ahead, prefetch, swap_items},
        tick::Stamp,
    },
    component::history::{Lane, Node, Projection, Recorder, Serial},
};

/// The rows of one component type.
struct Holders<'a> {
    directory: &'a Directory,
    tables: &'a Tables,
    set: Option<&'a SparseSet>,
    id: TypeId,
    /// The table of the last row that was found, and its column of the type.
    last: Option<(u32, &'a Column)>,
}

impl<'a> Holders<'a> {
    /// The column and row of the entity with index `owner`.
    #[inline(always)]
    fn find(&mut self, owner: u32) -> Option<(&'a Column, usize)> {
        let (entity, at) = self.directory.occupant(owner)?;
        let column = match (self.last, self.set) {
            (Some((table, column)), _) if table == at.table => column,
            (_, Some(set)) => return Some((set.column(), set.row_of(entity)?)),
            (_, None) => {
                let column = self.tables[at.table].column(self.id)?;
                self.last = Some((at.table, column));
                column
            }
        };
        Some((column, at.row as usize))
    }

    /// # Safety
    /// As for [`restore`], for each of `slots`.
    #[inline(always)]
    unsafe fn restore_all(
        &mut self,
        lane: &Lane,
        field: Option<Projection>,
        slots: Range<usize>,
        now: Stamp,
    ) {
        let (directory, size) = (self.directory, lane.ty().layout().size());
        // The rows that are being loaded.
        let mut found = [None; ENTRIES_AHEAD];
        for (headers, values) in lane.runs(slots) {
            for (at, &header) in headers.iter().enumerate() {
                let load_entry = |at: usize| {
                    directory.prefetch(headers[at].owner);
                    // A lane's part of one period is too short for the processor to see the stream.
                    prefetch(headers.as_ptr().wrapping_add(at + ENTRIES_AHEAD));
                    prefetch(values.wrapping_add(at * size));
                };
                let load_row = |at: usize| {
                    let holder = self.find(headers[at].owner);
                    holder.inspect(|&(column, row)| column.prefetch_for_restoring(row));
                    found[at % ENTRIES_AHEAD] = holder;
                };
                look_ahead(at, headers.len(), load_entry, load_row);
                let (column, row) =
                    found[at % ENTRIES_AHEAD].expect("a node is of a row that its checkpoint had");
                let value = values.wrapping_add(at * size);
                // SAFETY: the same contract.
                unsafe { restore(field, Node { header, value }, column, row, now) };
            }
        }
    }
}

impl Storage {
    /// Exchanges each value that was kept since `checkpoint` with its row's.
    pub(super) fn restore_values(&mut self, checkpoint: Serial, now: Stamp) {
        for (kind, type_history) in self.histories.written_since(checkpoint) {
            // SAFETY: `&mut self` keeps writers away.
            let recorders = unsafe { type_history.recorders() };
            let id = recorders.clone().next().map_or(kind, Recorder::value_type);
            let resource = self.resources.column_of_kind(id, kind);
            let mut holders = Holders {
                directory: &self.directory,
                tables: &self.tables,
                set: self.sparse.find(kind),
                id: kind,
                last: None,
            };
            // A row's whole value is kept after its fields, perhaps by another thread.
            let lanes = recorders.flat_map(Recorder::lanes);
            let in_order = (lanes.clone().filter(|(_, field)| field.is_none()))
                .chain(lanes.filter(|(_, field)| field.is_some()));
            for (lane, field) in in_order {
                let slots = lane.since(checkpoint);
                // SAFETY: the lane and the columns are of `kind`, and `&mut self`.
                unsafe {
                    match (resource, field) {
                        (Some(column), _) => {
                            slots.for_each(|slot| restore(field, lane.node(slot), column, 0, now));
                        }
                        // The usual case gets a loop of its own.
                        (None, None) => holders.restore_all(lane, None, slots, now),
                        (None, Some(_)) => holders.restore_all(lane, field, slots, now),
                    }
                }
            }
        }
    }
}

/// # Safety
/// `node` and `field` are of one lane of the type history of `column`, and nobody else is using
/// the storage.
#[inline(always)]
unsafe fn restore(field: Option<Projection>, node: Node, column: &Column, row: usize, now: Stamp) {
    // SAFETY: the caller has the storage to itself.
    unsafe { column.note_restored(row, node.header, now) };
    let value = column.value_at(row);
    let Some(field) = field else {
        let size = column.value_size();
        // SAFETY: `note_restored` checked the row, the types agree, and both are the rewind's.
        return unsafe { swap_items(node.value, value, size) };
    };
    // SAFETY: as above.
    let swap = AssertUnwindSafe(|| unsafe { field.swap(value, node.value) });
    // Only a hand-written projection can panic, and a rewind must not stop halfway.
    panic::catch_unwind(swap).unwrap_or_else(crate::base::panics::discard);
}
