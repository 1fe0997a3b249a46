//! The tables that have a column of one type, and which of those were written.

use super::{Column, Table};
use crate::{
    base::{
        memory::PushSparingly,
        tick::{NEVER, Rebase, Stamp},
    },
    component::change::{ColumnBounds, Mode, Signal, TypeBound},
};

/// Up to this many tables, asking each is about as quick as asking bounds, so writers keep none.
pub(crate) const FEW_TABLES: usize = 8;

const SIGNALS: [Signal; 2] = [Signal::Added, Signal::Changed];

#[derive(Default)]
pub(crate) struct TypeColumns {
    /// The tables in order, each with the index of the column there.
    columns: Vec<(u32, u32)>,
    /// For each signal, once a tracked type has had more than a few tables.
    bounds: Option<Box<[ColumnBounds; 2]>>,
}

impl TypeColumns {
    /// Adds a column of the last of `tables`.
    pub(super) fn push(&mut self, tables: &mut [Table], column: usize) {
        let table = tables.len() - 1;
        self.columns.push_sparingly((table as u32, column as u32));
        let is_tracked = tables[table].columns[column].ty().mode() != Mode::Untracked;
        let first_unbounded = match self.bounds {
            Some(_) => self.columns.len() - 1,
            None if is_tracked && self.columns.len() > FEW_TABLES => 0,
            None => return,
        };
        let bounds = self.bounds.get_or_insert_default();
        for (number, &(table, column)) in self.columns.iter().enumerate().skip(first_unbounded) {
            for signal in SIGNALS {
                let column = &mut tables[table as usize].columns[column as usize];
                bounds[signal as usize].join(number, column.summary_mut(signal).bound_mut());
            }
        }
    }

    /// Removes the last column. Its bounds stay, and are at worst too high.
    pub(super) fn pop(&mut self) {
        self.columns.pop();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// `tables` are all of the world's, here and below.
    #[inline]
    pub fn iter<'t>(&self, tables: &'t [Table]) -> impl Iterator<Item = (&'t Table, &'t Column)> {
        self.columns.iter().map(|&(table, column)| {
            let table = &tables[table as usize];
            (table, &table.columns[column as usize])
        })
    }

    /// `None` while the type has few tables.
    #[inline]
    pub fn bound(&self, signal: Signal) -> Option<&TypeBound> {
        Some(self.bounds.as_ref()?[signal as usize].of_type())
    }

    /// No row of the type is newer than this.
    #[inline]
    pub fn latest(&self, tables: &[Table], signal: Signal) -> Stamp {
        let of_each = (self.iter(tables)).map(|(_, column)| column.summary(signal).latest());
        (self.bound(signal)).map_or_else(|| of_each.fold(NEVER, Stamp::max), TypeBound::get)
    }

    /// Shows in order each table, and the index of its column, that may have a stamp after `since`.
    /// While the type has few tables, that is all of them.
    #[inline]
    pub fn for_each_candidate(
        &self,
        signal: Signal,
        since: Stamp,
        mut visit: impl FnMut(u32, usize),
    ) {
        let visit = |&(table, column): &(u32, u32)| visit(table, column as usize);
        match &self.bounds {
            Some(bounds) => bounds[signal as usize].for_each_newer(&self.columns, since, visit),
            None => self.columns.iter().for_each(visit),
        }
    }

    pub(super) fn renumber(&mut self, rebase: &Rebase) {
        let bounds = self.bounds.iter_mut().flat_map(|bounds| &mut **bounds);
        bounds.for_each(|bounds| bounds.renumber(rebase));
    }
}
