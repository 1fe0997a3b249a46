//! Finds the rows that pass a query's tests.
//!
//! All rows are found before the first is fetched. So no stamp is scanned while a `Mut` might be
//! writing it, and iteration is a walk over a ready list.
#![expect(unsafe_code, reason = "reads stamps that the query's access protects")]

use std::{any::TypeId, cell::RefCell, mem};

use super::{Context, condition::RowTest, plan::Plan};
use crate::{
    change::{Bits, RowSet, RowSorter, Signal, WORD, low_bits, newer_in_word},
    entity::{Entity, Location},
    storage::{Column, SparseSet, Table},
    tick::{NEVER, Stamp},
};

/// Some rows of one table: those of `mask` counted from `start`, or if it is 0, `start..end`.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub mask: u64,
    pub start: u32,
    pub end: u32,
    /// The table's place among the plan's matches.
    pub place: u32,
}

impl Span {
    #[inline]
    pub fn run(place: usize, start: usize, end: usize) -> Self {
        Self {
            mask: 0,
            start: start as u32,
            end: end as u32,
            place: place as u32,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        (self.mask.count_ones() + self.end - self.start) as usize
    }
}

/// Buffers that each thread keeps, so that a query allocates nothing once they have grown.
#[derive(Default)]
struct Spare {
    spans: Vec<Vec<Span>>,
    /// All empty.
    sorters: Vec<RowSorter>,
}

/// A thread may be where iterators end, and never where they start.
const MOST_SPARE_LISTS: usize = 4;

thread_local! {
    static SPARE: RefCell<Spare> = const { RefCell::new(Spare { spans: Vec::new(), sorters: Vec::new() }) };
}

/// A query can run in the destructor of another thread-local, after ours.
fn with_spare<T: Default>(work: impl FnOnce(&mut Spare) -> T) -> T {
    SPARE
        .try_with(|spare| work(&mut spare.borrow_mut()))
        .unwrap_or_default()
}

/// Lends an empty sorter, which `work` must leave empty.
fn with_sorter(work: impl FnOnce(&mut RowSorter)) {
    let mut sorter = with_spare(|spare| spare.sorters.pop()).unwrap_or_default();
    work(&mut sorter);
    with_spare(|spare| spare.sorters.push(sorter));
}

/// Rows in the order of iteration. No span is empty.
#[derive(Default)]
pub(crate) struct Selection(Vec<Span>);

impl Selection {
    #[inline]
    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    /// Drops the rows before `row` from the run at `index`, which goes on beyond it.
    #[inline]
    pub fn skip_to(&mut self, index: usize, row: u32) {
        self.0[index].start = row;
    }

    #[inline]
    fn prepare(&mut self) {
        if self.0.capacity() == 0 {
            self.0 = with_spare(|spare| spare.spans.pop()).unwrap_or_default();
        }
    }

    /// Adds rows of one word of a table that has `rows`. Full words join into runs.
    #[inline]
    fn push_word(&mut self, place: usize, rows: usize, word: usize, mask: u64) {
        let start = word * WORD;
        let end = rows.min(start + WORD);
        if mask != low_bits(end - start) {
            if mask != 0 {
                self.0.push(Span {
                    mask,
                    ..Span::run(place, start, start)
                });
            }
            return;
        }
        match self.0.last_mut() {
            Some(last) if (last.place, last.end, last.mask) == (place as u32, start as u32, 0) => {
                last.end = end as u32
            }
            _ => self.0.push(Span::run(place, start, end)),
        }
    }
}

impl Drop for Selection {
    #[inline]
    fn drop(&mut self) {
        fn recycle(mut spans: Vec<Span>) {
            spans.clear();
            with_spare(|spare| {
                if spare.spans.len() < MOST_SPARE_LISTS {
                    spare.spans.push(spans);
                }
            });
        }

        if self.0.capacity() != 0 {
            recycle(mem::take(&mut self.0));
        }
    }
}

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
                !selection.0.is_empty()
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
        let len = self.table.len();
        selection.prepare();
        if len <= WORD && self.scans_exactly() {
            selection.push_word(place, len, 0, self.keep(test, 0, self.whole(0)));
        } else {
            self.select_large(test, place, gathered, selection);
        }
    }

    fn select_large(
        &self,
        test: &RowTest,
        place: usize,
        gathered: &mut Gathered,
        selection: &mut Selection,
    ) {
        let len = self.table.len();
        if let RowTest::Always = test {
            return selection.0.push(Span::run(place, 0, len));
        }
        with_sorter(|set| {
            if self.scans_exactly() {
                self.collect(test, gathered, set);
                return set.drain(len, |word, mask| {
                    selection.push_word(place, len, word, mask)
                });
            }
            // Scan for what we may, and then read the stamps of those rows one by one.
            let scanner = if self.context.alone {
                self.in_ordinary_time()
            } else {
                self.ignoring_stamps()
            };
            scanner.collect(test, gathered, set);
            set.drain(len, |word, mask| {
                let mask = Bits(mask).fold(0, |kept, bit| kept | self.keep(test, word, 1 << bit));
                selection.push_word(place, len, word, mask);
            });
        });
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
                        ours.take_while(|at| at.table == self.id).for_each(|at| {
                            into.insert_word(at.row as usize / WORD, 1 << (at.row as usize % WORD))
                        });
                    }
                    SparseChanges::Many => {
                        rows.for_each_word(|word, mask| {
                            into.insert_word(word, self.probe(set, signal, word, mask))
                        });
                    }
                    SparseChanges::Every => self.collect(&RowTest::InSparse(id), gathered, into),
                }
            }
            RowTest::InSparse(id) | RowTest::NewerInSparse(id, _) => {
                if let Some((_, rows, _)) = self.sparse(id) {
                    rows.for_each_word(|word, mask| into.insert_word(word, mask));
                }
            }
            RowTest::Always | RowTest::Newer { .. } | RowTest::NotInSparse(_) => {
                (0..self.words()).for_each(|word| {
                    into.insert_word(word, self.keep(test, word, self.whole(word)))
                });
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
                with_sorter(|proposed| {
                    self.collect(&tests[lead], gathered, proposed);
                    proposed.drain(self.table.len(), |word, mask| {
                        into.insert_word(
                            word,
                            others().fold(mask, |left, test| self.keep(test, word, left)),
                        );
                    });
                });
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
        let mut words = Vec::new();
        with_sorter(|newer| {
            collect_newer(set.column(), signal, self.since(), newer);
            newer.drain(members.len(), |word, mask| words.push((word, mask)));
        });
        let count: usize = words
            .iter()
            .map(|(_, mask)| mask.count_ones() as usize)
            .sum();
        let changes = if count == members.len() {
            SparseChanges::Every
        } else if count * PROBES_PER_SORTED_ROW > members.len() {
            SparseChanges::Many
        } else {
            let rows = words
                .iter()
                .flat_map(|&(word, mask)| Bits(mask).map(move |bit| word * WORD + bit));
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
            .for_each_newer(column.stamps(signal), since, |word, mask| {
                into.insert_word(word, mask)
            })
    }
}
