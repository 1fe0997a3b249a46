//! Tests given rows of one table.

use std::any::TypeId;

use crate::{
    base::{
        entity::Entity,
        tick::{NEVER, Stamp},
    },
    component::change::{Bits, RowSet, Signal, WORD, low_bits, newer_in_word},
    query::{Context, condition::RowTest},
    storage::{Column, ColumnAddress, SparseSet, Table},
};

/// Tests the rows of one table. Only the unsafe functions of `select` make one, and its methods rely
/// on their contract.
#[derive(Clone, Copy)]
pub(super) struct Rows<'w> {
    pub context: Context<'w>,
    pub id: u32,
    pub table: &'w Table,
}

impl<'w> Rows<'w> {
    #[inline]
    pub(super) fn new(context: Context<'w>, id: u32) -> Self {
        Self {
            context,
            id,
            table: &context.storage.tables()[id],
        }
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

    #[inline]
    pub(super) fn hides_rewinds(&self) -> bool {
        self.context.window.simulated && self.context.storage.undo().has_rewound
    }

    /// Whether stamps can be read in bulk, and are then the answer.
    #[inline]
    pub(super) fn scans_exactly(&self) -> bool {
        self.context.exclusive.is_some() && !self.hides_rewinds()
    }

    pub(super) fn words(&self) -> usize {
        self.table.len().div_ceil(WORD)
    }

    /// The mask of the rows that exist in `word`.
    pub(super) fn whole(&self, word: usize) -> u64 {
        low_bits(self.table.len() - word * WORD)
    }

    #[inline]
    pub(super) fn column(&self, column: ColumnAddress) -> &'w Column {
        // SAFETY: a test is of this table, and has only columns that the table has.
        unsafe { &*column.0 }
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

    /// False only if no row passes. It looks at no row.
    #[inline(always)]
    pub(super) fn may_pass(&self, test: &RowTest) -> bool {
        self.table.len() != 0
            && match *test {
                RowTest::Newer { column, signal } => {
                    self.column(column).summary(signal).latest() > self.since()
                }
                _ => self.may_pass_compound(test),
            }
    }

    pub(super) fn may_pass_compound(&self, test: &RowTest) -> bool {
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

    /// Those rows of `mask` in `word` that pass. Given one row, it reads no other's stamps.
    #[inline(always)]
    pub(super) fn keep(&self, test: &RowTest, word: usize, mask: u64) -> u64 {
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
            // SAFETY: several rows are tested at once only if the query is exclusive.
            mask & newer_in_word(&unsafe { column.stamps(signal) }[word * WORD..], since)
        } else {
            0
        }
    }

    pub(super) fn keep_compound(&self, test: &RowTest, word: usize, mask: u64) -> u64 {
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
    pub(super) fn is_newer(
        &self,
        column: &Column,
        signal: Signal,
        row: usize,
        owner: Entity,
    ) -> bool {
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
    pub(super) fn probe(&self, set: &SparseSet, signal: Signal, word: usize, members: u64) -> u64 {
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
}
