//! Handles to one entity.

mod edits;
mod world_access;

use std::fmt;

use super::{IdSource, Queue, World, debug};
use crate::{
    base::entity::{Entity, Location},
    component::{
        Component, Tracked, assert_mutable,
        change::{Mut, Ref},
    },
};

/// Reads the components of one entity.
#[derive(Clone, Copy)]
pub struct EntityRef<'w> {
    world: &'w World,
    entity: Entity,
    /// Invariant: where `entity` is.
    location: Location,
}

impl<'w> EntityRef<'w> {
    #[inline]
    pub(super) fn new(world: &'w World, entity: Entity, location: Location) -> Self {
        Self {
            world,
            entity,
            location,
        }
    }

    /// The entity's id.
    #[inline]
    #[must_use]
    pub fn id(&self) -> Entity {
        self.entity
    }

    /// The entity's `T`, if it has one.
    #[inline]
    #[must_use]
    pub fn get<T: Component>(&self) -> Option<&'w T> {
        self.world.get_at(self.entity, self.location)
    }

    /// The entity's `T`, if it has one, and whether it has changed.
    #[inline]
    #[must_use]
    pub fn get_ref<T: Tracked>(&self) -> Option<Ref<'w, T>> {
        self.world.note_get_ref::<T>();
        self.world.get_ref_at(self.entity, self.location)
    }

    /// Whether the entity has a `T`.
    #[inline]
    #[must_use]
    pub fn contains<T: Component>(&self) -> bool {
        self.get::<T>().is_some()
    }
}

/// Reads and edits one entity.
///
/// If a command or a [`world_scope`](Self::world_scope) despawns the entity, reads find nothing from
/// then on, and edits panic.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// # #[derive(Component)] struct Poisoned;
/// let mut world = World::new();
/// let mut hero = world.spawn(Health(10));
/// hero.insert(Poisoned).remove::<Health>();
/// assert!(hero.contains::<Poisoned>() && !hero.contains::<Health>());
/// ```
pub struct EntityWorldMut<'w> {
    world: &'w mut World,
    entity: Entity,
    /// Invariant: where `entity` is, or `Location::GONE`. The storage is alert then, so edits do not use
    /// this. Edits update it before user code can panic, or else as the panic passes.
    location: Location,
}

impl<'w> EntityWorldMut<'w> {
    #[inline]
    pub(super) fn new(world: &'w mut World, entity: Entity, location: Location) -> Self {
        Self {
            world,
            entity,
            location,
        }
    }

    /// For reading a `T`. `Location::GONE` finds no value in a table, but a sparse set goes by the
    /// entity's index, and debug builds check the location.
    #[inline(always)]
    fn shared<T: Component>(&self) -> Option<EntityRef<'_>> {
        let is_gone = (T::SPARSE || cfg!(debug_assertions)) && self.is_despawned();
        (!is_gone).then(|| EntityRef::new(self.world, self.entity, self.location))
    }

    /// The entity's id.
    #[inline]
    #[must_use]
    pub fn id(&self) -> Entity {
        self.entity
    }

    /// The entity's `T`, if it has one.
    #[inline]
    #[must_use]
    pub fn get<T: Component>(&self) -> Option<&T> {
        self.shared::<T>()?.get()
    }

    /// The entity's `T`, if it has one, and whether it has changed.
    #[inline]
    #[must_use]
    pub fn get_ref<T: Tracked>(&self) -> Option<Ref<'_, T>> {
        self.shared::<T>()?.get_ref()
    }

    /// Whether the entity has a `T`.
    #[inline]
    #[must_use]
    pub fn contains<T: Component>(&self) -> bool {
        self.get::<T>().is_some()
    }

    /// The entity's `T` for writing, if it has one.
    #[inline]
    #[must_use]
    pub fn get_mut<T: Component>(&mut self) -> Option<Mut<'_, T>> {
        EntityWorldMut::new(self.world, self.entity, self.location).into_mut()
    }

    /// Like [`get_mut`](Self::get_mut), for the whole borrow of the world.
    #[inline(always)]
    #[must_use]
    pub fn into_mut<T: Component>(self) -> Option<Mut<'w, T>> {
        const { assert_mutable::<T>() };
        self.shared::<T>()?;
        self.world.get_mut_at(self.entity, self.location)
    }

    /// Like [`get`](Self::get), for the whole borrow of the world.
    #[inline]
    #[must_use]
    pub fn into_borrow<T: Component>(self) -> Option<&'w T> {
        self.world.get(self.entity)
    }

    /// Like [`get_ref`](Self::get_ref), for the whole borrow of the world.
    #[inline]
    #[must_use]
    pub fn into_ref<T: Tracked>(self) -> Option<Ref<'w, T>> {
        self.world.get_entity(self.entity).ok()?.get_ref()
    }

    /// A handle that only reads.
    ///
    /// # Panics
    /// If the entity is gone.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn as_readonly(&self) -> EntityRef<'_> {
        self.world.entity(self.entity)
    }

    /// Like [`as_readonly`](Self::as_readonly), for the whole borrow of the world.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn into_readonly(self) -> EntityRef<'w> {
        self.world.entity(self.entity)
    }

    /// Whether the entity has gone since this handle was made.
    #[inline]
    #[must_use]
    pub fn is_despawned(&self) -> bool {
        self.location.row == Location::GONE.row
    }

    /// Whether the entity still exists.
    #[inline]
    #[must_use]
    pub fn is_spawned(&self) -> bool {
        !self.is_despawned()
    }

    #[inline]
    pub(crate) fn queue_of_world(&mut self) -> (&mut Queue, IdSource<'_>) {
        self.world.own_queue()
    }
}

impl fmt::Debug for EntityRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        debug::entity("EntityRef", self.world, self.entity, f)
    }
}

impl fmt::Debug for EntityWorldMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        debug::entity("EntityWorldMut", self.world, self.entity, f)
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use std::{panic::AssertUnwindSafe, sync::Arc};

    use super::*;
    use crate::storage::checked::Owned;

    #[test]
    fn a_debug_build_refuses_a_stale_location() {
        let uses: [fn(EntityWorldMut<'_>); 5] = [
            |handle| _ = handle.get::<Owned<false>>(),
            |mut handle| _ = handle.get_mut::<Owned<false>>(),
            |mut handle| _ = handle.insert(Owned::<true>::new(&Arc::default())),
            |mut handle| _ = handle.remove::<Owned<true>>(),
            |mut handle| _ = handle.take::<Owned<false>>(),
        ];
        for use_handle in uses {
            let mut world = World::new();
            let [first, other, _] =
                [(); 3].map(|()| world.spawn(Owned::<false>::new(&Arc::default())).id());
            let stale = world.entity(first).location;
            world.despawn(first);
            let call = || use_handle(EntityWorldMut::new(&mut world, other, stale));
            assert!(std::panic::catch_unwind(AssertUnwindSafe(call)).is_err());
            world.storage.assert_whole();
        }
    }
}
