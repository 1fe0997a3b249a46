//! Tests given rows of one table.
#![expect(unsafe_code, reason = "reads stamps that the query's access protects")]

use std::{any::TypeId, slice};

use super::stamps::ColumnStamps;
use crate::{
    base::{
        entity::Entity,
        tick::{NEVER, Stamp},
    },
    component::change::{Bits, RowMask, RowSet, RowSorter, Signal, WORD, low_bits, newer_in_word},
    query::{Context, condition::RowTest, plan::Match},
    storage::{Column, SparseSet, Table},
};

/// A table, and a test of its rows.
///
/// Invariant: `test` is that of a match as `new` describes it, or a member of that test. So its column
/// addresses are of `table`. No method takes a test or a column from its caller.
#[derive(Clone, Copy)]
pub(super) struct Rows<'w> {
    context: Context<'w>,
    table_id: u32,
    /// Whether nobody writes any row of the tested columns.
    is_idle: bool,
    table: &'w Table,
    test: &'w RowTest,
}

impl<'w> Rows<'w> {
    /// # Safety
    /// `found` is of a plan that is up to date for `context`. If that is exclusive, nobody writes the
    /// stamps that are tested. If not, no writer of their columns has `Exclusive`, nobody writes them in
    /// the rows that pass `ignoring_stamps`, and unless `is_idle` only those rows are given to `keep`.
    #[inline]
    pub(super) unsafe fn new(context: Context<'w>, found: &'w Match) -> Self {
        Self {
            context,
            table_id: found.table,
            is_idle: found.is_whole || context.exclusive.is_some(),
            table: &context.storage.tables()[found.table],
            test: &found.test,
        }
    }

    #[inline]
    pub(super) fn context(&self) -> &Context<'w> {
        &self.context
    }

    #[inline]
    pub(super) fn test(&self) -> &'w RowTest {
        self.test
    }

    pub(super) fn table_id(&self) -> u32 {
        self.table_id
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.table.len()
    }

    /// The same table under each member of an `All` or an `Any`.
    #[inline(always)]
    pub(super) fn members(&self) -> impl Iterator<Item = Self> {
        let tests = match self.test {
            RowTest::All(tests) | RowTest::Any(tests) => &tests[..],
            _ => &[],
        };
        tests.iter().map(|test| Self { test, ..*self })
    }

    #[inline]
    pub(super) fn since(&self) -> Stamp {
        self.context.window.since
    }

    /// Every stamp is after `NEVER`, so none is read.
    pub(super) fn ignoring_stamps(mut self) -> Self {
        self.context.window.since = NEVER;
        self
    }

    /// No row's stamp is older in ordinary time, so this finds at least the same rows.
    pub(super) fn in_ordinary_time(mut self) -> Self {
        self.context.window.simulated = false;
        self
    }

    /// Whether a rewind has stamped rows since the reader last looked, and it must not see that.
    #[inline]
    fn hides_rewinds(&self) -> bool {
        self.context.window.simulated && self.context.storage.undo().last_rewind > self.since()
    }

    /// Whether stamps can be read in bulk, and are then the answer.
    #[inline]
    pub(super) fn scans_exactly(&self) -> bool {
        self.is_idle && !self.hides_rewinds()
    }

    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.is_idle
    }

    pub(super) fn words(&self) -> usize {
        self.table.len().div_ceil(WORD)
    }

    /// The mask of the rows that exist in `word`.
    pub(super) fn whole(&self, word: usize) -> u64 {
        low_bits(self.table.len() - word * WORD)
    }

    /// The column whose stamps the test reads, if it is a test of stamps and the table has values there.
    #[inline(always)]
    fn column(&self) -> Option<(&'w Column, Signal)> {
        match *self.test {
            // SAFETY: by the invariant it is a column of `table`, which is borrowed for `'w`.
            RowTest::Newer { column, signal } => Some((unsafe { &*column.0 }, signal)),
            RowTest::NewerInSparse(id, signal) => Some((self.sparse(id)?.0.column(), signal)),
            _ => None,
        }
    }

    /// The stamps of that column.
    ///
    /// # Panics
    /// If there is no such column.
    #[inline(always)]
    pub(super) fn stamps(&self) -> ColumnStamps<'w> {
        let (column, signal) = self.column().expect("the test is of stamps");
        // SAFETY: the contract of `new`. A query that has a whole table shares no row of it, and `Added`
        // and `Changed` take only tracked types.
        unsafe { ColumnStamps::new(column, signal, self.since(), self.is_idle) }
    }

    /// A sparse set, the rows of this table that are in it, and their number, unless that is 0.
    #[inline]
    pub(super) fn sparse(&self, id: TypeId) -> Option<(&'w SparseSet, &'w RowSet, usize)> {
        let sets = self.context.storage.sparse();
        let set = sets.index_of(id)?;
        self.table
            .presence(set)
            .map(|presence| (&sets[set], &presence.rows, presence.count))
    }

    /// Whether `column` may have been written since the reader last looked.
    #[inline(always)]
    fn is_touched(&self) -> bool {
        (self.column())
            .is_some_and(|(column, signal)| column.summary(signal).latest() > self.since())
    }

    /// False only if no row passes. It looks at no row.
    #[inline(always)]
    pub(super) fn may_pass(&self) -> bool {
        self.len() != 0
            && match self.test {
                RowTest::Newer { .. } => self.is_touched(),
                _ => self.may_pass_compound(),
            }
    }

    fn may_pass_compound(&self) -> bool {
        match *self.test {
            RowTest::Always | RowTest::NotInSparse(_) => true,
            RowTest::InSparse(id) => self.sparse(id).is_some(),
            RowTest::Newer { .. } | RowTest::NewerInSparse(..) => self.is_touched(),
            RowTest::All(_) => self.members().all(|member| member.may_pass()),
            RowTest::Any(_) => self.members().any(|member| member.may_pass()),
        }
    }

    /// The rows that pass, if the table has at most one word and can be tested at once.
    #[inline(always)]
    pub(super) fn only_word(&self) -> Option<u64> {
        if self.len() > WORD || !self.scans_exactly() {
            return None;
        }
        Some(match *self.test {
            // SAFETY: it is the test's column, which is idle.
            RowTest::Newer { column, signal } => unsafe { self.newer_in(&*column.0, signal, 0) },
            _ => self.keep_compound(0, self.whole(0)),
        })
    }

    /// # Safety
    /// `column` is the test's, and nobody writes any row of `word` there.
    #[inline(always)]
    unsafe fn newer_in(&self, column: &Column, signal: Signal, word: usize) -> u64 {
        let len = (column.len().checked_sub(word * WORD)).expect("the column has the word");
        // SAFETY: `Added` and `Changed` take only tracked types, so the rows have stamps. The slice ends
        // with the word, whose writers the caller rules out.
        let stamps = unsafe {
            slice::from_raw_parts(column.first_stamp(signal).add(word * WORD), len.min(WORD))
        };
        newer_in_word(stamps, self.since())
    }

    /// Those rows of `mask` in `word` that pass. It reads other rows' stamps only if `is_idle`, and
    /// `mask` has several.
    #[inline(always)]
    pub(super) fn keep(&self, word: usize, mask: u64) -> u64 {
        let RowTest::Newer { column, signal } = *self.test else {
            return self.keep_compound(word, mask);
        };
        if self.since() == NEVER {
            return mask;
        } else if !self.is_touched() {
            return 0;
        }
        // SAFETY: by the invariant it is a column of `table`, which is borrowed for `'w`.
        let column = unsafe { &*column.0 };
        if !mask.is_power_of_two()
            && (self.is_idle || mask == self.whole(word))
            && !self.hides_rewinds()
        {
            // SAFETY: by the contract of `new`, nobody writes an idle column or the rows of `mask`.
            return mask & unsafe { self.newer_in(column, signal, word) };
        }
        let entities = &self.table.entities()[word * WORD..];
        Bits(mask).fold(0, |kept, bit| {
            let (row, owner) = (word * WORD + bit, entities[bit]);
            // SAFETY: the column has the row, as its table has `owner`.
            kept | u64::from(unsafe { self.is_newer(column, signal, row, owner) }) << bit
        })
    }

    fn keep_compound(&self, word: usize, mask: u64) -> u64 {
        let present = |id| self.sparse(id).map_or(0, |(_, rows, _)| rows.word(word));
        match *self.test {
            RowTest::Always => mask,
            RowTest::Newer { .. } => unreachable!("`keep` handles it"),
            RowTest::InSparse(id) => mask & present(id),
            RowTest::NotInSparse(id) => mask & !present(id),
            RowTest::NewerInSparse(id, signal) => self.sparse(id).map_or(0, |(set, rows, _)| {
                // SAFETY: the set is the test's.
                unsafe { self.probe(set, signal, word, mask & rows.word(word)) }
            }),
            RowTest::All(_) => self.members().fold(mask, |left, member| match left {
                0 => 0,
                _ => member.keep(word, left),
            }),
            RowTest::Any(_) => self.members().fold(0, |kept, member| match mask & !kept {
                0 => kept,
                left => kept | member.keep(word, left),
            }),
        }
    }

    /// For a `NewerInSparse`: tests each of the table's rows in the set, and adds those that pass to `into`.
    pub(super) fn probe_all(&self, into: &mut RowSorter) {
        if let RowTest::NewerInSparse(id, signal) = *self.test
            && let Some((set, rows, _)) = self.sparse(id)
        {
            rows.for_each_word(|word, mask| {
                // SAFETY: the set is the test's.
                let newer = unsafe { self.probe(set, signal, word, mask) };
                into.insert(RowMask::new(word, newer));
            });
        }
    }

    /// # Safety
    /// `column` is the test's, and has `row`.
    #[inline]
    unsafe fn is_newer(&self, column: &Column, signal: Signal, row: usize, owner: Entity) -> bool {
        debug_assert!(row < column.len());
        // SAFETY: the row exists, and `Added` and `Changed` take only tracked types. By the contract of
        // `new`, nobody is writing its stamps.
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
    ///
    /// # Safety
    /// `set` is the test's.
    #[inline]
    unsafe fn probe(&self, set: &SparseSet, signal: Signal, word: usize, members: u64) -> u64 {
        if self.since() == NEVER {
            return members;
        }
        let entities = &self.table.entities()[word * WORD..];
        Bits(members).fold(0, |kept, bit| {
            let owner = entities[bit];
            // SAFETY: the set is the test's, and the row is one that it gave.
            let is_newer = |row| unsafe { self.is_newer(set.column(), signal, row, owner) };
            kept | u64::from(set.row_of(owner).is_some_and(is_newer)) << bit
        })
    }
}
