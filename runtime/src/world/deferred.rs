//! A world, and an entity, whose values can be written but whose structure cannot.

use std::{fmt, ops::Deref};

use super::{EntityRef, EntityWorldMut, World, debug};
use crate::{
    base::entity::{Entity, NoSuchEntity},
    component::{
        Component, Resource, Tracked,
        change::{Mut, Ref},
    },
};

/// The world as a hook sees it. It reads as a `&World` does, and writes components and resources.
/// Spawns, inserts and removals go through [`commands`](Self::commands).
///
/// As a system's parameter it stands where `&mut World` could.
///
/// ```
/// # use pagemark::all::*;
/// #[derive(Resource, Default)]
/// struct Population(u32);
///
/// #[derive(Component)]
/// #[component(on_add = count)]
/// struct Villager;
///
/// fn count(mut world: DeferredWorld, _: HookContext) {
///     world.resource_mut::<Population>().0 += 1;
/// }
///
/// let mut world = World::new();
/// world.init_resource::<Population>();
/// world.spawn(Villager);
/// assert_eq!(world.resource::<Population>().0, 1);
/// ```
#[derive(Debug)]
pub struct DeferredWorld<'w> {
    pub(crate) world: &'w mut World,
}

impl Deref for DeferredWorld<'_> {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        self.world
    }
}

impl<'w> From<&'w mut World> for DeferredWorld<'w> {
    #[inline]
    fn from(world: &'w mut World) -> Self {
        Self { world }
    }
}

impl<'w> From<&'w mut DeferredWorld<'_>> for DeferredWorld<'w> {
    #[inline]
    fn from(world: &'w mut DeferredWorld<'_>) -> Self {
        world.reborrow()
    }
}

impl DeferredWorld<'_> {
    /// A shorter borrow of the same world, to pass on without giving this one up.
    #[inline]
    #[must_use]
    pub fn reborrow(&mut self) -> DeferredWorld<'_> {
        DeferredWorld { world: self.world }
    }

    /// The entity's `T` for writing, if the entity exists and has one.
    #[inline]
    #[must_use]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        self.world.get_mut(entity)
    }

    /// A handle for writing the components of one entity.
    ///
    /// # Panics
    /// If the entity does not exist.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn entity_mut(&mut self, entity: Entity) -> EntityMut<'_> {
        EntityMut(self.world.entity_mut(entity))
    }

    /// A handle for writing the components of one entity.
    ///
    /// # Errors
    /// If the entity does not exist.
    #[inline]
    pub fn get_entity_mut(&mut self, entity: Entity) -> Result<EntityMut<'_>, NoSuchEntity> {
        self.world.get_entity_mut(entity).map(EntityMut)
    }

    /// The `R` for writing.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn resource_mut<R: Resource>(&mut self) -> Mut<'_, R> {
        self.world.resource_mut()
    }

    /// The `R` for writing, if there is one.
    #[inline]
    #[must_use]
    pub fn get_resource_mut<R: Resource>(&mut self) -> Option<Mut<'_, R>> {
        self.world.get_resource_mut()
    }
}

/// Reads and writes the components that one entity has. A [`DeferredWorld`] gives it.
pub struct EntityMut<'w>(EntityWorldMut<'w>);

impl<'w> EntityMut<'w> {
    /// The entity's id.
    #[inline]
    #[must_use]
    pub fn id(&self) -> Entity {
        self.0.id()
    }

    /// A handle that only reads.
    #[inline]
    #[must_use]
    pub fn as_readonly(&self) -> EntityRef<'_> {
        self.0.as_readonly()
    }

    /// The entity's `T`, if it has one.
    #[inline]
    #[must_use]
    pub fn get<T: Component>(&self) -> Option<&T> {
        self.0.get()
    }

    /// The entity's `T`, if it has one, and whether it has changed.
    #[inline]
    #[must_use]
    pub fn get_ref<T: Tracked>(&self) -> Option<Ref<'_, T>> {
        self.0.get_ref()
    }

    /// Whether the entity has a `T`.
    #[inline]
    #[must_use]
    pub fn contains<T: Component>(&self) -> bool {
        self.0.contains::<T>()
    }

    /// The entity's `T` for writing, if it has one.
    #[inline]
    #[must_use]
    pub fn get_mut<T: Component>(&mut self) -> Option<Mut<'_, T>> {
        self.0.get_mut()
    }

    /// Like [`get_mut`](Self::get_mut), for the whole borrow of the world.
    #[inline]
    #[must_use]
    pub fn into_mut<T: Component>(self) -> Option<Mut<'w, T>> {
        self.0.into_mut()
    }

    /// Like [`get`](Self::get), for the whole borrow of the world.
    #[inline]
    #[must_use]
    pub fn into_borrow<T: Component>(self) -> Option<&'w T> {
        self.0.into_borrow()
    }
}

impl fmt::Debug for EntityMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        debug::entity("EntityMut", self.0.world(), self.id(), f)
    }
}
