//! The rest of the world, reached through an entity's handle.

use super::EntityWorldMut;
use crate::{
    base::entity::{Entity, Location},
    component::{Resource, change::Mut},
    world::World,
};

impl World {
    /// The location for a handle of `entity`, which may be gone.
    #[inline(never)]
    pub(in crate::world) fn place_for_handle(&mut self, entity: Entity) -> Location {
        self.storage.directory().locate(entity).unwrap_or_else(|| {
            self.storage.set_alert(true);
            Location::GONE
        })
    }
}

/// Finds a handle's entity again, however its use of the world ends.
struct Relocating<'a, 'w>(&'a mut EntityWorldMut<'w>);

impl Drop for Relocating<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.location = self.0.world.place_for_handle(self.0.entity);
    }
}

impl<'w> EntityWorldMut<'w> {
    /// The entity's world.
    #[inline]
    #[must_use]
    pub fn world(&self) -> &World {
        self.world
    }

    /// Lends the whole world to `scope`, which may edit or despawn this entity too.
    #[inline(always)]
    pub fn world_scope<U>(&mut self, scope: impl FnOnce(&mut World) -> U) -> U {
        let handle = Relocating(self);
        scope(handle.0.world)
    }

    /// Lends a second handle of this entity to `scope`, for a function that takes one by value.
    pub fn reborrow_scope<U>(&mut self, scope: impl FnOnce(EntityWorldMut<'_>) -> U) -> U {
        let (entity, location) = (self.entity, self.location);
        self.world_scope(|world| scope(EntityWorldMut::new(world, entity, location)))
    }

    /// Gives the handle up for its world.
    #[inline]
    #[must_use]
    pub fn into_world_mut(self) -> &'w mut World {
        self.world
    }

    /// Applies the world's [queued commands](World::flush), and returns the entity's id.
    #[inline]
    pub fn flush(self) -> Entity {
        self.world.flush();
        self.entity
    }

    /// The world's `R`.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn resource<R: Resource>(&self) -> &R {
        self.world.resource()
    }

    /// The world's `R` for writing.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn resource_mut<R: Resource>(&mut self) -> Mut<'_, R> {
        self.world.resource_mut()
    }

    /// The world's `R`, if there is one.
    #[inline]
    #[must_use]
    pub fn get_resource<R: Resource>(&self) -> Option<&R> {
        self.world.get_resource()
    }

    /// The world's `R` for writing, if there is one.
    #[inline]
    #[must_use]
    pub fn get_resource_mut<R: Resource>(&mut self) -> Option<Mut<'_, R>> {
        self.world.get_resource_mut()
    }

    /// Lends the `R` beside this entity, as [`World::resource_scope`] does.
    ///
    /// # Panics
    /// If there is no `R`, or the entity is gone.
    pub fn resource_scope<R: Resource, U>(
        &mut self,
        scope: impl FnOnce(&mut EntityWorldMut<'_>, Mut<'_, R>) -> U,
    ) -> U {
        let entity = self.entity;
        self.world_scope(|world| {
            world.resource_scope(|world, value| scope(&mut world.entity_mut(entity), value))
        })
    }
}
