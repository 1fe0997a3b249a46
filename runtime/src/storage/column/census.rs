//! All that the inspector asks of the storage.
#![cfg_attr(not(feature = "inspect"), allow(dead_code))]

use std::{any::TypeId, sync::Arc};

use super::Column;
use crate::{
    base::tick::Stamp,
    component::{
        change::{Journal, RowSorter, Signal, Summary},
        history::Recorder,
    },
    storage::{ColumnType, Storage, slow_path},
};

/// A column whose stamps and summaries are safe to read.
///
/// Invariant: nobody writes any column of its storage while it lives.
#[derive(Clone, Copy)]
pub(crate) struct IdleColumn<'s>(&'s Column);

impl ColumnType {
    /// Whether the type has `#[index]`.
    pub(crate) fn is_keyed(&self) -> bool {
        self.details.is_keyed
    }
}

impl Storage {
    /// Counts moves between tables for as long as the result lives.
    pub(crate) fn begin_inspection(&mut self) -> Arc<()> {
        let token = self.traffic.inspectors.upgrade().unwrap_or_default();
        self.traffic.inspectors = Arc::downgrade(&token);
        self.slow_path.set(slow_path::COUNTING_MOVES, true);
        token
    }

    /// How many values of type `id` have moved during inspections. It never falls.
    pub(crate) fn moves_of(&self, id: TypeId) -> u64 {
        self.traffic.moves.get(&id).copied().unwrap_or(0)
    }

    /// The values of one kind that are out of their columns and lanes: those that a rewind or a redo
    /// would bring back.
    pub(crate) fn absent_value_bytes(&self, kind: TypeId) -> usize {
        let ahead = self.undo.ahead.iter().flat_map(|it| &it.intervals);
        let logs = (self.undo.intervals.iter().map(|it| &it.edits))
            .chain(ahead.clone().map(|it| &it.edits));
        let removed = logs.filter_map(|log| Some(log.removed_of(kind)?.column.bytes()));
        let written = (ahead.flat_map(|it| &it.writes))
            .filter(|it| self.histories.kind_of(it) == kind)
            .map(|it| it.nodes.bytes());
        removed.chain(written).sum()
    }

    /// Every column of components, each with the other columns of its table.
    ///
    /// # Safety
    /// Nobody writes any column while the result is in use.
    pub(crate) unsafe fn idle_columns(&self) -> impl Iterator<Item = (IdleColumn<'_>, &[Column])> {
        let in_tables = self.tables.all().iter().flat_map(|table| {
            let columns = table.columns();
            columns
                .iter()
                .map(move |column| (IdleColumn(column), columns))
        });
        let sparse = self.sparse.columns();
        in_tables.chain(sparse.map(|column| (IdleColumn(column), &[][..])))
    }
}

impl<'s> IdleColumn<'s> {
    pub fn column(self) -> &'s Column {
        self.0
    }

    /// The rows stamped after `since`, in order, as the index of a word and a mask of its rows.
    pub fn newer_rows(
        self,
        signal: Signal,
        since: Stamp,
        sorter: &mut RowSorter,
    ) -> impl Iterator<Item = (usize, u64)> {
        // SAFETY: nobody is writing the column.
        unsafe {
            (self.0.summary(signal).reader()).collect_newer(self.0.stamps(signal), since, sorter)
        }
        let mut sorted = Vec::new();
        sorter.drain_into(self.0.len(), &mut sorted);
        sorted.into_iter().map(|it| (it.word as usize, it.mask))
    }

    /// Whether the column has enough rows to keep a journal, were it indexed.
    pub fn can_journal(self) -> bool {
        Journal::limit(self.0.len()) != 0
    }

    fn journal(self) -> Option<&'s Journal> {
        // SAFETY: nobody is writing the column.
        unsafe { self.0.summary(Signal::Changed).journal() }
    }

    /// How many rows the journal has that were fetched after `since`.
    pub fn journalled_after(self, since: Stamp) -> usize {
        (self.journal()).map_or(0, |journal| journal.fetches_after(since))
    }

    /// How many of those begin a run of rows that were written after `since`.
    pub fn runs_journalled_after(self, since: Stamp) -> usize {
        // SAFETY: nobody is writing the column.
        let stamps = unsafe { self.0.stamps(Signal::Changed) };
        let is_written = |row: usize| stamps.get(row).is_some_and(|&stamp| stamp > since);
        let begins_run = |&row: &usize| is_written(row) && (row == 0 || !is_written(row - 1));
        (self.journal()).map_or(0, |journal| {
            journal.rows_fetched_after(since).filter(begins_run).count()
        })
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
