//! Spawning and despawning, and edits of many entities at once.

use std::{
    fmt,
    iter::{Copied, FusedIterator},
    slice,
};

use super::{EntityWorldMut, Flush, World, lifecycle::needs_world_to_insert};
use crate::{
    base::entity::Entity,
    storage::{
        EditKind, Parts,
        bundle::{Bundle, Shape},
    },
};

impl World {
    /// Makes an entity with the components of `bundle`, and those that they require.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> EntityWorldMut<'_> {
        self.spawn_shaped(None, &B::shape(), bundle, Flush::Now)
    }

    #[inline(always)]
    fn spawn_shaped<B, S: Shape<B>>(
        &mut self,
        reserved: Option<Entity>,
        shape: &S,
        bundle: B,
        flush: Flush,
    ) -> EntityWorldMut<'_> {
        let (entity, location) = if const { needs_world_to_insert::<B, S>() } {
            self.spawn_slowly(reserved, shape, bundle, flush)
        } else if self.storage.may_be_slow::<S::Parts>(EditKind::Spawn) {
            std::hint::cold_path();
            self.spawn_slowly(reserved, shape, bundle, flush)
        } else {
            let now = self.clock.now_for_writing();
            (self.storage).spawn_plainly(reserved, shape.split(bundle), now)
        };
        EntityWorldMut::new(self, entity, location)
    }

    /// Spawns under an id from `Directory::reserve_id`, if it is still reserved. A flush must follow.
    #[inline]
    pub(crate) fn spawn_reserved<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        if self.storage.directory().is_reserved(entity) {
            self.spawn_shaped(Some(entity), &B::shape(), bundle, Flush::Later);
        }
    }

    /// Makes an entity with no components.
    #[inline]
    pub fn spawn_empty(&mut self) -> EntityWorldMut<'_> {
        self.spawn_shaped(None, &<()>::shape(), (), Flush::Later)
    }

    /// Whether a batch of spawns or inserts of `B` must go through the world one by one.
    #[inline(always)]
    fn gains_slowly<B, S: Shape<B>>(&mut self, _: &S) -> bool {
        needs_world_to_insert::<B, S>() || self.storage.needs_world::<S::Parts>()
    }

    /// Makes an entity for each bundle, much faster than a loop of [`spawn`](Self::spawn).
    ///
    /// All are spawned before this returns, whether or not their ids are read. If the iterator
    /// panics, the entities before that stay.
    pub fn spawn_batch<I: IntoIterator<Item: Bundle>>(&mut self, bundles: I) -> SpawnedBatch<'_> {
        let shape = I::Item::shape();
        if self.gains_slowly(&shape) {
            return SpawnedBatch(self.spawn_each(&shape, bundles.into_iter()).iter().copied());
        }
        let batch = bundles.into_iter().map(|bundle| shape.split(bundle));
        SpawnedBatch(
            self.storage
                .spawn_batch(batch, self.clock.now_for_writing())
                .iter()
                .copied(),
        )
    }

    /// Removes an entity and drops its components. Returns whether it existed.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> bool {
        self.despawn_then(entity, Flush::Now)
    }

    #[inline(always)]
    pub(crate) fn despawn_then(&mut self, entity: Entity, flush: Flush) -> bool {
        if self.storage.despawns_are_plain() {
            self.storage.despawn_plainly(entity)
        } else {
            std::hint::cold_path();
            self.despawn_slowly(entity, flush)
        }
    }

    /// Despawns each of `entities` that exists, and returns how many did. Their `reclaim` values
    /// go to the reclaimer together. For scattered entities, it is faster than a loop.
    pub fn despawn_batch(&mut self, entities: impl IntoIterator<Item = Entity>) -> usize {
        if self.storage.any_despawn_needs_world() {
            return self.despawn_each(entities.into_iter());
        }
        self.storage.despawn_batch(entities.into_iter())
    }

    /// [Inserts](EntityWorldMut::insert) each bundle into its entity, in order. For scattered
    /// entities, it is faster than a loop.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// # #[derive(Component)] struct Burning(u32);
    /// let mut world = World::new();
    /// let [oak, elm] = [(); 2].map(|()| world.spawn_empty().id());
    /// world.insert_batch([oak, elm].map(|tree| (tree, Burning(5))));
    /// world.remove_batch::<Burning>([oak]);
    /// assert!(world.entity(elm).contains::<Burning>() && !world.entity(oak).contains::<Burning>());
    /// ```
    ///
    /// # Panics
    /// If an entity does not exist, after making the other inserts.
    #[track_caller]
    pub fn insert_batch<B: Bundle>(&mut self, inserts: impl IntoIterator<Item = (Entity, B)>) {
        let mut listed = 0;
        let made = self.try_insert_batch(inserts.into_iter().inspect(|_| listed += 1));
        assert_all_made("insert_batch", made, listed);
    }

    /// Like [`insert_batch`](Self::insert_batch), but keeps the components that an entity has.
    ///
    /// # Panics
    /// If an entity does not exist, after making the other inserts.
    #[track_caller]
    pub fn insert_batch_if_new<B: Bundle>(
        &mut self,
        inserts: impl IntoIterator<Item = (Entity, B)>,
    ) {
        let mut listed = 0;
        let made = self.try_insert_batch_if_new(inserts.into_iter().inspect(|_| listed += 1));
        assert_all_made("insert_batch_if_new", made, listed);
    }

    /// Like [`try_insert_batch`](Self::try_insert_batch), but keeps the components that an entity has.
    pub fn try_insert_batch_if_new<B: Bundle>(
        &mut self,
        inserts: impl IntoIterator<Item = (Entity, B)>,
    ) -> usize {
        self.insert_each::<B, _, true>(&B::shape(), inserts.into_iter())
    }

    /// Like [`insert_batch`](Self::insert_batch), but drops the bundles of dead entities. Returns
    /// how many inserts it made.
    pub fn try_insert_batch<B: Bundle>(
        &mut self,
        inserts: impl IntoIterator<Item = (Entity, B)>,
    ) -> usize {
        let shape = B::shape();
        if self.gains_slowly(&shape) {
            return self.insert_each::<B, _, false>(&shape, inserts.into_iter());
        }
        let inserts = inserts
            .into_iter()
            .map(|(entity, bundle)| (entity, shape.split(bundle)));
        self.storage
            .insert_batch(inserts, self.clock.now_for_writing())
    }

    /// [Removes](EntityWorldMut::remove) `B` from each of `entities`, in order. Returns how many
    /// items of the list name a living entity, with or without a `B`. For scattered entities, it is
    /// faster than a loop.
    pub fn remove_batch<B: Bundle>(&mut self, entities: impl IntoIterator<Item = Entity>) -> usize {
        fn remove<B, S: Shape<B>>(
            world: &mut World,
            _: &S,
            entities: impl Iterator<Item = Entity>,
        ) -> usize {
            if S::Parts::ANY_HOOKED || world.storage.needs_world::<S::Parts>() {
                return world.remove_each::<S::Parts>(entities);
            }
            world.storage.remove_batch::<S::Parts>(entities)
        }

        remove::<B, _>(self, &B::shape(), entities.into_iter())
    }
}

#[track_caller]
fn assert_all_made(method: &str, made: usize, listed: usize) {
    assert!(
        made == listed,
        "`{method}` found no entity for {} of its {listed} inserts, and made the others; use `try_{method}` where entities may be gone",
        listed - made
    );
}

/// The ids of the entities that [`World::spawn_batch`] made, in order.
#[derive(Clone)]
pub struct SpawnedBatch<'w>(Copied<slice::Iter<'w, Entity>>);

impl Iterator for SpawnedBatch<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        self.0.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for SpawnedBatch<'_> {}
impl FusedIterator for SpawnedBatch<'_> {}

impl fmt::Debug for SpawnedBatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
