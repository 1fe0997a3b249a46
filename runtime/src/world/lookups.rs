//! Finds one entity, component or resource.
#![expect(
    unsafe_code,
    reason = "turns borrows of the world into borrows of rows"
)]

use std::any::{Any, TypeId};

use super::{EntityRef, EntityWorldMut, World};
use crate::{
    base::{
        entity::{Entity, Location, NoSuchEntity},
        tick::Window,
    },
    component::{
        Component, Resource, Tracked, TypeInfo, assert_mutable,
        change::{Mut, Ref},
    },
    storage::View,
};

impl World {
    /// How many entities exist.
    #[must_use]
    pub fn entity_count(&self) -> u32 {
        let tables = self.storage.tables().all();
        tables.iter().map(|table| table.len() as u32).sum()
    }

    /// Every entity, the disabled ones too, in the order of a query.
    pub fn iter_entities(&self) -> impl Iterator<Item = EntityRef<'_>> {
        let tables = self.storage.tables().all().iter();
        (tables.flat_map(|table| table.entities())).map(|&entity| self.entity(entity))
    }

    /// The entity's `T`, if the entity exists and has one.
    #[inline]
    #[must_use]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.get_at(entity, self.storage.directory().locate(entity)?)
    }

    /// The entity's `T` for writing, if the entity exists and has one.
    #[inline]
    #[must_use]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        const { assert_mutable::<T>() };
        self.get_mut_at(entity, self.storage.directory().locate(entity)?)
    }

    /// For a write that is sure to follow. The caller sees to hooks, and to undoing it.
    #[inline]
    pub(crate) fn get_mut_even_if_immutable<T: Component>(
        &mut self,
        entity: Entity,
    ) -> Option<Mut<'_, T>> {
        let location = self.storage.directory().locate(entity)?;
        if T::IS_IMMUTABLE {
            let now = self.clock.now_for_writing();
            (self.storage).note_own_change(TypeInfo::of::<T>(), location, now);
        }
        self.get_mut_at(entity, location)
    }

    /// For a write to one of the crate's own immutable values, which no reader or rewind need know of.
    #[inline]
    pub(crate) fn get_mut_unnoticed<T: Component>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        let location = self.storage.directory().locate(entity)?;
        self.get_mut_at(entity, location)
    }

    #[inline]
    fn locate(&self, entity: Entity) -> Result<Location, NoSuchEntity> {
        (self.storage.directory().locate(entity)).ok_or(NoSuchEntity { entity })
    }

    /// Finds the `T` of a live entity. Here and in the `_at` methods below, `location` is fresh from
    /// the directory, or is that of a handle, whose invariant keeps it right.
    #[inline(always)]
    fn view_at<T: Component>(
        &self,
        entity: Entity,
        location: Location,
        window: Window,
    ) -> Option<(View<'_, T>, usize)> {
        self.storage.debug_assert_at(entity, location);
        let (column, owners, row) =
            self.storage
                .find_with_owners(TypeId::of::<T>(), T::SPARSE, entity, location)?;
        // SAFETY: `find_with_owners` gives a column of `T`.
        Some((unsafe { View::new(column, owners, window) }, row))
    }

    #[inline]
    pub(super) fn get_at<T: Component>(&self, entity: Entity, location: Location) -> Option<&T> {
        // SAFETY: the row is the entity's, and `&self` keeps writers away.
        self.view_at(entity, location, self.window_for_reading())
            .map(|(view, row)| unsafe { view.get(row) })
    }

    #[inline]
    pub(super) fn get_ref_at<T: Tracked>(
        &self,
        entity: Entity,
        location: Location,
    ) -> Option<Ref<'_, T>> {
        let (view, row) = self.view_at(entity, location, self.window_for_reading())?;
        // SAFETY: the row is the entity's, and `&self` keeps writers away.
        Some(unsafe { view.get_ref(row) })
    }

    #[inline(always)]
    pub(super) fn get_mut_at<T: Component>(
        &mut self,
        entity: Entity,
        location: Location,
    ) -> Option<Mut<'_, T>> {
        let window = self.window_for_writing();
        let (view, row) = self.view_at(entity, location, window)?;
        // SAFETY: the row is the entity's, and `&mut self` keeps everyone else away.
        Some(unsafe { view.get_only(row) })
    }

    /// The `R`, if there is one.
    #[inline]
    #[must_use]
    pub fn get_resource<R: Resource>(&self) -> Option<&R> {
        self.get_resource_ref().map(Ref::into_inner)
    }

    /// The `R`, if there is one, and whether it has changed.
    #[inline]
    #[must_use]
    pub fn get_resource_ref<R: Resource>(&self) -> Option<Ref<'_, R>> {
        // SAFETY: `&self` keeps writers away.
        unsafe { self.cell().resource(self.window()) }
    }

    /// The `R` for writing, if there is one.
    #[inline]
    #[must_use]
    pub fn get_resource_mut<R: Resource>(&mut self) -> Option<Mut<'_, R>> {
        // SAFETY: `&mut self` keeps everyone else away.
        unsafe { self.cell().resource_mut(self.window()) }
    }

    /// The world's one `V`, which `make` makes at the first call after each `shrink_to_fit`.
    #[inline]
    pub(crate) fn made_on_use<V: Any + Send + Sync>(&self, make: impl Fn() -> V) -> &V {
        let value = (self.extensions.caches).get_or_init(TypeId::of::<V>(), || Box::new(make()));
        // SAFETY: the value under this type's id was made just above, from this type.
        unsafe { &*(&raw const **value).cast() }
    }

    /// A handle for reading one entity.
    ///
    /// # Panics
    /// If the entity does not exist.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn entity(&self, entity: Entity) -> EntityRef<'_> {
        or_panic(self.get_entity(entity))
    }

    /// A handle for editing one entity.
    ///
    /// # Panics
    /// If the entity does not exist.
    #[inline]
    #[track_caller]
    pub fn entity_mut(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        or_panic(self.get_entity_mut(entity))
    }

    /// A handle for reading one entity.
    ///
    /// # Errors
    /// If the entity does not exist.
    #[inline]
    pub fn get_entity(&self, entity: Entity) -> Result<EntityRef<'_>, NoSuchEntity> {
        let location = self.locate(entity)?;
        Ok(EntityRef::new(self, entity, location))
    }

    /// A handle for editing one entity.
    ///
    /// # Errors
    /// If the entity does not exist.
    #[inline]
    pub fn get_entity_mut(&mut self, entity: Entity) -> Result<EntityWorldMut<'_>, NoSuchEntity> {
        let location = self.locate(entity)?;
        Ok(EntityWorldMut::new(self, entity, location))
    }
}

#[inline]
#[track_caller]
fn or_panic<T>(found: Result<T, NoSuchEntity>) -> T {
    match found {
        Ok(handle) => handle,
        Err(error) => panic!("{error}"),
    }
}
