//! Spawning and despawning, and edits of many entities at once.

use std::{
    fmt,
    iter::{Copied, FusedIterator},
    slice,
};

use super::{EntityWorldMut, World};
use crate::{
    base::entity::Entity,
    storage::{
        Storage,
        bundle::{Bundle, Shape},
    },
};

impl World {
    /// Makes an entity with the components of `bundle`.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> EntityWorldMut<'_> {
        let (entity, location) =
            self.storage
                .spawn(None, B::shape().split(bundle), self.clock.now_for_writing());
        EntityWorldMut::new(self, entity, location)
    }

    /// Spawns under an id from `Directory::reserve_id`, if it is still reserved.
    #[inline]
    pub(crate) fn spawn_reserved<B: Bundle>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Option<EntityWorldMut<'_>> {
        if !self.storage.directory().is_reserved(entity) {
            return None;
        }
        let (_, location) = self.storage.spawn(
            Some(entity),
            B::shape().split(bundle),
            self.clock.now_for_writing(),
        );
        Some(EntityWorldMut::new(self, entity, location))
    }

    /// Makes an entity with no components.
    #[inline]
    pub fn spawn_empty(&mut self) -> EntityWorldMut<'_> {
        self.spawn(())
    }

    /// Makes an entity for each bundle, much faster than a loop of [`spawn`](Self::spawn).
    ///
    /// All are spawned before this returns, whether or not their ids are read. If the iterator
    /// panics, the entities before that stay.
    pub fn spawn_batch<I: IntoIterator<Item: Bundle>>(&mut self, bundles: I) -> SpawnedBatch<'_> {
        let shape = I::Item::shape();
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
        self.storage.despawn(entity)
    }

    /// Despawns each of `entities` that exists, and returns how many did. Their `reclaim` values
    /// go to the reclaimer together. For scattered entities, it is faster than a loop.
    pub fn despawn_batch(&mut self, entities: impl IntoIterator<Item = Entity>) -> usize {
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
        assert!(
            made == listed,
            "`insert_batch` found no entity for {} of its {listed} inserts, and made the others; use `try_insert_batch` where entities may be gone",
            listed - made
        );
    }

    /// Like [`insert_batch`](Self::insert_batch), but drops the bundles of dead entities. Returns
    /// how many inserts it made.
    pub fn try_insert_batch<B: Bundle>(
        &mut self,
        inserts: impl IntoIterator<Item = (Entity, B)>,
    ) -> usize {
        let shape = B::shape();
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
            storage: &mut Storage,
            _: &S,
            entities: impl Iterator<Item = Entity>,
        ) -> usize {
            storage.remove_batch::<S::Parts>(entities)
        }

        remove::<B, _>(&mut self.storage, &B::shape(), entities.into_iter())
    }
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
