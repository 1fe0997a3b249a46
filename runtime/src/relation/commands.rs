//! Commands that edit a relationship through its target.

use super::{RelatedSpawnerCommands, Relationship, RelationshipTarget};
use crate::{
    base::entity::Entity, storage::bundle::Bundle, system::commands::EntityCommands,
    world::EntityWorldMut,
};

impl EntityCommands<'_> {
    /// Spawns `bundle` with an `R` to this entity.
    pub fn with_related<R: Relationship>(&mut self, bundle: impl Bundle) -> &mut Self {
        let link = <R as Relationship>::from(self.id());
        self.commands().spawn((bundle, link));
        self
    }

    /// Lends `spawn` a spawner whose entities get an `R` to this one.
    pub fn with_related_entities<R: Relationship>(
        &mut self,
        spawn: impl FnOnce(&mut RelatedSpawnerCommands<'_, R>),
    ) -> &mut Self {
        let target = self.id();
        spawn(&mut RelatedSpawnerCommands::new(self.commands(), target));
        self
    }

    /// Queues [`EntityWorldMut::add_related`].
    pub fn add_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self {
        let related = related.to_vec();
        self.queue(move |mut entity: EntityWorldMut<'_>| _ = entity.add_related::<R>(&related))
    }

    /// Queues [`EntityWorldMut::add_one_related`].
    pub fn add_one_related<R: Relationship>(&mut self, source: Entity) -> &mut Self {
        self.queue(move |mut entity: EntityWorldMut<'_>| _ = entity.add_one_related::<R>(source))
    }

    /// Queues [`EntityWorldMut::insert_related`].
    pub fn insert_related<R: Relationship>(
        &mut self,
        index: usize,
        related: &[Entity],
    ) -> &mut Self {
        let related = related.to_vec();
        self.queue(move |mut entity: EntityWorldMut<'_>| {
            _ = entity.insert_related::<R>(index, &related)
        })
    }

    /// Queues [`EntityWorldMut::remove_related`].
    pub fn remove_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self {
        let related = related.to_vec();
        self.queue(move |mut entity: EntityWorldMut<'_>| _ = entity.remove_related::<R>(&related))
    }

    /// Queues [`EntityWorldMut::detach_all_related`].
    pub fn detach_all_related<R: Relationship>(&mut self) -> &mut Self {
        self.queue(move |mut entity: EntityWorldMut<'_>| _ = entity.detach_all_related::<R>())
    }

    /// Queues [`EntityWorldMut::replace_related`].
    pub fn replace_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self {
        let related = related.to_vec();
        self.queue(move |mut entity: EntityWorldMut<'_>| _ = entity.replace_related::<R>(&related))
    }

    /// Queues [`EntityWorldMut::despawn_related`].
    pub fn despawn_related<S: RelationshipTarget>(&mut self) -> &mut Self {
        self.queue(move |mut entity: EntityWorldMut<'_>| _ = entity.despawn_related::<S>())
    }

    /// Queues [`EntityWorldMut::insert_recursive`].
    pub fn insert_recursive<S: RelationshipTarget>(
        &mut self,
        bundle: impl Bundle + Clone,
    ) -> &mut Self {
        self.queue(move |mut entity: EntityWorldMut<'_>| _ = entity.insert_recursive::<S>(bundle))
    }

    /// Queues [`EntityWorldMut::remove_recursive`].
    pub fn remove_recursive<S: RelationshipTarget, B: Bundle>(&mut self) -> &mut Self {
        self.queue(move |mut entity: EntityWorldMut<'_>| _ = entity.remove_recursive::<S, B>())
    }
}
