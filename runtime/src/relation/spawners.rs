//! Spawners whose entities are all linked to one target.

use std::{fmt, marker::PhantomData};

use super::Relationship;
use crate::{
    base::entity::Entity,
    storage::bundle::Bundle,
    system::commands::{Commands, EntityCommands},
    world::{EntityWorldMut, World},
};

/// Spawns entities with an `R` to one target. [`EntityWorldMut::with_related_entities`] lends one.
pub struct RelatedSpawner<'w, R: Relationship> {
    world: &'w mut World,
    target: Entity,
    relationship: PhantomData<R>,
}

impl<'w, R: Relationship> RelatedSpawner<'w, R> {
    /// A spawner of the sources of `target`.
    pub fn new(world: &'w mut World, target: Entity) -> Self {
        Self {
            world,
            target,
            relationship: PhantomData,
        }
    }

    /// Spawns `bundle` with a link to the target.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> EntityWorldMut<'_> {
        (self.world).spawn((<R as Relationship>::from(self.target), bundle))
    }

    /// Spawns an entity that has only the link.
    pub fn spawn_empty(&mut self) -> EntityWorldMut<'_> {
        self.spawn(())
    }

    /// The target.
    #[must_use]
    pub fn target_entity(&self) -> Entity {
        self.target
    }

    /// The world.
    #[must_use]
    pub fn world(&self) -> &World {
        self.world
    }

    /// The world, for edits that link nothing.
    pub fn world_mut(&mut self) -> &mut World {
        self.world
    }
}

/// Queues spawns with an `R` to one target. [`EntityCommands::with_related_entities`] lends one.
pub struct RelatedSpawnerCommands<'w, R: Relationship> {
    commands: Commands<'w, 'w>,
    target: Entity,
    relationship: PhantomData<R>,
}

impl<'w, R: Relationship> RelatedSpawnerCommands<'w, R> {
    /// A spawner of the sources of `target`.
    #[must_use]
    pub fn new(commands: Commands<'w, 'w>, target: Entity) -> Self {
        Self {
            commands,
            target,
            relationship: PhantomData,
        }
    }

    /// A shorter spawner, to pass on without giving this one up.
    #[must_use]
    pub fn reborrow(&mut self) -> RelatedSpawnerCommands<'_, R> {
        RelatedSpawnerCommands::new(self.commands.reborrow(), self.target)
    }

    /// Queues a spawn of `bundle` with a link to the target.
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> EntityCommands<'_> {
        (self.commands).spawn((<R as Relationship>::from(self.target), bundle))
    }

    /// Queues a spawn of an entity that has only the link.
    pub fn spawn_empty(&mut self) -> EntityCommands<'_> {
        self.spawn(())
    }

    /// The target.
    #[must_use]
    pub fn target_entity(&self) -> Entity {
        self.target
    }

    /// The queue, for commands that link nothing.
    #[must_use]
    pub fn commands(&mut self) -> Commands<'_, '_> {
        self.commands.reborrow()
    }

    /// Like [`commands`](Self::commands), as a reference.
    pub fn commands_mut(&mut self) -> &mut Commands<'w, 'w> {
        &mut self.commands
    }
}

impl<R: Relationship> fmt::Debug for RelatedSpawner<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RelatedSpawner").field(&self.target).finish()
    }
}

impl<R: Relationship> fmt::Debug for RelatedSpawnerCommands<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_tuple("RelatedSpawnerCommands").field(&self.target)).finish()
    }
}
