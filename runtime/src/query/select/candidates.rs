//! Lists the matches that a query with a [`Shortlist`] must visit.
#![expect(unsafe_code, reason = "searches the sparse sets that the query tests")]

use super::{
    sparse::{Gathered, SparseChanges},
    stamps::ColumnStamps,
};
use crate::{
    base::tick::NEVER,
    query::{
        Context,
        plan::Plan,
        shortlist::{Shortlist, Source},
    },
    storage::ABSENT,
};

/// If a type has more tables than this for each match, asking the matches is quicker.
const MOST_TABLES_PER_MATCH: usize = 8;

/// Puts the indexes of the matches that can have rows into `listed`, ascending.
///
/// # Safety
/// As for [`select`](super::select), and `shortlist` is that of `plan`.
pub(super) unsafe fn list_candidates(
    plan: &Plan,
    shortlist: &Shortlist,
    context: Context<'_>,
    gathered: &mut Gathered,
    listed: &mut Vec<u32>,
) {
    let (storage, since, matches) = (context.storage, context.window.since, plan.matches().len());
    listed.clone_from(&shortlist.always);
    let mut add = |table: u32| match plan.match_of_table()[table as usize] {
        ABSENT => {}
        match_index => listed.push(match_index),
    };
    let mut touched = (shortlist.sources.iter()).filter(|it| it.is_touched(storage, since));
    let are_few = since != NEVER
        && touched.all(|source| match *source {
            Source::Tables(id, signal, _) => (storage.tables().with_column(id))
                .filter(|columns| columns.len() <= matches * MOST_TABLES_PER_MATCH)
                .map(|columns| columns.for_each_candidate(signal, since, |table, _| add(table)))
                .is_some(),
            Source::Sparse(id, signal) => {
                let set = storage.sparse().find(id).expect("it was touched");
                let is_idle = context.exclusive.is_some();
                // SAFETY: the query tests the set, so that is tracked. Either the query has `Exclusive`, or
                // those who share the set lack it.
                let stamps = unsafe { ColumnStamps::new(set.column(), signal, since, is_idle) };
                let changes = gathered.changes(storage.directory(), set, signal, stamps);
                let SparseChanges::Few(locations) = changes else {
                    return false;
                };
                (locations.chunk_by(|a, b| a.table == b.table)).for_each(|same| add(same[0].table));
                true
            }
        });
    if !are_few {
        listed.clear();
        listed.extend(0..matches as u32);
    } else if shortlist.sources.len() > 1 || !shortlist.always.is_empty() {
        // The stable sort merges runs that are in order.
        listed.sort();
        listed.dedup();
    }
}
