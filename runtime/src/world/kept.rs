//! Typed views of rows and their old values, for the features that are built on history.
#![expect(unsafe_code, reason = "makes references into columns and recorders")]

use std::{any::TypeId, marker::PhantomData};

use super::World;
use crate::{
    base::{
        entity::Entity,
        tick::{NEVER, Stamp},
    },
    component::{
        History, Resource, assert_mutable,
        change::{Bits, Mode, Mut, Signal, Tracking, WORD},
        history::{FieldsHeader, Header, KeptNode, Link, Recorder, Serial, SideHistory},
    },
    storage::{Column, ColumnType, RemovedAt, View},
};

type FindRow = fn(&World, Entity) -> Option<(&Column, usize)>;

/// The present, removed and old values of `T`, as a component or as a resource.
pub(crate) struct HistoryView<'w, T> {
    pub world: &'w World,
    /// The [`ColumnType::kind`] of the columns.
    pub kind: TypeId,
    find_row: FindRow,
    recorders: Vec<&'w Recorder>,
    of: PhantomData<&'w T>,
}

impl<'w, T: History> HistoryView<'w, T> {
    pub fn of_component(world: &'w World) -> Self {
        Self::new(world, ColumnType::of::<T>().kind(), |world, entity| {
            let location = world.storage.directory().locate(entity)?;
            (world.storage).find(TypeId::of::<T>(), T::SPARSE, entity, location)
        })
    }

    /// Its only owner is `Entity::PLACEHOLDER`.
    pub fn of_resource(world: &'w World) -> Self
    where
        T: Resource,
    {
        Self::new(world, ColumnType::of_resource::<T>().kind(), |world, _| {
            Some((world.storage.resources().find::<T>()?, 0))
        })
    }

    fn new(world: &'w World, kind: TypeId, find_row: FindRow) -> Self {
        let history = world.storage.histories().find(kind).into_iter();
        // SAFETY: the borrow of the world keeps writers away.
        let recorders = history.flat_map(|history| unsafe { history.recorders() });
        Self {
            world,
            kind,
            find_row,
            recorders: recorders.collect(),
            of: PhantomData,
        }
    }

    fn read(&self, (column, row): (&'w Column, usize)) -> (&'w T, Header) {
        assert!(column.id() == TypeId::of::<T>() && row < column.len());
        // SAFETY: both were checked, a `History` type has headers, and the column is of the world,
        // whose borrow keeps writers away.
        unsafe { (&*column.value_at(row).cast(), *column.header_at(row)) }
    }

    pub fn present(&self, owner: Entity) -> Option<(&'w T, Header)> {
        (self.find_row)(self.world, owner).map(|row| self.read(row))
    }

    /// # Panics
    /// If no value of this kind was removed there.
    pub fn removed(&self, at: RemovedAt) -> (&'w T, Header) {
        let column = self.world.storage.undo().removed_column(self.kind, at);
        self.read((column.expect("a value was removed there"), at.row))
    }

    /// The node that `link` names, unless it is forgotten.
    pub fn follow(&self, link: Link) -> Option<KeptNode<'w>> {
        (self.recorders.iter()).find_map(|recorder| KeptNode::find(recorder, link))
    }

    /// The index of the entity of each node that was kept after `checkpoint`.
    pub fn written_since(&self, checkpoint: Serial) -> impl Iterator<Item = u32> {
        let lanes = self.recorders.iter().flat_map(|recorder| recorder.lanes());
        (lanes.flat_map(move |(lane, _)| lane.runs(lane.since(checkpoint))))
            .flat_map(|(headers, _)| headers.iter().map(|header| header.owner))
    }

    /// Appends each entity that has gained its component `T` since `checkpoint`, which has `stamp`,
    /// and perhaps others. They come from the rows' stamps, or from the undo log if that is shorter.
    pub fn add_gainers(&self, checkpoint: Serial, stamp: Stamp, found: &mut Vec<Entity>) {
        /// About so many stamps are scanned in the time that one step of the log takes.
        const STAMPS_PER_STEP: usize = 64;
        let (storage, id) = (&self.world.storage, TypeId::of::<T>());
        let mut newer = Vec::new();
        let mut offer = |column: &'w Column, owners: &'w [Entity]| {
            if column.summary(Signal::Added).latest() > stamp {
                newer.push((column, owners));
            }
        };
        if let Some(set) = storage.sparse().find(id) {
            offer(set.column(), set.entities());
        } else if let Some(columns) = storage.tables().with_column(id) {
            columns.for_each_candidate(Signal::Added, stamp, |table, column| {
                let table = &storage.tables()[table];
                offer(&table.columns()[column], table.entities());
            });
        }
        let rows_per_stamp = match T::Tracking::MODE {
            Mode::Pages { shift } => WORD << shift,
            Mode::Untracked | Mode::Rows => 1,
        };
        let stamps = newer
            .iter()
            .map(|(column, _)| column.len() / rows_per_stamp);
        let cost = newer.len() + stamps.sum::<usize>() / STAMPS_PER_STEP;
        if cost > storage.undo().steps_since(checkpoint) {
            return found.extend(storage.undo().gainers_since(checkpoint));
        }
        for (column, owners) in newer {
            let add = |word, mask| found.extend(Bits(mask).map(|bit| owners[word * WORD + bit]));
            // SAFETY: the borrow of the world keeps writers away.
            unsafe {
                let summary = column.summary(Signal::Added).reader();
                summary.for_each_newer(column.stamps(Signal::Added), stamp, add);
            }
        }
    }
}

/// Why [`World::exclusive_row`] found no row.
#[derive(PartialEq, Eq)]
pub(crate) enum NoRow {
    NoEntity,
    NoComponent,
}

/// Invariant: the view has `row`, and its world is borrowed exclusively for `'w`.
pub(crate) struct ExclusiveRow<'w, T> {
    view: View<'w, T>,
    row: usize,
}

impl World {
    #[inline(always)]
    pub(crate) fn exclusive_row<T: History>(
        &mut self,
        entity: Entity,
    ) -> Result<ExclusiveRow<'_, T>, NoRow> {
        const { assert_mutable::<T>() };
        let storage = &self.storage;
        let location = storage.directory().locate(entity).ok_or(NoRow::NoEntity)?;
        let found = storage.find_with_owners(TypeId::of::<T>(), T::SPARSE, entity, location);
        let (column, owners, row) = found.ok_or(NoRow::NoComponent)?;
        // SAFETY: the column was found by the type, in this world, and came with its owners.
        let view = unsafe { View::new(column, owners, self.window()) };
        Ok(ExclusiveRow { view, row })
    }
}

impl<'w, T: History> ExclusiveRow<'w, T> {
    /// A `Mut` that keeps the old value in `history`, on the chain at `head`, under `writer`.
    #[inline(always)]
    pub fn kept_in(
        self,
        history: &'w mut SideHistory,
        head: &'w mut FieldsHeader,
        writer: u32,
    ) -> Mut<'w, T> {
        // To the recorder, a row with this stamp has not been kept yet.
        (head.header.stamp, head.header.owner) = (NEVER, writer);
        // SAFETY: the invariant. `target` checks the type and reserves a slot, and what it points
        // to is borrowed for `'w`.
        unsafe { self.view.get_kept_by(self.row, history.target::<T>(head)) }
    }
}
