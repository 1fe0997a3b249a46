//! Searches one table for the rows that pass, through whatever leads to them soonest.

use std::any::TypeId;

use super::rows::Rows;
use crate::{
    base::{entity::Location, tick::NEVER},
    component::change::{Bits, RowMask, RowSorter, Signal},
    query::{
        condition::RowTest,
        selection::{Buffers, Selection},
    },
    storage::SparseSet,
};

/// The newer values of a sparse set.
pub(super) enum SparseChanges {
    /// Where their entities are, in order.
    Few(Vec<Location>),
    /// So many that testing each member is quicker than sorting them.
    Many,
    Every,
}

/// Each sparse set is searched once for all tables.
pub(super) type Gathered = Vec<((TypeId, Signal), SparseChanges)>;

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
        // A scan can find too many rows: it cannot hide rewinds, and without `exclusive` it must read no
        // stamps. Each row that it finds is then tested on its own.
        let scanner = if self.context().exclusive.is_some() {
            self.in_ordinary_time()
        } else {
            self.ignoring_stamps()
        };
        scanner.collect(gathered, sorter);
        sorter.drain_into(len, &mut list.row_masks);
        if !self.scans_exactly() {
            let fails = |row_mask: &mut RowMask| {
                let passing =
                    Bits(row_mask.mask).map(|bit| self.keep(row_mask.word as usize, 1 << bit));
                row_mask.mask = passing.sum();
                row_mask.mask == 0
            };
            list.row_masks.extract_if(first.., fails).for_each(drop);
        }
        list.cover_row_masks(first, match_index, len);
    }

    /// Adds the rows that pass to `into`.
    fn collect(&self, gathered: &mut Gathered, into: &mut RowSorter) {
        let reads_stamps = self.since() != NEVER;
        match *self.test() {
            RowTest::Newer { .. } if reads_stamps => self.collect_newer(into),
            RowTest::NewerInSparse(id, signal) if reads_stamps => {
                let Some((set, ..)) = self.sparse(id) else {
                    return;
                };
                match self.sparse_changes(set, signal, gathered) {
                    SparseChanges::Few(all) => {
                        let ours =
                            all[all.partition_point(|at| at.table < self.table_id())..].iter();
                        ours.take_while(|at| at.table == self.table_id())
                            .for_each(|at| into.insert(RowMask::of_row(at.row as usize, true)));
                    }
                    SparseChanges::Many => self.probe_all(into),
                    SparseChanges::Every => self.ignoring_stamps().collect(gathered, into),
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

    /// Adds the newer rows of the tested column, which may be that of a sparse set.
    fn collect_newer(&self, into: &mut RowSorter) {
        let (stamps, summary) = self.stamps();
        summary.collect_newer(stamps, self.since(), into);
    }

    /// Roughly how many rows `collect` would look at.
    fn effort(&self) -> usize {
        let at_most = |rows: usize| match self.since() {
            NEVER => rows,
            since => {
                let (stamps, summary) = self.stamps();
                summary.effort(stamps.len(), since).min(rows)
            }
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

    fn sparse_changes<'g>(
        &self,
        set: &SparseSet,
        signal: Signal,
        gathered: &'g mut Gathered,
    ) -> &'g SparseChanges {
        /// Locating and sorting a row costs about as much as testing this many.
        const PROBES_PER_SORTED_ROW: usize = 8;
        let key = (set.column().id(), signal);
        if let Some(known) = gathered.iter().position(|(known, _)| *known == key) {
            return &gathered[known].1;
        }
        let members = set.entities();
        let mut spare = Selection::default();
        let Buffers { list, sorter, .. } = spare.buffers();
        self.collect_newer(sorter);
        sorter.drain_into(members.len(), &mut list.row_masks);
        let newer = &list.row_masks;
        let count: usize = newer.iter().map(|row_mask| row_mask.len()).sum();
        let changes = if count == members.len() {
            SparseChanges::Every
        } else if count * PROBES_PER_SORTED_ROW > members.len() {
            SparseChanges::Many
        } else {
            let rows = newer
                .iter()
                .flat_map(|&row_mask| Bits(row_mask.mask).map(move |bit| row_mask.base() + bit));
            // Two short loops overlap more cache misses than one long one.
            let mut entities = Vec::with_capacity(count);
            rows.for_each(|row| entities.push(members[row]));
            let locator = self.context().storage.directory().locator();
            let locate = |entity| locator.locate(entity);
            let mut locations: Vec<_> = entities.into_iter().filter_map(locate).collect();
            locations.sort_unstable();
            SparseChanges::Few(locations)
        };
        &gathered.push_mut((key, changes)).1
    }
}
