//! Commands for one entity.

use std::{any::type_name, fmt};

use super::Commands;
use crate::{
    base::entity::{Entity, NoSuchEntity},
    storage::{Storage, bundle::Bundle},
};

/// Queues edits of one entity.
///
/// | if the entity is gone when it is applied | |
/// |---|---|
/// | `insert` | panics |
/// | `remove`, `despawn` | warn through the `log` crate |
/// | `try_insert`, `try_remove`, `try_despawn` | do nothing |
pub struct EntityCommands<'a> {
    entity: Entity,
    commands: Commands<'a, 'a>,
}

impl<'a> EntityCommands<'a> {
    #[inline]
    pub(super) fn new(entity: Entity, commands: Commands<'a, 'a>) -> Self {
        Self { entity, commands }
    }

    /// The entity's id.
    #[inline]
    #[must_use]
    pub fn id(&self) -> Entity {
        self.entity
    }

    /// A shorter handle to the same entity, to pass on without giving this one up.
    #[inline]
    #[must_use]
    pub fn reborrow(&mut self) -> EntityCommands<'_> {
        self.commands.entity(self.entity)
    }

    /// The queue that these commands go to.
    #[inline]
    #[must_use]
    pub fn commands(&mut self) -> Commands<'_, '_> {
        self.commands.reborrow()
    }

    /// Adds or replaces the components of `bundle`. Applying it to a dead entity panics.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        self.insert_or(bundle, |system, error| {
            panic!(
                "system `{system}` cannot insert `{}`: {error}; use `try_insert` where the entity may be gone",
                type_name::<B>()
            )
        })
    }

    /// Like [`insert`](Self::insert), but only drops `bundle` if the entity is dead.
    #[inline]
    pub fn try_insert<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        self.insert_or(bundle, |_, _| {})
    }

    /// Removes those components of `B` that the entity has.
    #[inline]
    pub fn remove<B: Bundle>(&mut self) -> &mut Self {
        self.remove_or::<B>(|system, error| {
            log::warn!(
                "system `{system}` cannot remove `{}`: {error}; use `try_remove` where the entity may be gone",
                type_name::<B>()
            );
        })
    }

    /// Like [`remove`](Self::remove), with no warning if the entity is dead.
    #[inline]
    pub fn try_remove<B: Bundle>(&mut self) -> &mut Self {
        self.remove_or::<B>(|_, _| {})
    }

    /// Removes the entity and drops its components.
    #[inline]
    pub fn despawn(&mut self) {
        self.despawn_or(|system, error| {
            log::warn!(
                "system `{system}` cannot despawn: {error}; use `try_despawn` where the entity may be gone"
            );
        });
    }

    /// Like [`despawn`](Self::despawn), with no warning if the entity is dead.
    #[inline]
    pub fn try_despawn(&mut self) {
        self.despawn_or(|_, _| {});
    }

    #[inline]
    fn insert_or<B: Bundle>(&mut self, bundle: B, if_dead: impl IfDead) -> &mut Self {
        let (queue, load) = (
            &mut self.commands.queue,
            Storage::load_for::<B, _>(&B::shape()),
        );
        queue.push_for(self.entity, load, move |world, entity, system| match world
            .get_entity_mut(entity)
        {
            Ok(mut entity) => _ = entity.insert(bundle),
            Err(error) => if_dead(system, error),
        });
        self
    }

    #[inline]
    fn remove_or<B: Bundle>(&mut self, if_dead: impl IfDead) -> &mut Self {
        let (queue, load) = (
            &mut self.commands.queue,
            Storage::load_for::<B, _>(&B::shape()),
        );
        queue.push_for(self.entity, load, move |world, entity, system| match world
            .get_entity_mut(entity)
        {
            Ok(mut entity) => _ = entity.remove::<B>(),
            Err(error) => if_dead(system, error),
        });
        self
    }

    #[inline]
    fn despawn_or(&mut self, if_dead: impl IfDead) {
        let queue = &mut self.commands.queue;
        queue.push_for(
            self.entity,
            Storage::load_row,
            move |world, entity, system| {
                if !world.despawn(entity) {
                    if_dead(system, NoSuchEntity { entity });
                }
            },
        );
    }
}

/// What a command does, given the name of its system, when its entity is gone.
trait IfDead: FnOnce(&'static str, NoSuchEntity) + Send + 'static {}

impl<F: FnOnce(&'static str, NoSuchEntity) + Send + 'static> IfDead for F {}

impl fmt::Debug for EntityCommands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EntityCommands").field(&self.entity).finish()
    }
}
