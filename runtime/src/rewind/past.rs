//! Reads of a world as it was.

use std::{borrow::Cow, fmt, iter};

use super::{Checkpoint, cache::PastCache, chain::Life};
use crate::{
    With,
    base::{entity::Entity, tick::Stamp},
    component::{Disabled, History, Resource, history::Serial},
    query::Allow,
    world::{HistoryView, World},
};

/// A world as it was at a checkpoint. Reading it leaves the present as it is.
///
/// A value is borrowed, unless it must be put together from kept fields.
///
/// ```
/// # use pagemark::prelude::*;
/// #[derive(Component, Clone)]
/// #[component(history)]
/// struct Health(u32);
///
/// let mut world = World::new();
/// let hero = world.spawn(Health(10)).id();
/// let before = world.checkpoint();
/// world.get_mut::<Health>(hero).unwrap().0 = 4;
///
/// let past = world.past(before)?;
/// assert_eq!(past.get::<Health>(hero).unwrap().0, 10);
/// let change = past.changes::<Health>().next().unwrap();
/// assert_eq!((change.old.unwrap().0, change.new.unwrap().0), (10, 4));
/// # Ok::<(), HistoryError>(())
/// ```
#[derive(Clone, Copy)]
pub struct Past<'w> {
    world: &'w World,
    pub(super) serial: Serial,
    pub(super) stamp: Stamp,
}

/// How one entity's `T` differs between a checkpoint and the present.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change<'w, T: Clone> {
    /// Whose `T` it is.
    pub entity: Entity,
    /// The value at the checkpoint. `None` if it has been added since.
    pub old: Option<Cow<'w, T>>,
    /// The present value. `None` if it has been removed, or the entity despawned.
    pub new: Option<&'w T>,
}

impl<'w> Past<'w> {
    /// The kept checkpoint with this index, counted from the oldest.
    pub(super) fn new(world: &'w World, index: usize) -> Self {
        let checkpoint = world.storage.undo().nth_checkpoint(index);
        let (serial, tick) = checkpoint.expect("the checkpoint is kept");
        let stamp = world.stamp_of(tick);
        Self {
            world,
            serial,
            stamp,
        }
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            world: self.world.id(),
            serial: self.serial,
        }
    }

    fn cache(&self) -> &'w PastCache {
        self.world.resource()
    }

    /// Whether the entity existed.
    #[must_use]
    pub fn contains(&self, entity: Entity) -> bool {
        let storage = &self.world.storage;
        let span = self
            .cache()
            .current(storage)
            .lifespan(storage, entity, self.serial);
        let since =
            |event: Option<Serial>| event.is_some_and(|checkpoint| checkpoint >= self.serial);
        !since(span.spawned) && (since(span.despawned) || self.world.get_entity(entity).is_ok())
    }

    /// The `T` that the entity had, if it existed and had one.
    #[must_use]
    pub fn get<T: History>(&self, entity: Entity) -> Option<Cow<'w, T>> {
        self.value(&HistoryView::of_component(self.world), entity)
    }

    /// The `R` that the world had, if any.
    #[must_use]
    pub fn resource<R: Resource + History>(&self) -> Option<Cow<'w, R>> {
        self.value(&HistoryView::of_resource(self.world), Entity::PLACEHOLDER)
    }

    /// Every entity that had a `T`, and its value: first those that have it still, and then the
    /// others in the order that they lost it.
    pub fn iter<T: History>(&self) -> impl Iterator<Item = (Entity, Cow<'w, T>)> + use<'w, T> {
        let (world, stamp) = (self.world, self.stamp);
        let view = HistoryView::<T>::of_component(world);
        let holders = Vec::from_iter(
            world
                .query_filtered::<Entity, (With<T>, Allow<Disabled>)>()
                .iter(world),
        );
        let removed = world.storage.undo().removed_since(view.kind, self.serial);
        (holders.into_iter().map(|entity| (entity, None)))
            .chain(removed.map(|(entity, at)| (entity, Some(at))))
            .filter_map(move |(entity, end)| {
                let life = match end {
                    Some(at) => Life::ended(&view, at),
                    None => Life::present(&view, entity)?,
                };
                Some((entity, life.recover(&view, stamp)?.0))
            })
    }

    /// Each entity whose `T` has been written, added or removed since the checkpoint, ascending.
    /// The time this takes grows with the changes, and not with the world.
    ///
    /// Values are not compared, so `old` and `new` are equal after a write of the same value.
    ///
    /// It sets the checkpoint against the present, and omits a `T` that came and went between them.
    /// So it brings up to date only a copy that is exactly at the checkpoint. One that has had
    /// later updates, such as a client whose acknowledgement is in flight, would keep that `T`.
    pub fn changes<T: History>(&self) -> impl Iterator<Item = Change<'w, T>> + use<'w, T> {
        let (past, storage) = (*self, &self.world.storage);
        let view = HistoryView::<T>::of_component(self.world);
        let mut removed = Vec::from_iter(storage.undo().removed_since(view.kind, self.serial));
        // It is stable, so each entity keeps its first removal.
        removed.sort_by_key(|&(entity, _)| entity);
        removed.dedup_by_key(|&mut (entity, _)| entity);
        let mut candidates: Vec<Entity> = (view.written_since(self.serial))
            .filter_map(|index| Some(storage.directory().occupant(index)?.0))
            .chain(removed.iter().map(|&(entity, _)| entity))
            .collect();
        view.add_gainers(self.serial, self.stamp, &mut candidates);
        candidates.sort_unstable();
        candidates.dedup();
        let mut removed = removed.into_iter().peekable();
        candidates.into_iter().filter_map(move |entity| {
            let first_removal = removed.next_if(|&(owner, _)| owner == entity);
            let present = Life::present(&view, entity);
            if (present.as_ref()).is_some_and(|life| life.header.stamp <= past.stamp) {
                return None;
            }
            let new = present.as_ref().map(|life| life.value);
            let old = past.recover(&view, present, || {
                Some(Life::ended(&view, first_removal?.1))
            });
            (old.is_some() || new.is_some()).then_some(Change { entity, old, new })
        })
    }

    fn value<T: History>(&self, view: &HistoryView<'w, T>, owner: Entity) -> Option<Cow<'w, T>> {
        let first_ended = || self.ended_lives(view, owner, 1).pop();
        self.recover(view, Life::present(view, owner), first_ended)
    }

    /// Only the present life, or else the first that ended after the checkpoint, can have begun
    /// before it.
    fn recover<T: History>(
        &self,
        view: &HistoryView<'w, T>,
        present: Option<Life<'w, T>>,
        first_ended: impl FnOnce() -> Option<Life<'w, T>>,
    ) -> Option<Cow<'w, T>> {
        let recover = |life: Life<'w, T>| Some(life.recover(view, self.stamp)?.0);
        (present.and_then(recover)).or_else(|| recover(first_ended()?))
    }

    /// The first `most` of the lives that have ended since the checkpoint.
    fn ended_lives<T: History>(
        &self,
        view: &HistoryView<'w, T>,
        owner: Entity,
        most: usize,
    ) -> Vec<Life<'w, T>> {
        let mut indexes = self.cache().current(&self.world.storage);
        let removed = indexes.removed(&self.world.storage, (view.kind, owner), self.serial);
        Vec::from_iter(removed.take(most).map(|at| Life::ended(view, at)))
    }
}

impl World {
    /// The old values of the entity's `T` that are kept, newest first, each with the last
    /// checkpoint that has it. The present value is not among them, and the entity may be dead.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// #[derive(Component, Clone)]
    /// #[component(history)]
    /// struct Health(u32);
    ///
    /// let mut world = World::new();
    /// let hero = world.spawn(Health(10)).id();
    /// for _ in 0..3 {
    ///     world.checkpoint();
    ///     world.get_mut::<Health>(hero).unwrap().0 -= 1;
    /// }
    /// let old: Vec<u32> = world.versions::<Health>(hero).map(|(_, health)| health.0).collect();
    /// assert_eq!(old, [8, 9, 10]);
    /// ```
    pub fn versions<T: History>(
        &self,
        entity: Entity,
    ) -> impl Iterator<Item = (Checkpoint, Cow<'_, T>)> {
        let (undo, view) = (self.storage.undo(), HistoryView::<T>::of_component(self));
        let mut lives = Vec::new();
        if undo.is_recording() {
            lives = Past::new(self, 0).ended_lives(&view, entity, usize::MAX);
            lives.extend(Life::present(&view, entity));
        }
        // Both count the oldest checkpoints, at which a life may have had a value not yet given.
        let before = move |written: Stamp| undo.count_early(|tick| self.stamp_of(tick) < written);
        let before_end = move |life: &Life<'_, T>| match life.end {
            Some(at) => undo.place_from(at.checkpoint) + 1,
            None => before(life.header.stamp),
        };
        let mut left = lives.last().map_or(0, before_end);
        iter::from_fn(move || {
            loop {
                let life = lives.last()?;
                if let Some(past) = left.checked_sub(1).map(|index| Past::new(self, index))
                    && let Some((value, written)) = life.recover(&view, past.stamp)
                {
                    left = before(written);
                    return Some((past.checkpoint(), value));
                }
                lives.pop();
                left = lives.last().map_or(0, before_end);
            }
        })
    }
}

impl fmt::Debug for Past<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Past").field(&self.checkpoint()).finish()
    }
}
