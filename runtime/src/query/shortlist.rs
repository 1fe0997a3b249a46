//! Tells a query with many tables which of them it must visit.

use std::any::TypeId;

use super::{
    condition::{Condition, RowTest},
    plan::Match,
};
use crate::{
    base::tick::Stamp,
    component::change::{Signal, TypeBound},
    storage::{Storage, Table, Tables},
};

/// Stamps that the query tests.
pub(super) enum Source {
    /// Those of a type that has many tables, and so keeps bounds.
    Tables(TypeId, Signal, TypeBound),
    Sparse(TypeId, Signal),
}

/// Invariant: a match that is not in `always` has a row that passes only if one of `sources` has a
/// newer stamp for that row.
#[derive(Default)]
pub(super) struct Shortlist {
    pub sources: Vec<Source>,
    /// Indexes of matches, ascending.
    pub always: Vec<u32>,
}

impl Shortlist {
    /// Catches up with `matches`, of which the first `kept` are as they were at the last call.
    pub fn update(
        &mut self,
        condition: &Condition,
        tables: &Tables,
        matches: &[Match],
        mut kept: usize,
    ) {
        condition.for_each_leaf(&mut |leaf| {
            let Condition::Newer(key, signal) = *leaf else {
                return;
            };
            let source = if self.has_source(key.id, signal) {
                None
            } else if key.sparse {
                Some(Source::Sparse(key.id, signal))
            } else {
                let bound = (tables.with_column(key.id)).and_then(|it| it.bound(signal));
                bound.map(|bound| Source::Tables(key.id, signal, bound.clone()))
            };
            if let Some(source) = source {
                self.sources.push(source);
                kept = 0;
            }
        });
        (self.always).truncate(
            self.always
                .partition_point(|&index| (index as usize) < kept),
        );
        for (index, found) in matches.iter().enumerate().skip(kept) {
            if !self.needs_a_source(&found.test, &tables[found.table]) {
                self.always.push(index as u32);
            }
        }
    }

    fn has_source(&self, id: TypeId, signal: Signal) -> bool {
        self.sources.iter().any(|source| match *source {
            Source::Tables(ty, of, _) | Source::Sparse(ty, of) => (ty, of) == (id, signal),
        })
    }

    /// Whether `test` fails for each row of `table` for which no source has a newer stamp.
    fn needs_a_source(&self, test: &RowTest, table: &Table) -> bool {
        match test {
            RowTest::Always | RowTest::InSparse(_) | RowTest::NotInSparse(_) => false,
            RowTest::NewerInSparse(..) => true,
            RowTest::Newer { signal, column } => (table.columns().iter())
                .any(|it| std::ptr::eq(it, column.0) && self.has_source(it.id(), *signal)),
            RowTest::All(tests) => tests.iter().any(|test| self.needs_a_source(test, table)),
            RowTest::Any(tests) => tests.iter().all(|test| self.needs_a_source(test, table)),
        }
    }

    /// Whether no table needs a visit.
    #[inline(never)]
    pub fn is_empty(&self, storage: &Storage, since: Stamp) -> bool {
        self.always.is_empty() && !self.sources.iter().any(|it| it.is_touched(storage, since))
    }
}

impl Source {
    /// Whether any of its stamps may be after `since`.
    #[inline]
    pub fn is_touched(&self, storage: &Storage, since: Stamp) -> bool {
        match *self {
            Self::Tables(_, _, ref bound) => bound.get() > since,
            Self::Sparse(id, signal) => (storage.sparse().find(id))
                .is_some_and(|set| set.column().summary(signal).latest() > since),
        }
    }
}
