//! Finds where the entities are whose sparse values are newer.

use std::any::TypeId;

use super::stamps::ColumnStamps;
use crate::{
    base::{
        entity::{Directory, Location},
        memory::prefetch,
    },
    component::change::{Bits, Signal, WORD},
    query::selection::{Buffers, Selection},
    storage::SparseSet,
};

/// Locating and sorting a row costs about as much as testing this many.
const PROBES_PER_SORTED_ROW: usize = 8;

/// The values of a sparse set that a search of its stamps finds.
pub(super) enum SparseChanges {
    /// Where their entities are, in the order of the tables. One may come twice.
    Few(Vec<Location>),
    /// So many that testing each member is quicker than sorting them.
    Many,
    Every,
}

/// Each sparse set is searched once for all tables.
#[derive(Default)]
pub(super) struct Gathered(Vec<((TypeId, Signal), SparseChanges)>);

impl Gathered {
    /// `stamps` are those of `set` for `signal`.
    pub fn changes(
        &mut self,
        directory: &Directory,
        set: &SparseSet,
        signal: Signal,
        stamps: ColumnStamps<'_>,
    ) -> &SparseChanges {
        let key = (set.column().id(), signal);
        match self.0.iter().position(|(known, _)| *known == key) {
            Some(known) => &self.0[known].1,
            None => &self.0.push_mut((key, gather(directory, set, stamps))).1,
        }
    }
}

fn gather(directory: &Directory, set: &SparseSet, stamps: ColumnStamps<'_>) -> SparseChanges {
    let members = set.entities();
    let (most, effort) = (members.len() / PROBES_PER_SORTED_ROW, stamps.effort());
    let mut rows = Vec::with_capacity(effort.min(most));
    let mut add = |word, mask| {
        for row in Bits(mask).map(|bit| word * WORD + bit) {
            prefetch(members.as_ptr().wrapping_add(row));
            // The query is likely to fetch the value, and would find it only after two more misses.
            prefetch(set.column().value_at(row));
            rows.push(row as u32);
        }
    };
    if effort <= most {
        stamps.for_each(add);
    } else {
        // The sorter drops repeats, so that the rows can be counted.
        let mut spare = Selection::default();
        let Buffers { list, sorter, .. } = spare.buffers();
        stamps.collect(sorter);
        sorter.drain_into(members.len(), &mut list.row_masks);
        let count: usize = list.row_masks.iter().map(|it| it.len()).sum();
        if count == members.len() {
            return SparseChanges::Every;
        } else if count > most {
            return SparseChanges::Many;
        }
        (list.row_masks.iter()).for_each(|it| add(it.word as usize, it.mask));
    }
    // Short loops overlap more cache misses than one long one.
    let entities: Vec<_> = rows.iter().map(|&row| members[row as usize]).collect();
    let locator = directory.locator();
    let locate = |entity| locator.locate(entity);
    let mut locations = Vec::with_capacity(entities.len());
    locations.extend(entities.into_iter().filter_map(locate));
    locations.sort_unstable_by_key(|at| at.table);
    SparseChanges::Few(locations)
}
