//! Reads of a world as it was.

use std::{any::TypeId, borrow::Cow, fmt, iter};

use super::{
    Checkpoint,
    cache::PastCache,
    chain::{Chains, Life},
};
use crate::{
    base::{entity::Entity, tick::Stamp},
    component::{History, Resource, history::Serial},
    storage::{Column, ColumnType, Interval, Step},
    world::World,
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
    /// The checkpoint's place among the kept ones.
    place: usize,
    serial: Serial,
    stamp: Stamp,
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
    pub(super) fn new(world: &'w World, place: usize) -> Self {
        let interval = &world.storage.undo().intervals[place];
        Self {
            world,
            place,
            serial: interval.checkpoint,
            stamp: world.stamp_of(interval.tick),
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

    /// Those from the checkpoint to the present.
    fn intervals(&self) -> impl Iterator<Item = &'w Interval> + use<'w> {
        self.world.storage.undo().intervals.range(self.place..)
    }

    /// Whether the entity existed.
    #[must_use]
    pub fn contains(&self, entity: Entity) -> bool {
        let span = self.cache().span(&self.world.storage, entity);
        let since =
            |event: Option<Serial>| event.is_some_and(|checkpoint| checkpoint >= self.serial);
        !since(span.spawned) && (since(span.despawned) || self.world.get_entity(entity).is_ok())
    }

    /// The `T` that the entity had, if it existed and had one.
    #[must_use]
    pub fn get<T: History>(&self, entity: Entity) -> Option<Cow<'w, T>> {
        let chains = Chains::new(self.world, ColumnType::of::<T>());
        self.value(&chains, entity, row_of::<T>(self.world, entity))
    }

    /// The `R` that the world had, if any.
    #[must_use]
    pub fn resource<R: Resource + History>(&self) -> Option<Cow<'w, R>> {
        let present = self
            .world
            .storage
            .resources()
            .find::<R>()
            .map(|column| (column, 0));
        self.value(
            &Chains::new(self.world, ColumnType::of_resource::<R>()),
            Entity::PLACEHOLDER,
            present,
        )
    }

    /// Every entity that had a `T`, and its value: first those that have it still, and then the
    /// others in the order that they lost it.
    pub fn iter<T: History>(&self) -> impl Iterator<Item = (Entity, Cow<'w, T>)> + use<'w, T> {
        let (world, id, stamp) = (self.world, TypeId::of::<T>(), self.stamp);
        let chains = Chains::<T>::new(world, ColumnType::of::<T>());
        let holders: Vec<Entity> = world
            .query_filtered::<Entity, crate::With<T>>()
            .iter(world)
            .collect();
        let present = holders.into_iter().filter_map(move |entity| {
            row_of::<T>(world, entity).map(|(column, row)| (entity, column, row, None))
        });
        let graves = self.intervals().filter_map(move |interval| {
            Some((interval.checkpoint, interval.edits.removed_of(id)?))
        });
        let removed = graves.flat_map(|(serial, grave)| {
            grave
                .owners
                .iter()
                .enumerate()
                .map(move |(row, &entity)| (entity, &grave.column, row, Some((serial, row))))
        });
        present
            .chain(removed)
            .filter_map(move |(entity, column, row, burial)| {
                Some((
                    entity,
                    chains.recover(&chains.life(column, row, burial), stamp)?.0,
                ))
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
        let (past, directory) = (*self, self.world.storage.directory());
        let chains = Chains::<T>::new(self.world, ColumnType::of::<T>());
        let written = chains.lanes().flat_map(|lane| {
            lane.since(self.serial)
                .map(|slot| lane.node(slot).header.owner)
        });
        let mut suspects: Vec<Entity> = written
            .filter_map(|index| Some(directory.occupant(index)?.0))
            .collect();
        for interval in self.intervals() {
            suspects.extend(
                interval
                    .edits
                    .removed_of(chains.kind())
                    .iter()
                    .flat_map(|grave| &grave.owners),
            );
            suspects.extend(interval.edits.steps.iter().filter_map(|step| match *step {
                Step::Spawned(entity) | Step::Moved(entity, _) | Step::SparseAdded(entity, _) => {
                    Some(entity)
                }
                _ => None,
            }));
        }
        suspects.sort_unstable();
        suspects.dedup();
        suspects.into_iter().filter_map(move |entity| {
            let present = row_of::<T>(past.world, entity);
            let life = present.map(|(column, row)| chains.life(column, row, None));
            if life
                .as_ref()
                .is_some_and(|life| life.header.stamp <= past.stamp)
            {
                return None;
            }
            let (old, new) = (
                past.value(&chains, entity, present),
                life.map(|life| life.value),
            );
            (old.is_some() || new.is_some()).then_some(Change { entity, old, new })
        })
    }

    /// Only the present life, or else the first that ended after the checkpoint, can have begun
    /// before it.
    fn value<T: History>(
        &self,
        chains: &Chains<'w, T>,
        owner: Entity,
        present: Option<(&'w Column, usize)>,
    ) -> Option<Cow<'w, T>> {
        let recover = |life| chains.recover(&life, self.stamp).map(|(value, _)| value);
        present
            .and_then(|(column, row)| recover(chains.life(column, row, None)))
            .or_else(|| recover(self.ended_lives(chains, owner, 1).pop()?))
    }

    /// The first `most` of the lives that have ended since the checkpoint.
    fn ended_lives<T: History>(
        &self,
        chains: &Chains<'w, T>,
        owner: Entity,
        most: usize,
    ) -> Vec<Life<'w, T>> {
        let (storage, kind) = (&self.world.storage, chains.kind());
        let life = |(serial, row)| {
            let grave = storage.undo().intervals[storage.undo().place_from(serial)]
                .edits
                .removed_of(kind);
            chains.life(
                &grave.expect("the burial was found there").column,
                row,
                Some((serial, row)),
            )
        };
        self.cache()
            .burials(storage, (kind, owner), self.serial, most)
            .into_iter()
            .map(life)
            .collect()
    }
}

fn row_of<T: History>(world: &World, entity: Entity) -> Option<(&Column, usize)> {
    world.storage.find(
        TypeId::of::<T>(),
        T::SPARSE,
        entity,
        world.storage.directory().locate(entity)?,
    )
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
        let (undo, chains) = (
            self.storage.undo(),
            Chains::<T>::new(self, ColumnType::of::<T>()),
        );
        let mut lives = Vec::new();
        if undo.is_recording() {
            lives = Past::new(self, 0).ended_lives(&chains, entity, usize::MAX);
            lives.extend(
                row_of::<T>(self, entity).map(|(column, row)| chains.life(column, row, None)),
            );
        }
        // Both count the checkpoints that are still to be asked about a life.
        let before = move |written: Stamp| {
            undo.intervals
                .partition_point(|interval| self.stamp_of(interval.tick) < written)
        };
        let before_end = move |life: &Life<'_, T>| match life.burial {
            Some((serial, _)) => undo.place_from(serial) + 1,
            None => before(life.header.stamp),
        };
        let mut left = lives.last().map_or(0, before_end);
        iter::from_fn(move || {
            loop {
                let life = lives.last()?;
                if let Some(past) = left.checked_sub(1).map(|place| Past::new(self, place))
                    && let Some((value, written)) = chains.recover(life, past.stamp)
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
