//! Reading the world as it was at a point in the order of events.

use std::{borrow::Cow, fmt};

use super::{Timeline, cells::LIFE, order::Order, records::Records, store::Store};
use crate::{Component, Entity, History, component::history::KeptNode};

impl Records {
    /// Whether the entity existed just before `from`, which is not forgotten.
    #[inline]
    pub fn existed(&mut self, store: &Store, entity: Entity, from: Order) -> bool {
        let (directory, index) = (store.world.storage.directory(), entity.index() as u32);
        if directory.holder(index) != Some(entity) {
            return false;
        }
        let cell = self.recover(store, (LIFE, index), false);
        let changes = cell.map_or(0, |cell| cell.writes_from(from).len());
        directory.locate(entity).is_some() == changes.is_multiple_of(2)
    }

    /// The nodes that lead from an entity's latest `T` back to the one just before `from`, when the
    /// entity `existed`. They are newest first, and only the first can hold a whole value.
    pub fn first_writes<'s, T: Component>(
        &mut self,
        store: &'s Store,
        entity: Entity,
        from: Order,
    ) -> impl Iterator<Item = KeptNode<'s>> + use<'s, T> {
        let kind = self.cells.kind_of::<T>();
        let cell = self.recover(store, (kind, entity.index() as u32), false);
        let links = cell.map(|cell| cell.writes.first_writes(cell.count_writes_before(from)));
        let follow = move |link| {
            store
                .old
                .follow(kind, link)
                .expect("`from` is not forgotten")
        };
        links.into_iter().flatten().map(follow)
    }
}

/// The world of a timeline as it was at one time. See [`Timeline::past`].
#[derive(Clone, Copy)]
pub struct Moment<'t> {
    pub(super) timeline: &'t Timeline,
    /// Invariant: it is not before the timeline's floor.
    pub(super) from: Order,
}

impl<'t> Moment<'t> {
    /// Whether the entity existed.
    #[must_use]
    pub fn contains(&self, entity: Entity) -> bool {
        let Timeline { store, records, .. } = self.timeline;
        records.borrow_mut().existed(store, entity, self.from)
    }

    /// The `T` that the entity had. It is borrowed, unless it is put together from kept fields.
    #[must_use]
    pub fn get<T: History>(&self, entity: Entity) -> Option<Cow<'t, T>> {
        if !self.contains(entity) {
            return None;
        }
        let Timeline { store, records, .. } = self.timeline;
        let writes = (records.borrow_mut()).first_writes::<T>(store, entity, self.from);
        store.value_before(entity, writes)
    }

    /// Each entity that had a `T`, in ascending order. It looks at every id.
    pub fn iter<T: History>(&self) -> impl Iterator<Item = (Entity, Cow<'t, T>)> + use<'t, T> {
        let (this, directory) = (*self, self.timeline.world().storage.directory());
        (0..directory.indexes() as u32)
            .filter_map(|index| directory.holder(index))
            .filter_map(move |entity| Some((entity, this.get(entity)?)))
    }
}

impl fmt::Debug for Moment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Moment").field(&self.from.time).finish()
    }
}
