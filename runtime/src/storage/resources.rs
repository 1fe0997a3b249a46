//! Resources, each in a column of at most one row.

use std::any::TypeId;

use super::{Column, ColumnType, Step, Storage, loans::LentResource};
use crate::{
    base::{
        entity::Entity,
        memory::PushSparingly,
        tick::{Rebase, Stamp, Stamped},
        type_map::TypeMap,
    },
    component::{Resource, change::Tracking, history::Keeps},
};

#[derive(Default)]
pub(crate) struct Resources {
    /// Invariant: `by_type` gives the index of the column of each type.
    pub columns: Vec<Column>,
    by_type: TypeMap<u32>,
    /// The resources that are out on loan, innermost last. Here a rebase finds their stamps.
    pub lent: Vec<LentResource>,
}

impl Resources {
    /// The column of `R`, if it has a value.
    #[inline]
    pub fn find<R: Resource>(&self) -> Option<&Column> {
        let index = *self.by_type.get(&TypeId::of::<R>())?;
        Some(&self.columns[index as usize]).filter(|column| column.len() != 0)
    }

    /// Whether the type has ever been a resource here.
    #[cfg(feature = "checksum")]
    pub fn knows(&self, id: TypeId) -> bool {
        self.by_type.contains_key(&id)
    }

    /// When the `R` that is out on loan was last written, as simulated time sees it.
    #[inline]
    pub fn lent_stamp<R: Resource>(&self) -> Option<Stamp> {
        let is_ours =
            |lent: &&LentResource| self.by_type.get(&TypeId::of::<R>()) == Some(&lent.index);
        Some(
            self.lent
                .iter()
                .find(is_ours)?
                .row
                .written(R::Tracking::KEEPS),
        )
    }

    pub(super) fn column_at(&mut self, index: u32) -> &mut Column {
        &mut self.columns[index as usize]
    }

    /// The column of the type `id`, if `kind` is that of the type as a resource.
    pub(super) fn column_of_kind(&self, id: TypeId, kind: TypeId) -> Option<&Column> {
        let column = &self.columns[*self.by_type.get(&id)? as usize];
        (column.ty().kind() == kind).then_some(column)
    }
}

impl Storage {
    /// The index of the column of `R`, which is made if there is none.
    pub(super) fn resource_index<R: Resource>(&mut self) -> u32 {
        let Resources {
            columns, by_type, ..
        } = &mut self.resources;
        *by_type.entry(TypeId::of::<R>()).or_insert_with(|| {
            columns.push_sparingly(Column::new(
                ColumnType::of_resource::<R>(),
                Some(&mut self.histories),
            ));
            (columns.len() - 1) as u32
        })
    }

    /// Whether a rewind must know when `R` is inserted or removed. One that stands in for a lent
    /// value will be gone before a rewind is allowed.
    fn logs<R: Resource>(&self, index: u32) -> bool {
        R::Tracking::KEEPS != Keeps::Nothing
            && self.undo.is_recording()
            && self.resources.lent.iter().all(|lent| lent.index != index)
    }

    /// Returns the value that this replaces, unless history keeps it.
    pub(crate) fn insert_resource<R: Resource>(&mut self, value: R, now: Stamp) -> Option<R> {
        let index = self.resource_index::<R>();
        if self.resources.column_at(index).len() == 0 && self.logs::<R>(index) {
            self.undo.note(Step::ResourceAdded(index));
        }
        self.resources.column_at(index).put_only(value, now)
    }

    /// Returns a clone if a checkpoint needs the original.
    pub(crate) fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        self.resources.find::<R>()?;
        let index = self.resource_index::<R>();
        if !self.logs::<R>(index) {
            return self.resources.column_at(index).take_only();
        }
        let column = self.resources.column_at(index);
        let clone = R::Tracking::duplicate(column.only()?);
        self.undo.note(Step::ResourceRemoved(index));
        (self.undo.current()?).keep_removed(column, 0, Entity::PLACEHOLDER);
        clone
    }
}

impl Stamped for Resources {
    fn stamps_in_use(&mut self, found: &mut dyn FnMut(&[Stamp])) {
        (self.columns.iter_mut()).for_each(|column| column.stamps_in_use(found));
        for mut row in self.lent.iter().map(|lent| lent.row) {
            found(&row.all_stamps().map(|stamp| *stamp));
        }
    }

    fn renumber(&mut self, rebase: &Rebase) {
        (self.columns.iter_mut()).for_each(|column| column.renumber(rebase));
        let lent = self.lent.iter_mut().flat_map(|lent| lent.row.all_stamps());
        lent.for_each(|stamp| rebase.apply(stamp));
    }
}
