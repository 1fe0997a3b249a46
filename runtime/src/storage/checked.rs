//! For unit tests: a check of the storage's invariants, and values that know when they are dropped.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use super::Storage;
use crate::{
    base::entity::Location,
    component::{
        Component,
        change::{Kept, RowTracked},
    },
};

/// Panics if it is dropped twice.
pub(crate) struct Owned<const SPARSE: bool>(Arc<()>, AtomicBool);

impl<const SPARSE: bool> Owned<SPARSE> {
    /// `count` has one more owner for as long as the value lives.
    pub fn new(count: &Arc<()>) -> Self {
        Self(Arc::clone(count), AtomicBool::new(false))
    }
}

impl<const SPARSE: bool> Clone for Owned<SPARSE> {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl<const SPARSE: bool> Drop for Owned<SPARSE> {
    fn drop(&mut self) {
        assert!(!self.1.swap(true, Relaxed));
    }
}

impl<const SPARSE: bool> Component for Owned<SPARSE> {
    type Tracking = Kept<RowTracked, false, false>;
    const SPARSE: bool = SPARSE;
}

impl Storage {
    pub(crate) fn assert_whole(&self) {
        let (mut rows, mut marked) = (0, 0);
        for (table, id) in self.tables.all().iter().zip(0..) {
            assert!(table.columns().iter().all(|it| it.len() == table.len()));
            for (&entity, row) in table.entities().iter().zip(0..) {
                let location = Location { table: id, row };
                assert_eq!(self.directory.locate(entity), Some(location));
            }
            for presence in table.presences.iter() {
                let mut row = 0;
                while let Some(present) = presence.rows.first_from(row) {
                    let set = &self.sparse[presence.set];
                    assert!(set.row_of(table.entities()[present]).is_some());
                    (row, marked) = (present + 1, marked + 1);
                }
            }
            rows += table.len();
        }
        let indexes = 0..self.directory.indexes() as u32;
        let live = indexes.filter_map(|index| self.directory.occupant(index));
        assert_eq!(live.count(), rows);
        assert_eq!(
            self.sparse.columns().map(|it| it.len()).sum::<usize>(),
            marked
        );
    }
}
