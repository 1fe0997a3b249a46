//! Searches one table for the rows that pass, through whatever leads to them soonest.

use super::{
    rows::Rows,
    sparse::{Gathered, SparseChanges},
};
use crate::{
    base::tick::NEVER,
    component::change::{RowMask, RowSorter, WORD},
    query::{
        condition::RowTest,
        selection::{Buffers, Selection},
    },
};

impl Rows<'_> {
    /// Adds the rows that pass to `selection`, as those of the match at `match_index`.
    #[inline(never)]
    pub(super) fn search(
        &self,
        match_index: usize,
        gathered: &mut Gathered,
        selection: &mut Selection,
    ) {
        let len = self.len();
        if let Some(mask) = self.only_word() {
            let list = &mut selection.buffers().list;
            return list.push_word(match_index, len, RowMask::new(0, mask));
        }
        let Buffers { list, sorter, .. } = selection.buffers();
        let first = list.row_masks.len();
        if let RowTest::Always = self.test() {
            return list.push_run(match_index, 0..len);
        }
        // This can find too many rows: it cannot hide rewinds, and in a column that is not idle it reads
        // no stamps. Those that it finds are then tested.
        self.in_ordinary_time().collect(gathered, sorter);
        sorter.drain_into(len, &mut list.row_masks);
        if !self.scans_exactly() {
            let fails = |row_mask: &mut RowMask| {
                row_mask.mask = self.confirm(row_mask.word as usize, row_mask.mask);
                row_mask.mask == 0
            };
            list.row_masks.extract_if(first.., fails).for_each(drop);
        }
        list.cover_row_masks(first, match_index, len);
    }

    /// Whether `row` passes. It reads no other row's stamps.
    #[inline]
    pub(super) fn passes(&self, row: usize) -> bool {
        self.confirm(row / WORD, 1 << (row % WORD)) != 0
    }

    /// Like `keep`, for any rows of the table.
    #[inline(always)]
    fn confirm(&self, word: usize, mut mask: u64) -> u64 {
        if !self.is_idle() {
            mask = self.ignoring_stamps().keep(word, mask);
        }
        if mask == 0 { 0 } else { self.keep(word, mask) }
    }

    /// Adds the rows that pass to `into`. Unless `is_idle`, it adds others too.
    fn collect(&self, gathered: &mut Gathered, into: &mut RowSorter) {
        let reads_stamps = self.since() != NEVER;
        match *self.test() {
            RowTest::Newer { .. } if reads_stamps => self.stamps().collect(into),
            RowTest::NewerInSparse(id, signal) if reads_stamps => {
                let Some((set, ..)) = self.sparse(id) else {
                    return;
                };
                let directory = self.context().storage.directory();
                match gathered.changes(directory, set, signal, self.stamps()) {
                    SparseChanges::Few(all) => {
                        let all = &all[all.partition_point(|at| at.table < self.table_id())..];
                        let ours = &all[..all.partition_point(|at| at.table == self.table_id())];
                        into.extend(ours.iter().map(|at| RowMask::of_row(at.row as usize, true)));
                    }
                    SparseChanges::Many if self.is_idle() => self.probe_all(into),
                    _ => self.ignoring_stamps().collect(gathered, into),
                }
            }
            RowTest::InSparse(id) | RowTest::NewerInSparse(id, _) => {
                if let Some((_, rows, _)) = self.sparse(id) {
                    rows.for_each_word(|word, mask| into.insert(RowMask::new(word, mask)));
                }
            }
            RowTest::Always | RowTest::Newer { .. } | RowTest::NotInSparse(_) => {
                let kept = |word| RowMask::new(word, self.keep(word, self.whole(word)));
                into.extend((0..self.words()).map(kept));
            }
            RowTest::Any(_) => {
                let possible = self.members().filter(Self::may_pass);
                possible.for_each(|member| member.collect(gathered, into));
            }
            RowTest::All(_) => {
                // The cheapest member proposes rows, and the others only confirm those.
                let lead = self.members().min_by_key(Self::effort);
                let lead = lead.expect("`All` has two or more members");
                if !self.is_idle() {
                    return lead.collect(gathered, into);
                }
                let is_other = |member: &Self| !std::ptr::eq(member.test(), lead.test());
                let mut spare = Selection::default();
                let Buffers { list, sorter, .. } = spare.buffers();
                lead.collect(gathered, sorter);
                sorter.drain_into(self.len(), &mut list.row_masks);
                into.extend(list.row_masks.iter().map(|&RowMask { word, mask }| {
                    let others = self.members().filter(is_other);
                    let mask = others.fold(mask, |left, other| other.keep(word as usize, left));
                    RowMask { word, mask }
                }));
            }
        }
    }

    /// Roughly how many rows `collect` would look at.
    fn effort(&self) -> usize {
        let at_most = |rows: usize| match self.since() {
            NEVER => rows,
            _ => self.stamps().effort().min(rows),
        };
        match *self.test() {
            RowTest::Always | RowTest::NotInSparse(_) => self.len() + 1,
            RowTest::Newer { .. } => at_most(self.len()),
            RowTest::InSparse(id) => self.sparse(id).map_or(0, |(.., count)| count + 1),
            RowTest::NewerInSparse(id, _) => {
                self.sparse(id).map_or(0, |(.., count)| at_most(count))
            }
            RowTest::All(_) => self.members().map(|rows| rows.effort()).min().unwrap_or(0),
            RowTest::Any(_) => {
                let possible = self.members().filter(Self::may_pass);
                possible.map(|member| member.effort()).sum()
            }
        }
    }
}
