//! Adding observers and triggering events, on the world, on commands and on entities.

use super::{EntityEvent, Event, IntoEntityObserver, IntoObserver, dispatch};
use crate::{
    base::entity::Entity,
    system::commands::{Commands, EntityCommands},
    world::{DeferredWorld, EntityWorldMut, World},
};

impl World {
    /// Spawns an [`Observer`](super::Observer). Despawn its entity to remove it.
    ///
    /// # Panics
    /// If its parameters conflict, or include `&mut World`.
    pub fn add_observer<M>(&mut self, observer: impl IntoObserver<M>) -> EntityWorldMut<'_> {
        self.spawn(observer.into_observer())
    }

    /// Runs the observers of `event`. Their commands wait for the next [`flush`](Self::flush).
    ///
    /// # Panics
    /// If an observer panics, lacks a resource or returns an `Err`, once the others have run.
    #[inline]
    pub fn trigger<E: Event>(&mut self, mut event: E) {
        self.trigger_ref(&mut event);
    }

    /// Like [`trigger`](Self::trigger), but the caller sees what the observers write to the event.
    #[inline]
    pub fn trigger_ref<E: Event>(&mut self, event: &mut E) {
        dispatch::trigger(self, event);
    }
}

impl EntityWorldMut<'_> {
    /// Spawns an observer of this entity's events, which is despawned with it.
    ///
    /// # Panics
    /// If the entity is gone, or as [`World::add_observer`] does.
    #[track_caller]
    pub fn observe<M>(&mut self, observer: impl IntoEntityObserver<M>) -> &mut Self {
        let observer = observer.into_observer_for_entity(self.as_readonly().id());
        self.world_scope(|world| _ = world.spawn(observer));
        self
    }

    /// [Triggers](World::trigger) the event that `make` makes of this entity's id.
    pub fn trigger<E: EntityEvent>(&mut self, make: impl FnOnce(Entity) -> E) -> &mut Self {
        let event = make(self.id());
        self.world_scope(|world| world.trigger(event));
        self
    }
}

impl DeferredWorld<'_> {
    /// Queues a [trigger](World::trigger), as [`Commands::trigger`] does.
    pub fn trigger(&mut self, event: impl Event) {
        self.commands().trigger(event);
    }
}

impl Commands<'_, '_> {
    /// Spawns an observer, as [`World::add_observer`] does.
    pub fn add_observer<M>(&mut self, observer: impl IntoObserver<M>) -> EntityCommands<'_> {
        self.spawn(observer.into_observer())
    }

    /// Runs the observers of `event`. Their commands are applied before the next one of this queue.
    #[inline]
    pub fn trigger(&mut self, event: impl Event) {
        self.queue(|world: &mut World| world.trigger(event));
    }
}

impl EntityCommands<'_> {
    /// Spawns an observer of this entity's events, which is despawned with it.
    pub fn observe<M>(&mut self, observer: impl IntoEntityObserver<M>) -> &mut Self {
        self.queue(|mut entity: EntityWorldMut<'_>| _ = entity.observe(observer))
    }

    /// [Triggers](Commands::trigger) the event that `make` makes of this entity's id, whether or not
    /// the entity exists by then.
    pub fn trigger<E: EntityEvent>(&mut self, make: impl FnOnce(Entity) -> E) -> &mut Self {
        let event = make(self.id());
        self.commands().trigger(event);
        self
    }
}
