//! Resources, each in a column of at most one row.
#![expect(unsafe_code, reason = "edits a column")]

use std::any::TypeId;

use super::{Column, ColumnType, column::RowStamps};
use crate::{
    component::Resource,
    tick::{Rebase, Stamp, Stamped},
    type_map::TypeMap,
};

#[derive(Default)]
pub(crate) struct Resources {
    /// Invariant: `by_type` gives the place of the column of each type.
    columns: Vec<Column>,
    by_type: TypeMap<u32>,
    /// The stamps of the resources that are out on loan, innermost last. Here a rebase finds them.
    lent: Vec<RowStamps>,
}

impl Resources {
    /// The column of `R`, if it has a value.
    #[inline]
    pub fn find<R: Resource>(&self) -> Option<&Column> {
        let place = *self.by_type.get(&TypeId::of::<R>())?;
        Some(&self.columns[place as usize]).filter(|column| column.len() != 0)
    }

    fn column_mut<R: Resource>(&mut self) -> &mut Column {
        let place = *self.by_type.entry(TypeId::of::<R>()).or_insert_with(|| {
            self.columns.push(Column::new(ColumnType::of::<R>()));
            (self.columns.len() - 1) as u32
        });
        &mut self.columns[place as usize]
    }

    /// Returns the value that this replaces.
    pub fn insert<R: Resource>(
        &mut self,
        value: R,
        [added, changed]: RowStamps,
        now: Stamp,
    ) -> Option<R> {
        let column = self.column_mut::<R>();
        if column.len() != 0 {
            // SAFETY: the column is of `R`, and has the row.
            return Some(unsafe { column.replace(0, value, now) });
        }
        column.reserve_one();
        // SAFETY: the column is of `R`, and has room.
        unsafe { column.push(value, [added, changed]) };
        None
    }

    pub fn remove<R: Resource>(&mut self) -> Option<(R, RowStamps)> {
        self.find::<R>()?;
        let column = self.column_mut::<R>();
        // SAFETY: the column is of `R`, and has the row.
        let (stamps, value) = unsafe { (column.evict(0, true), column.take_evicted()) };
        Some((value, stamps.expect("resources are tracked")))
    }

    /// Removes `R` until `give_back`.
    pub fn lend<R: Resource>(&mut self) -> Option<(R, RowStamps)> {
        self.remove().inspect(|&(_, stamps)| self.lent.push(stamps))
    }

    /// Ends the innermost loan. Returns a value that was inserted meanwhile.
    pub fn give_back<R: Resource>(&mut self, value: R, written: bool, now: Stamp) -> Option<R> {
        let [added, changed] = self.lent.pop().unwrap_or([now; 2]);
        self.insert(value, [added, if written { now } else { changed }], now)
    }
}

impl Stamped for Resources {
    fn stamps_in_use(&self, found: &mut dyn FnMut(&[Stamp])) {
        self.columns
            .iter()
            .for_each(|column| column.stamps_in_use(found));
        found(self.lent.as_flattened());
    }

    fn renumber(&mut self, rebase: &Rebase) {
        self.columns
            .iter_mut()
            .for_each(|column| column.renumber(rebase));
        self.lent
            .as_flattened_mut()
            .iter_mut()
            .for_each(|stamp| rebase.apply(stamp));
    }
}
