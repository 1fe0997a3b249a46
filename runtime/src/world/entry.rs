//! One component of one entity, which may or may not be there.

use std::{fmt, marker::PhantomData};

use super::EntityWorldMut;
use crate::{
    base::name::Name,
    component::{Component, change::Mut},
};

const GONE: &str = "the commands of a hook have removed the component of this entry";

impl<'w> EntityWorldMut<'w> {
    /// The entity's `T`, or the place for one.
    ///
    /// ```
    /// # use pagemark::all::*;
    /// # #[derive(Component)] struct Hits(u32);
    /// let mut world = World::new();
    /// let mut target = world.spawn_empty();
    /// for _ in 0..3 {
    ///     target.entry::<Hits>().and_modify(|mut hits| hits.0 += 1).or_insert(Hits(1));
    /// }
    /// assert_eq!(target.get::<Hits>().unwrap().0, 3);
    /// ```
    pub fn entry<'a, T: Component>(&'a mut self) -> ComponentEntry<'w, 'a, T> {
        if self.contains::<T>() {
            ComponentEntry::Occupied(OccupiedComponentEntry(self, PhantomData))
        } else {
            ComponentEntry::Vacant(VacantComponentEntry(self, PhantomData))
        }
    }
}

/// What [`EntityWorldMut::entry`] finds.
pub enum ComponentEntry<'w, 'a, T: Component> {
    /// The entity has a `T`.
    Occupied(OccupiedComponentEntry<'w, 'a, T>),
    /// It has none.
    Vacant(VacantComponentEntry<'w, 'a, T>),
}

impl<'w, 'a, T: Component> ComponentEntry<'w, 'a, T> {
    /// Gives the value to `modify`, if there is one.
    pub fn and_modify<F: FnOnce(Mut<'_, T>)>(mut self, modify: F) -> Self {
        if let Self::Occupied(entry) = &mut self {
            modify(entry.get_mut());
        }
        self
    }

    /// Inserts `component`, whether or not there is a value.
    pub fn insert_entry(self, component: T) -> OccupiedComponentEntry<'w, 'a, T> {
        let (Self::Occupied(OccupiedComponentEntry(entity, _))
        | Self::Vacant(VacantComponentEntry(entity, _))) = self;
        OccupiedComponentEntry(entity.insert(component), PhantomData)
    }

    /// Inserts `default` if there is no value.
    pub fn or_insert(self, default: T) -> OccupiedComponentEntry<'w, 'a, T> {
        self.or_insert_with(|| default)
    }

    /// Inserts what `make` returns if there is no value.
    pub fn or_insert_with<F: FnOnce() -> T>(self, make: F) -> OccupiedComponentEntry<'w, 'a, T> {
        match self {
            Self::Occupied(entry) => entry,
            Self::Vacant(entry) => entry.insert(make()),
        }
    }

    /// Inserts the type's default if there is no value.
    pub fn or_default(self) -> OccupiedComponentEntry<'w, 'a, T>
    where
        T: Default,
    {
        self.or_insert_with(T::default)
    }
}

/// A `T` that an entity has. Its methods panic if a hook's command has removed it since.
pub struct OccupiedComponentEntry<'w, 'a, T: Component>(&'a mut EntityWorldMut<'w>, PhantomData<T>);

impl<'a, T: Component> OccupiedComponentEntry<'_, 'a, T> {
    /// The value.
    #[must_use]
    pub fn get(&self) -> &T {
        self.0.get().expect(GONE)
    }

    /// The value for writing.
    #[must_use]
    pub fn get_mut(&mut self) -> Mut<'_, T> {
        self.0.get_mut().expect(GONE)
    }

    /// The value for writing, for the whole borrow of the entity.
    #[must_use]
    pub fn into_mut(self) -> Mut<'a, T> {
        self.0.get_mut().expect(GONE)
    }

    /// Replaces the value.
    pub fn insert(&mut self, component: T) {
        self.0.insert(component);
    }

    /// Removes and returns the value, as [`EntityWorldMut::take`] does.
    #[track_caller]
    pub fn take(self) -> T {
        self.0.take().expect(GONE)
    }
}

/// The place for a `T` on an entity that has none.
pub struct VacantComponentEntry<'w, 'a, T: Component>(&'a mut EntityWorldMut<'w>, PhantomData<T>);

impl<'w, 'a, T: Component> VacantComponentEntry<'w, 'a, T> {
    /// Gives the entity `component`.
    pub fn insert(self, component: T) -> OccupiedComponentEntry<'w, 'a, T> {
        OccupiedComponentEntry(self.0.insert(component), PhantomData)
    }
}

impl<T: Component> fmt::Debug for ComponentEntry<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Occupied(entry) => entry.fmt(f),
            Self::Vacant(entry) => entry.fmt(f),
        }
    }
}

impl<T: Component> fmt::Debug for OccupiedComponentEntry<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Occupied<{}>({})", Name::of::<T>(), self.0.id())
    }
}

impl<T: Component> fmt::Debug for VacantComponentEntry<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Vacant<{}>({})", Name::of::<T>(), self.0.id())
    }
}
