//! Commands for one component that an entity may or may not have.

use std::{fmt, marker::PhantomData};

use super::{
    EntityCommands,
    entity::{IfDead, ignore, refuse_insert},
};
use crate::{
    base::name::Name,
    component::{Component, change::Mut},
    storage::bundle::Bundle,
    world::{EntityWorldMut, Flush, FromWorld, World},
};

impl EntityCommands<'_> {
    /// Commands that depend on whether the entity has a `T` when each is applied.
    ///
    /// ```
    /// # use pagemark::all::*;
    /// # #[derive(Component)] struct Hits(u32);
    /// let mut world = World::new();
    /// let target = world.spawn_empty().id();
    /// for _ in 0..3 {
    ///     world.commands().entity(target).entry::<Hits>().and_modify(|mut hits| hits.0 += 1).or_insert(Hits(1));
    /// }
    /// world.flush();
    /// assert_eq!(world.get::<Hits>(target).unwrap().0, 3);
    /// ```
    #[must_use]
    pub fn entry<T: Component>(&mut self) -> EntityEntryCommands<'_, T> {
        EntityEntryCommands(self.reborrow(), PhantomData)
    }
}

/// What [`EntityCommands::entry`] returns. Applying a command to a dead entity panics, unless its name
/// has `try`.
pub struct EntityEntryCommands<'a, T>(EntityCommands<'a>, PhantomData<T>);

impl<T: Component> EntityEntryCommands<'_, T> {
    /// Gives the value to `modify`, if there is one.
    pub fn and_modify(&mut self, modify: impl FnOnce(Mut<'_, T>) + Send + 'static) -> &mut Self {
        (self.0).queue(|entity: EntityWorldMut<'_>| _ = entity.into_mut().map(modify));
        self
    }

    /// Inserts `default` if there is no value.
    pub fn or_insert(&mut self, default: T) -> &mut Self {
        self.0.insert_if_new(default);
        self
    }

    /// Like [`or_insert`](Self::or_insert), but does nothing if the entity is dead.
    pub fn or_try_insert(&mut self, default: T) -> &mut Self {
        self.0.try_insert_if_new(default);
        self
    }

    /// Inserts what `make` returns if there is no value.
    pub fn or_insert_with<F: FnOnce() -> T + Send + 'static>(&mut self, make: F) -> &mut Self {
        self.or_make(|_| make(), refuse_insert::<T>)
    }

    /// Like [`or_insert_with`](Self::or_insert_with), but does nothing if the entity is dead.
    pub fn or_try_insert_with<F: FnOnce() -> T + Send + 'static>(&mut self, make: F) -> &mut Self {
        self.or_make(|_| make(), ignore)
    }

    /// Inserts the type's default if there is no value.
    pub fn or_default(&mut self) -> &mut Self
    where
        T: Default,
    {
        self.or_insert_with(T::default)
    }

    /// Inserts the type's initial value if there is none.
    pub fn or_from_world(&mut self) -> &mut Self
    where
        T: FromWorld,
    {
        self.or_make(T::from_world, refuse_insert::<T>)
    }

    /// The commands for the whole entity.
    #[must_use]
    pub fn entity(&mut self) -> EntityCommands<'_> {
        self.0.reborrow()
    }

    /// A shorter handle to the same entry, to pass on without giving this one up.
    #[must_use]
    pub fn reborrow(&mut self) -> EntityEntryCommands<'_, T> {
        self.0.entry()
    }

    fn or_make(
        &mut self,
        make: impl FnOnce(&mut World) -> T + Send + 'static,
        if_dead: impl IfDead,
    ) -> &mut Self {
        self.0.edit_or::<T>(if_dead, |mut entity, _| {
            if !entity.contains::<T>() {
                let value = entity.world_scope(make);
                entity.insert_new_shaped(&T::shape(), value, Flush::Later);
            }
        });
        self
    }
}

impl<T> fmt::Debug for EntityEntryCommands<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "EntityEntryCommands<{}>({})",
            Name::of::<T>(),
            self.0.id()
        )
    }
}
