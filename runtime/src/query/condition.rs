//! What a query asks of an entity, and what is left to ask of each row once its table is known.

use std::any::TypeId;

use crate::{
    component::{TypeKey, change::Signal},
    storage::{ColumnAddress, Table},
};

/// A query's filter, together with the components that its data needs.
#[derive(Clone, Debug)]
pub enum Condition {
    Has(TypeKey),
    Lacks(TypeKey),
    /// Has the component, with a stamp that the reader has not seen.
    Newer(TypeKey, Signal),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

#[repr(u8)]
pub(crate) enum RowTest {
    Always,
    Newer {
        signal: Signal,
        column: ColumnAddress,
    },
    InSparse(TypeId),
    NotInSparse(TypeId),
    NewerInSparse(TypeId, Signal),
    /// Two or more tests.
    All(Box<[RowTest]>),
    /// Two or more tests.
    Any(Box<[RowTest]>),
}

impl RowTest {
    /// Whether it asks about a sparse component.
    pub fn has_sparse(&self) -> bool {
        match self {
            Self::Always | Self::Newer { .. } => false,
            Self::InSparse(_) | Self::NotInSparse(_) | Self::NewerInSparse(..) => true,
            Self::All(tests) | Self::Any(tests) => tests.iter().any(Self::has_sparse),
        }
    }
}

impl Condition {
    pub(crate) const ALWAYS: Self = Self::All(Vec::new());

    /// What all of `members` ask, without the nesting that tuples give. Each table evaluates it anew.
    pub(super) fn all_of(members: impl IntoIterator<Item = Self>) -> Self {
        fn flatten(condition: Condition, flat: &mut Vec<Condition>) {
            match condition {
                Condition::All(inner) => inner.into_iter().for_each(|it| flatten(it, flat)),
                other => flat.push(other),
            }
        }
        let mut flat = Vec::new();
        members.into_iter().for_each(|it| flatten(it, &mut flat));
        <[Self; 1]>::try_from(flat).map_or_else(Self::All, |[only]| only)
    }

    pub(super) fn tests_stamps(&self) -> bool {
        match self {
            Self::Has(_) | Self::Lacks(_) => false,
            Self::Newer(..) => true,
            Self::All(members) | Self::Any(members) => members.iter().any(Self::tests_stamps),
        }
    }

    /// `None` if no row of `table` can ever pass.
    pub(crate) fn for_table(&self, table: &Table) -> Option<RowTest> {
        match *self {
            Self::Has(key) if key.sparse => Some(RowTest::InSparse(key.id)),
            Self::Lacks(key) if key.sparse => Some(RowTest::NotInSparse(key.id)),
            Self::Newer(key, signal) if key.sparse => Some(RowTest::NewerInSparse(key.id, signal)),
            Self::Has(key) => table.column_of(key.id).map(|_| RowTest::Always),
            Self::Lacks(key) => table.column_of(key.id).is_none().then_some(RowTest::Always),
            Self::Newer(key, signal) => table.column_of(key.id).map(|_| RowTest::Newer {
                column: table.column_address(key.id),
                signal,
            }),
            Self::All(ref members) => {
                let mut tests = Vec::new();
                for member in members {
                    match member.for_table(table)? {
                        RowTest::Always => {}
                        RowTest::All(inner) => tests.extend(inner),
                        test => tests.push(test),
                    }
                }
                // A test of a sparse value's stamp also asks whether there is one.
                let stamped = Vec::from_iter(tests.iter().filter_map(|test| match *test {
                    RowTest::NewerInSparse(id, _) => Some(id),
                    _ => None,
                }));
                tests.retain(|test| !matches!(test, RowTest::InSparse(id) if stamped.contains(id)));
                Some(combine(tests, RowTest::All).unwrap_or(RowTest::Always))
            }
            Self::Any(ref members) => {
                let mut tests = Vec::new();
                for test in members.iter().filter_map(|member| member.for_table(table)) {
                    match test {
                        RowTest::Always => return Some(test),
                        RowTest::Any(inner) => tests.extend(inner),
                        test => tests.push(test),
                    }
                }
                combine(tests, RowTest::Any)
            }
        }
    }
}

fn combine(mut tests: Vec<RowTest>, several: fn(Box<[RowTest]>) -> RowTest) -> Option<RowTest> {
    if tests.len() > 1 {
        Some(several(tests.into()))
    } else {
        tests.pop()
    }
}
