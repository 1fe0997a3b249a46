//! Searches one table for the rows that pass, through whatever leads to them soonest.

use std::any::TypeId;

use super::rows::Rows;
use crate::{
    base::{
        entity::Location,
        tick::{NEVER, Stamp},
    },
    component::change::{Bits, RowMask, RowSorter, Signal, WORD},
    query::{
        condition::RowTest,
        selection::{Buffers, Selection},
    },
    storage::{Column, SparseSet},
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
    /// Adds the rows that pass to `selection`, as those of the match at `place`.
    #[inline(never)]
    pub(super) fn search(
        &self,
        test: &RowTest,
        place: usize,
        gathered: &mut Gathered,
        selection: &mut Selection,
    ) {
        let len = self.table.len();
        if len <= WORD && self.scans_exactly() {
            let mask = self.keep(test, 0, self.whole(0));
            return selection
                .buffers()
                .list
                .push_word(place, len, RowMask::new(0, mask));
        }
        let Buffers { list, sorter, .. } = selection.buffers();
        let first = list.row_masks.len();
        if let RowTest::Always = test {
            return list.push_run(place, 0..len);
        }
        // Scan for what we may. If that is not exact, then read the stamps of those rows one by one.
        let scanner = if self.context.exclusive.is_some() {
            self.in_ordinary_time()
        } else {
            self.ignoring_stamps()
        };
        scanner.collect(test, gathered, sorter);
        sorter.drain_into(len, &mut list.row_masks);
        if !self.scans_exactly() {
            let fails = |row_mask: &mut RowMask| {
                let passing = Bits(row_mask.mask)
                    .map(|bit| self.keep(test, row_mask.word as usize, 1 << bit));
                row_mask.mask = passing.sum();
                row_mask.mask == 0
            };
            list.row_masks.extract_if(first.., fails).for_each(drop);
        }
        list.cover_row_masks(first, place, len);
    }

    /// Adds the rows that pass to `into`.
    fn collect(&self, test: &RowTest, gathered: &mut Gathered, into: &mut RowSorter) {
        let since = self.since();
        match *test {
            RowTest::Newer { column, signal } if since != NEVER => {
                collect_newer(self.column(column), signal, since, into);
            }
            RowTest::NewerInSparse(id, signal) if since != NEVER => {
                let Some((set, rows, _)) = self.sparse(id) else {
                    return;
                };
                match self.sparse_changes(set, signal, gathered) {
                    SparseChanges::Few(all) => {
                        let ours = all[all.partition_point(|at| at.table < self.id)..].iter();
                        ours.take_while(|at| at.table == self.id)
                            .for_each(|at| into.insert(RowMask::of_row(at.row as usize, true)));
                    }
                    SparseChanges::Many => {
                        rows.for_each_word(|word, mask| {
                            into.insert(RowMask::new(word, self.probe(set, signal, word, mask)))
                        });
                    }
                    SparseChanges::Every => self.collect(&RowTest::InSparse(id), gathered, into),
                }
            }
            RowTest::InSparse(id) | RowTest::NewerInSparse(id, _) => {
                if let Some((_, rows, _)) = self.sparse(id) {
                    rows.for_each_word(|word, mask| into.insert(RowMask::new(word, mask)));
                }
            }
            RowTest::Always | RowTest::Newer { .. } | RowTest::NotInSparse(_) => {
                let kept = |word| RowMask::new(word, self.keep(test, word, self.whole(word)));
                into.extend((0..self.words()).map(kept));
            }
            RowTest::Any(ref tests) => {
                tests
                    .iter()
                    .filter(|test| self.may_pass(test))
                    .for_each(|test| self.collect(test, gathered, into));
            }
            RowTest::All(ref tests) => {
                // The cheapest test proposes rows, and the others only confirm those.
                let lead = (0..tests.len())
                    .min_by_key(|&test| self.effort(&tests[test]))
                    .unwrap_or(0);
                let others = || tests[..lead].iter().chain(&tests[lead + 1..]);
                let mut spare = Selection::default();
                let Buffers { list, sorter, .. } = spare.buffers();
                self.collect(&tests[lead], gathered, sorter);
                sorter.drain_into(self.table.len(), &mut list.row_masks);
                into.extend(
                    list.row_masks
                        .iter()
                        .map(|&RowMask { word, mask }| RowMask {
                            word,
                            mask: others()
                                .fold(mask, |left, test| self.keep(test, word as usize, left)),
                        }),
                );
            }
        }
    }

    /// Roughly how many rows `collect` would look at.
    fn effort(&self, test: &RowTest) -> usize {
        let effort_in = |column: &Column, signal| match self.since() {
            NEVER => column.len(),
            // SAFETY: stamps count only if the query is exclusive.
            since => unsafe { column.summary(signal).reader().effort(column.len(), since) },
        };
        match *test {
            RowTest::Always | RowTest::NotInSparse(_) => self.table.len() + 1,
            RowTest::Newer { column, signal } => effort_in(self.column(column), signal),
            RowTest::InSparse(id) => self.sparse(id).map_or(0, |(.., count)| count + 1),
            RowTest::NewerInSparse(id, signal) => self.sparse(id).map_or(0, |(set, _, count)| {
                effort_in(set.column(), signal).min(count)
            }),
            RowTest::All(ref tests) => tests
                .iter()
                .map(|test| self.effort(test))
                .min()
                .unwrap_or(0),
            RowTest::Any(ref tests) => tests
                .iter()
                .filter(|test| self.may_pass(test))
                .map(|test| self.effort(test))
                .sum(),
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
        collect_newer(set.column(), signal, self.since(), sorter);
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
            let locator = self.context.storage.directory().locator();
            let locate = |entity| locator.locate(entity);
            let mut locations: Vec<_> = entities.into_iter().filter_map(locate).collect();
            locations.sort_unstable();
            SparseChanges::Few(locations)
        };
        &gathered.push_mut((key, changes)).1
    }
}

/// For `Rows` of a query that is exclusive.
fn collect_newer(column: &Column, signal: Signal, since: Stamp, into: &mut RowSorter) {
    // SAFETY: nobody writes the columns that such a query tests.
    unsafe {
        column
            .summary(signal)
            .reader()
            .collect_newer(column.stamps(signal), since, into)
    }
}
