//! Handles to one entity.

use std::fmt;

use super::{World, debug};
use crate::{
    base::entity::{Entity, Location},
    component::{
        Component, Tracked,
        change::{Mut, Ref},
    },
    storage::bundle::{Bundle, Shape},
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
    /// Invariant: where `entity` is. Edits update it before user code can panic.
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

    #[inline]
    fn shared(&self) -> EntityRef<'_> {
        EntityRef::new(self.world, self.entity, self.location)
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
        self.shared().get()
    }

    /// The entity's `T`, if it has one, and whether it has changed.
    #[inline]
    #[must_use]
    pub fn get_ref<T: Tracked>(&self) -> Option<Ref<'_, T>> {
        self.shared().get_ref()
    }

    /// Whether the entity has a `T`.
    #[inline]
    #[must_use]
    pub fn contains<T: Component>(&self) -> bool {
        self.shared().contains::<T>()
    }

    /// The entity's `T` for writing, if it has one.
    #[inline]
    #[must_use]
    pub fn get_mut<T: Component>(&mut self) -> Option<Mut<'_, T>> {
        self.world.get_mut_at(self.entity, self.location)
    }

    /// Adds the components of `bundle`. One that the entity has already is replaced, which counts
    /// as a write and not as an addition.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        let now = self.world.clock.now_for_writing();
        self.world.storage.insert(
            self.entity,
            &mut self.location,
            B::shape().split(bundle),
            now,
        );
        self
    }

    /// Removes those components of `B` that the entity has.
    #[inline]
    pub fn remove<B: Bundle>(&mut self) -> &mut Self {
        self.remove_shaped(&B::shape());
        self
    }

    #[inline]
    fn remove_shaped<B, S: Shape<B>>(&mut self, _: &S) {
        self.world
            .storage
            .remove::<S::Parts>(self.entity, &mut self.location);
    }

    /// Removes and returns the components of `B`. If the entity lacks any, it keeps all.
    ///
    /// While a checkpoint lives, the values stay in history, and this returns clones.
    ///
    /// # Panics
    /// If a checkpoint lives and a component of `B` has no `history`. Nothing has changed then.
    #[track_caller]
    #[inline]
    #[must_use = "use `remove` to drop the components"]
    pub fn take<B: Bundle>(&mut self) -> Option<B> {
        let shape = B::shape();
        self.world
            .storage
            .take(self.entity, &mut self.location)
            .map(|parts| shape.join(parts))
    }

    /// Removes the entity and drops its components.
    #[inline]
    pub fn despawn(self) {
        self.world.despawn(self.entity);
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
