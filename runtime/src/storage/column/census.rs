//! What the inspector asks of a column.

use super::Column;
use crate::{
    base::tick::Stamp,
    component::{
        change::{RowSorter, Signal, Summary},
        history::Recorder,
    },
    storage::Storage,
};

/// Invariant: nobody writes any column of its storage while it lives.
#[derive(Clone, Copy)]
pub(crate) struct Resting<'s>(&'s Column);

impl Storage {
    /// Every column of components, each with the other columns of its table.
    ///
    /// # Safety
    /// Nobody writes any column while the result is in use.
    pub(crate) unsafe fn resting_columns(&self) -> impl Iterator<Item = (Resting<'_>, &[Column])> {
        let in_tables = self.tables.all().iter().flat_map(|table| {
            let columns = table.columns();
            columns.iter().map(move |column| (Resting(column), columns))
        });
        let sparse = self.sparse.columns();
        in_tables.chain(sparse.map(|column| (Resting(column), &[][..])))
    }
}

impl<'s> Resting<'s> {
    pub fn column(self) -> &'s Column {
        self.0
    }

    /// Adds the rows stamped after `since` to `found`.
    pub fn collect_newer(self, signal: Signal, since: Stamp, found: &mut RowSorter) {
        // SAFETY: nobody is writing the column.
        unsafe { (self.0.summary(signal)).collect_newer(self.0.stamps(signal), since, found) }
    }

    /// How many rows the journal has that were fetched after `since`.
    pub fn journalled_after(self, since: Stamp) -> usize {
        // SAFETY: nobody is writing the column.
        let journal = unsafe { self.0.summary(Signal::Changed).journal() };
        journal.map_or(0, |journal| journal.fetches_after(since))
    }

    pub fn value_bytes(self) -> usize {
        self.0.values.bytes()
    }

    pub fn tracking_bytes(self) -> usize {
        let stamps: usize = self.0.stamps.iter().map(|stamps| stamps.bytes()).sum();
        // SAFETY: nobody is writing the column.
        let of_summary = |summary: &Summary| unsafe { summary.bytes() };
        stamps + self.0.summaries.iter().map(of_summary).sum::<usize>()
    }

    pub fn header_bytes(self) -> usize {
        self.0.headers.bytes()
    }

    /// The old values of the column's type, which all its columns share.
    pub fn type_history_bytes(self) -> usize {
        // SAFETY: nobody is writing any column, or editing the history.
        let recorders =
            (self.0.type_history().into_iter()).flat_map(|all| unsafe { all.recorders() });
        let lanes = recorders.flat_map(Recorder::lanes);
        lanes.map(|(lane, _)| lane.bytes()).sum()
    }
}
