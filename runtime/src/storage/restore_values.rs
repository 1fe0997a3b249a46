//! Puts kept values back into their rows.
#![expect(unsafe_code, reason = "swaps values of a type known only at run time")]

use std::{
    any::TypeId,
    mem,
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
    component::history::{Header, Lane, Link, Projection, Recorder, Serial},
};

/// What becomes of the headers of a row and a node, as their values are exchanged.
pub(super) trait Direction {
    const IS_FORWARD: bool = false;

    /// `link` is the node's own.
    fn exchange(row: &mut Header, node: &mut Header, link: Link);
}

/// Backwards, where the node then ends.
pub(super) struct Rewind;

/// Backwards, where the node is kept for a `Redo`.
pub(super) struct Undo;

/// Forwards. Each node is linked into its row's chain anew, as by a write.
pub(super) struct Redo;

impl Direction for Rewind {
    #[inline(always)]
    fn exchange(row: &mut Header, node: &mut Header, _: Link) {
        // A row can have nodes for several fields, and must end up with the oldest header.
        if node.stamp < row.stamp {
            *row = *node;
        }
    }
}

impl Direction for Undo {
    /// Each node gets a stamp from after the checkpoint, and one of a row's nodes its latest.
    #[inline(always)]
    fn exchange(row: &mut Header, node: &mut Header, _: Link) {
        if node.stamp < row.stamp {
            let later = mem::replace(row, *node);
            node.stamp = later.stamp;
        }
    }
}

impl Direction for Redo {
    const IS_FORWARD: bool = true;

    #[inline(always)]
    fn exchange(row: &mut Header, node: &mut Header, link: Link) {
        let stamp = row.stamp.max(node.stamp);
        *node = *row;
        (row.link, row.stamp) = (link, stamp);
    }
}

/// A node, to be edited.
struct RawNode {
    link: Link,
    header: *mut Header,
    value: *mut u8,
}

impl RawNode {
    /// Number `at` of a run that starts with these, and whose values have `size`.
    #[inline(always)]
    fn in_run(link: Link, header: *mut Header, value: *mut u8, size: usize, at: usize) -> Self {
        Self {
            link: link.plus(at),
            header: header.wrapping_add(at),
            value: value.wrapping_add(at * size),
        }
    }
}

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
    unsafe fn restore_all<D: Direction>(
        &mut self,
        lane: &Lane,
        field: Option<Projection>,
        slots: Range<usize>,
        now: Stamp,
    ) {
        let (directory, size) = (self.directory, lane.ty().layout().size());
        // The rows that are being loaded.
        let mut found = [None; ENTRIES_AHEAD];
        for (first, headers, values) in lane.raw_runs(slots) {
            let (count, headers) = (headers.len(), headers.cast::<Header>());
            // SAFETY: `look_ahead` stays below `count`, and those nodes are live.
            let owner = |at: usize| unsafe { (*headers.add(at)).owner };
            for at in 0..count {
                let load_entry = |at: usize| {
                    directory.prefetch(owner(at));
                    // A lane's part of one period is too short for the processor to see the stream.
                    prefetch(headers.wrapping_add(at + ENTRIES_AHEAD));
                    prefetch(values.wrapping_add(at * size));
                };
                let load_row = |at: usize| {
                    let holder = self.find(owner(at));
                    holder.inspect(|&(column, row)| column.prefetch_for_restoring(row));
                    found[at % ENTRIES_AHEAD] = holder;
                };
                look_ahead(at, count, load_entry, load_row);
                let (column, row) =
                    found[at % ENTRIES_AHEAD].expect("a node is of a row that its checkpoint had");
                let node = RawNode::in_run(first, headers, values, size, at);
                // SAFETY: the same contract.
                unsafe { restore::<D>(field, node, column, row, now) };
            }
        }
    }
}

impl Storage {
    /// Exchanges each value that was kept since `checkpoint` with its row's.
    pub(super) fn restore_values<D: Direction>(&mut self, checkpoint: Serial, now: Stamp) {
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
            // A row's whole value is kept after its fields, perhaps by another thread. So it is the
            // first to be undone, and the last to be redone.
            let lanes = recorders.flat_map(Recorder::lanes);
            let in_order = (lanes
                .clone()
                .filter(|(_, field)| field.is_some() == D::IS_FORWARD))
            .chain(lanes.filter(|(_, field)| field.is_some() != D::IS_FORWARD));
            for (lane, field) in in_order {
                let (slots, size) = (lane.since(checkpoint), lane.ty().layout().size());
                // SAFETY: the lane and the columns are of `kind`, and `&mut self`.
                unsafe {
                    match (resource, field) {
                        (Some(column), _) => {
                            for (link, headers, values) in lane.raw_runs(slots) {
                                for at in 0..headers.len() {
                                    let node =
                                        RawNode::in_run(link, headers.cast(), values, size, at);
                                    restore::<D>(field, node, column, 0, now);
                                }
                            }
                        }
                        // The usual case gets a loop of its own.
                        (None, None) => holders.restore_all::<D>(lane, None, slots, now),
                        (None, Some(_)) => holders.restore_all::<D>(lane, field, slots, now),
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
unsafe fn restore<D: Direction>(
    field: Option<Projection>,
    node: RawNode,
    column: &Column,
    row: usize,
    now: Stamp,
) {
    // SAFETY: the caller has the storage to itself, and `note_restored` checks that the row has a header.
    unsafe {
        D::exchange(
            &mut *column.note_restored(row, now),
            &mut *node.header,
            node.link,
        )
    };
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
