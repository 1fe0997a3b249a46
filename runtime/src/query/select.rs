//! Finds the rows that pass a query's tests.
//!
//! All rows are found before the first is fetched. So no stamp is scanned while a `Mut` might be
//! writing it, and iteration is a walk over a ready list.
#![expect(unsafe_code, reason = "reads stamps that the query's access protects")]

use std::any::TypeId;

use super::{
    Context,
    condition::RowTest,
    plan::Plan,
    selection::{RowList, Selection, sort_into},
};
use crate::{
    change::{Bits, Patch, RowSet, RowSorter, Signal, WORD, low_bits, newer_in_word},
    entity::{Entity, Location},
    storage::{Column, SparseSet, Table},
    tick::{NEVER, Stamp},
};

/// Selects the rows of all tables.
///
/// # Safety
/// `plan` is up to date for `context`, and nobody writes the stamps that it tests: in any row if
/// `context.alone`, or else in the rows that have the components that it asks for.
pub(crate) unsafe fn select(plan: &Plan, context: Context<'_>) -> Selection {
    let mut selection = Selection::default();
    let mut gathered = Gathered::new();
    for (place, found) in plan.matches().iter().enumerate() {
        let rows = Rows::new(context, found.table);
        if rows.may_pass(&found.test) {
            rows.select(&found.test, place, &mut gathered, &mut selection);
        }
    }
    selection
}

/// Whether `select` would find any row.
///
/// # Safety
/// As for `select`.
pub(crate) unsafe fn any_passes(plan: &Plan, context: Context<'_>) -> bool {
    /// Where many rows pass, one of the first words has one, and no full selection is needed.
    const WORDS_TO_TRY: usize = 8;
    let mut gathered = Gathered::new();
    plan.matches().iter().any(|found| {
        let (rows, test) = (Rows::new(context, found.table), &found.test);
        let words = if rows.scans_exactly() {
            rows.words().min(WORDS_TO_TRY)
        } else {
            0
        };
        rows.may_pass(test)
            && ((0..words).any(|word| rows.keep(test, word, rows.whole(word)) != 0) || {
                let mut selection = Selection::default();
                rows.select(test, 0, &mut gathered, &mut selection);
                !selection.0.spans.is_empty()
            })
    })
}

/// Whether the row at `location` passes `test`, which is that of its table.
///
/// # Safety
/// As for `select`, and the row exists.
pub(crate) unsafe fn row_passes(test: &RowTest, context: Context<'_>, location: Location) -> bool {
    let rows = Rows::new(context, location.table);
    let (word, bit) = (
        location.row as usize / WORD,
        1 << (location.row as usize % WORD),
    );
    (context.alone || rows.ignoring_stamps().keep(test, word, bit) != 0)
        && rows.keep(test, word, bit) != 0
}

/// The newer values of a sparse set.
enum SparseChanges {
    /// Where their entities are, in order.
    Few(Vec<Location>),
    /// So many that testing each member is quicker than sorting them.
    Many,
    Every,
}

/// Each sparse set is searched once for all tables.
type Gathered = Vec<((TypeId, Signal), SparseChanges)>;

/// Tests the rows of one table. Only the unsafe functions above make one, and its methods rely
/// on their contract.
#[derive(Clone, Copy)]
struct Rows<'w> {
    context: Context<'w>,
    id: u32,
    table: &'w Table,
}

impl<'w> Rows<'w> {
    #[inline]
    fn new(context: Context<'w>, id: u32) -> Self {
        Self {
            context,
            id,
            table: &context.storage.tables[id],
        }
    }

    #[inline]
    fn since(&self) -> Stamp {
        self.context.window.since
    }

    /// Every stamp is after `NEVER`, so none is read.
    fn ignoring_stamps(mut self) -> Self {
        self.context.window.since = NEVER;
        self
    }

    /// No row's stamp is older in ordinary time, so this finds at least the same rows.
    fn in_ordinary_time(mut self) -> Self {
        self.context.window.simulated = false;
        self
    }

    #[inline]
    fn hides_rewinds(&self) -> bool {
        self.context.window.simulated && self.context.storage.undo.has_rewound
    }

    /// Whether stamps can be read in bulk, and are then the answer.
    #[inline]
    fn scans_exactly(&self) -> bool {
        self.context.alone && !self.hides_rewinds()
    }

    fn words(&self) -> usize {
        self.table.len().div_ceil(WORD)
    }

    /// The mask of the rows that exist in `word`.
    fn whole(&self, word: usize) -> u64 {
        low_bits(self.table.len() - word * WORD)
    }

    #[inline]
    fn column(&self, column: u32) -> &'w Column {
        &self.table.columns()[column as usize]
    }

    /// A sparse set, the rows of this table that are in it, and their number, unless that is 0.
    #[inline]
    fn sparse(&self, id: TypeId) -> Option<(&'w SparseSet, &'w RowSet, usize)> {
        let sets = &self.context.storage.sparse;
        let set = sets.place_of(id)?;
        self.table
            .presence(set)
            .map(|presence| (&sets[set], &presence.rows, presence.count))
    }

    /// False only if no row passes. It looks at no row.
    #[inline(always)]
    fn may_pass(&self, test: &RowTest) -> bool {
        self.table.len() != 0
            && match *test {
                RowTest::Newer { column, signal } => {
                    self.column(column).summary(signal).latest() > self.since()
                }
                _ => self.may_pass_compound(test),
            }
    }

    fn may_pass_compound(&self, test: &RowTest) -> bool {
        match *test {
            RowTest::Always | RowTest::Newer { .. } | RowTest::NotInSparse(_) => true,
            RowTest::InSparse(id) => self.sparse(id).is_some(),
            RowTest::NewerInSparse(id, signal) => self
                .sparse(id)
                .is_some_and(|(set, ..)| set.column().summary(signal).latest() > self.since()),
            RowTest::All(ref tests) => tests.iter().all(|test| self.may_pass(test)),
            RowTest::Any(ref tests) => tests.iter().any(|test| self.may_pass(test)),
        }
    }

    #[inline]
    fn select(
        &self,
        test: &RowTest,
        place: usize,
        gathered: &mut Gathered,
        selection: &mut Selection,
    ) {
        let (len, list) = (self.table.len(), selection.list());
        if len <= WORD && self.scans_exactly() {
            list.push_small_table(place, len, self.keep(test, 0, self.whole(0)));
        } else {
            self.select_large(test, place, gathered, list);
        }
    }

    fn select_large(
        &self,
        test: &RowTest,
        place: usize,
        gathered: &mut Gathered,
        list: &mut RowList,
    ) {
        let (len, first) = (self.table.len(), list.patches.len());
        if let RowTest::Always = test {
            return list.push_run(place, 0..len);
        }
        // Scan for what we may. If that is not exact, then read the stamps of those rows one by one.
        let scanner = if self.context.alone {
            self.in_ordinary_time()
        } else {
            self.ignoring_stamps()
        };
        sort_into(&mut list.patches, len, |found| {
            scanner.collect(test, gathered, found)
        });
        if !self.scans_exactly() {
            let fails = |patch: &mut Patch| {
                let passing =
                    Bits(patch.mask).map(|bit| self.keep(test, patch.word as usize, 1 << bit));
                patch.mask = passing.sum();
                patch.mask == 0
            };
            list.patches.extract_if(first.., fails).for_each(drop);
        }
        list.cover_patches(first, place, len);
    }

    /// Those rows of `mask` in `word` that pass. Given one row, it reads no other's stamps.
    #[inline(always)]
    fn keep(&self, test: &RowTest, word: usize, mask: u64) -> u64 {
        let RowTest::Newer { column, signal } = *test else {
            return self.keep_compound(test, word, mask);
        };
        let (column, since) = (self.column(column), self.since());
        if since == NEVER {
            mask
        } else if mask.is_power_of_two() {
            let row = word * WORD + mask.trailing_zeros() as usize;
            if self.is_newer(column, signal, row, self.table.entities()[row]) {
                mask
            } else {
                0
            }
        } else if column.summary(signal).latest() > since {
            // SAFETY: several rows are tested at once only if the query is alone.
            mask & newer_in_word(&unsafe { column.stamps(signal) }[word * WORD..], since)
        } else {
            0
        }
    }

    fn keep_compound(&self, test: &RowTest, word: usize, mask: u64) -> u64 {
        let present = |id| self.sparse(id).map_or(0, |(_, rows, _)| rows.word(word));
        match *test {
            RowTest::Always => mask,
            RowTest::Newer { .. } => unreachable!("`keep` handles it"),
            RowTest::InSparse(id) => mask & present(id),
            RowTest::NotInSparse(id) => mask & !present(id),
            RowTest::NewerInSparse(id, signal) => self.sparse(id).map_or(0, |(set, rows, _)| {
                self.probe(set, signal, word, mask & rows.word(word))
            }),
            RowTest::All(ref tests) => tests.iter().fold(mask, |left, test| {
                if left == 0 {
                    0
                } else {
                    self.keep(test, word, left)
                }
            }),
            RowTest::Any(ref tests) => tests.iter().fold(0, |kept, test| {
                if kept == mask {
                    kept
                } else {
                    kept | self.keep(test, word, mask & !kept)
                }
            }),
        }
    }

    #[inline]
    fn is_newer(&self, column: &Column, signal: Signal, row: usize, owner: Entity) -> bool {
        debug_assert!(row < column.len());
        // SAFETY: the row exists, `Added` and `Changed` take only tracked types, and nobody is
        // writing the stamps of a row that we test.
        let stamp = unsafe {
            if self.hides_rewinds() {
                column.simulated_stamps(row, owner)[signal as usize]
            } else {
                *column.first_stamp(signal).add(row)
            }
        };
        stamp > self.since()
    }

    /// Those rows of `members`, which are all in `set`, whose value there is newer.
    #[inline]
    fn probe(&self, set: &SparseSet, signal: Signal, word: usize, members: u64) -> u64 {
        if self.since() == NEVER {
            return members;
        }
        let entities = &self.table.entities()[word * WORD..];
        Bits(members).fold(0, |kept, bit| {
            let newer = set
                .row_of(entities[bit])
                .is_some_and(|row| self.is_newer(set.column(), signal, row, entities[bit]));
            kept | u64::from(newer) << bit
        })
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
                            .for_each(|at| into.insert(Patch::of_row(at.row as usize, true)));
                    }
                    SparseChanges::Many => {
                        rows.for_each_word(|word, mask| {
                            into.insert(Patch::new(word, self.probe(set, signal, word, mask)))
                        });
                    }
                    SparseChanges::Every => self.collect(&RowTest::InSparse(id), gathered, into),
                }
            }
            RowTest::InSparse(id) | RowTest::NewerInSparse(id, _) => {
                if let Some((_, rows, _)) = self.sparse(id) {
                    rows.for_each_word(|word, mask| into.insert(Patch::new(word, mask)));
                }
            }
            RowTest::Always | RowTest::Newer { .. } | RowTest::NotInSparse(_) => {
                let kept = |word| Patch::new(word, self.keep(test, word, self.whole(word)));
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
                let mut proposed = Selection::default();
                let proposed = &mut proposed.list().patches;
                sort_into(proposed, self.table.len(), |found| {
                    self.collect(&tests[lead], gathered, found)
                });
                into.extend(proposed.iter().map(|&Patch { word, mask }| Patch {
                    word,
                    mask: others().fold(mask, |left, test| self.keep(test, word as usize, left)),
                }));
            }
        }
    }

    /// Roughly how many rows `collect` would look at.
    fn effort(&self, test: &RowTest) -> usize {
        let effort_in = |column: &Column, signal| match self.since() {
            NEVER => column.len(),
            // SAFETY: stamps count only if the query is alone.
            since => unsafe { column.summary(signal).effort(column.len(), since) },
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
        let mut newer = Vec::new();
        sort_into(&mut newer, members.len(), |found| {
            collect_newer(set.column(), signal, self.since(), found)
        });
        let count: usize = newer.iter().map(|patch| patch.len()).sum();
        let changes = if count == members.len() {
            SparseChanges::Every
        } else if count * PROBES_PER_SORTED_ROW > members.len() {
            SparseChanges::Many
        } else {
            let rows = newer
                .iter()
                .flat_map(|&patch| Bits(patch.mask).map(move |bit| patch.base() + bit));
            let directory = &self.context.storage.directory;
            let mut locations: Vec<_> = rows
                .filter_map(|row| directory.locate(members[row]))
                .collect();
            locations.sort_unstable();
            SparseChanges::Few(locations)
        };
        &gathered.push_mut((key, changes)).1
    }
}

/// For `Rows` of a query that is alone.
fn collect_newer(column: &Column, signal: Signal, since: Stamp, into: &mut RowSorter) {
    // SAFETY: nobody writes the columns that such a query tests.
    unsafe {
        column
            .summary(signal)
            .collect_newer(column.stamps(signal), since, into)
    }
}
