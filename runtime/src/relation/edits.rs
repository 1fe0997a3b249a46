//! Edits of a relationship through its target's handle.

use std::any::TypeId;

use super::{
    RelatedSpawner, Relationship, RelationshipTarget,
    linking::{remove_if_empty, target_of},
    lists,
};
use crate::{
    base::{entity::Entity, panics::FirstPanic},
    storage::bundle::Bundle,
    world::{EntityWorldMut, World},
};

/// Links `source` to `target`, and keeps any other fields of a link that it has.
fn relate<R: Relationship>(world: &mut World, source: Entity, target: Entity) {
    let mut source = world.entity_mut(source);
    let has_other_fields = size_of::<R>() > size_of::<Entity>();
    if has_other_fields && source.contains::<R>() {
        source.modify_component(|link: &mut R| link.set_risky(target));
    } else {
        source.insert(<R as Relationship>::from(target));
    }
}

fn unrelate<R: Relationship>(world: &mut World, source: Entity, target: Entity) {
    if target_of::<R>(world, source) == Some(target) {
        world.entity_mut(source).remove::<R>();
    }
}

fn sources_of<T: RelationshipTarget>(world: &World, target: Entity) -> Vec<Entity> {
    (world.get::<T>(target)).map_or_else(Vec::new, |list| list.iter().collect())
}

fn refill<R: Relationship>(world: &mut World, target: Entity, related: &[Entity]) {
    let places = lists::places(related);
    for source in sources_of::<R::RelationshipTarget>(world, target) {
        if !places.contains_key(&source) {
            unrelate::<R>(world, source, target);
        }
    }
    for &source in related {
        if target_of::<R>(world, source) != Some(target) {
            relate::<R>(world, source, target);
        }
    }
    world.flush();
    lists::sort::<R::RelationshipTarget>(world, target, &places);
}

/// The methods that link an entity panic if it does not exist.
impl EntityWorldMut<'_> {
    fn as_target(&mut self, edit: impl FnOnce(&mut World, Entity)) -> &mut Self {
        let target = self.id();
        self.world_scope(|world| edit(world, target));
        self
    }

    /// Spawns `bundle` with an `R` to this entity.
    pub fn with_related<R: Relationship>(&mut self, bundle: impl Bundle) -> &mut Self {
        self.as_target(|world, target| _ = world.spawn((bundle, <R as Relationship>::from(target))))
    }

    /// Lends `spawn` a spawner whose entities get an `R` to this one.
    pub fn with_related_entities<R: Relationship>(
        &mut self,
        spawn: impl FnOnce(&mut RelatedSpawner<'_, R>),
    ) -> &mut Self {
        self.as_target(|world, target| spawn(&mut RelatedSpawner::new(world, target)))
    }

    /// Links each of `related` to this entity, at the end of its list.
    ///
    /// A link with other fields keeps them, through [`World::modify_component`]. So it must be `Clone`
    /// while a checkpoint lives.
    pub fn add_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self {
        self.as_target(|world, target| {
            (related.iter()).for_each(|&source| relate::<R>(world, source, target));
        })
    }

    /// [`add_related`](Self::add_related) for one entity.
    pub fn add_one_related<R: Relationship>(&mut self, entity: Entity) -> &mut Self {
        self.add_related::<R>(&[entity])
    }

    /// Links each of `related` unless it is linked, and moves the first to `index`, the next to the
    /// place after that, and so on. An index past the end means the end.
    pub fn insert_related<R: Relationship>(
        &mut self,
        index: usize,
        related: &[Entity],
    ) -> &mut Self {
        self.as_target(|world, target| {
            for (offset, &source) in related.iter().enumerate() {
                if target_of::<R>(world, source) != Some(target) {
                    relate::<R>(world, source, target);
                }
                world.flush();
                let index = index.saturating_add(offset);
                lists::place::<R::RelationshipTarget>(world, target, source, index);
            }
        })
    }

    /// Unlinks those of `related` that are linked to this entity.
    pub fn remove_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self {
        self.as_target(|world, target| {
            (related.iter()).for_each(|&source| unrelate::<R>(world, source, target));
        })
    }

    /// Unlinks every source, and despawns none.
    pub fn detach_all_related<R: Relationship>(&mut self) -> &mut Self {
        self.remove::<R::RelationshipTarget>()
    }

    /// Makes `related` the sources, in that order. The links of those that stay are not written.
    pub fn replace_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self {
        if related.is_empty() {
            return self.detach_all_related::<R>();
        }
        self.as_target(|world, target| {
            let list = (TypeId::of::<R::RelationshipTarget>(), target);
            let outer = world.links.being_refilled.replace(list);
            let mut panic = FirstPanic::default();
            panic.catch(|| refill::<R>(world, target, related));
            world.links.being_refilled = outer;
            panic.catch(|| remove_if_empty::<R::RelationshipTarget>(world, target));
            panic.catch(|| world.flush());
            panic.resume();
        })
    }

    /// Despawns every source in the list `S`, whether or not it has `linked_spawn`.
    pub fn despawn_related<S: RelationshipTarget>(&mut self) -> &mut Self {
        self.as_target(|world, target| _ = world.despawn_batch(sources_of::<S>(world, target)))
    }

    /// Inserts a clone of `bundle` into this entity and each descendant along `S`, depth first.
    pub fn insert_recursive<S: RelationshipTarget>(
        &mut self,
        bundle: impl Bundle + Clone,
    ) -> &mut Self {
        self.edit_subtree::<S>(|entity| _ = entity.insert(bundle.clone()))
    }

    /// Removes `B` from this entity and each descendant along `S`, depth first.
    pub fn remove_recursive<S: RelationshipTarget, B: Bundle>(&mut self) -> &mut Self {
        self.edit_subtree::<S>(|entity| _ = entity.remove::<B>())
    }

    fn edit_subtree<S: RelationshipTarget>(
        &mut self,
        mut edit: impl FnMut(&mut EntityWorldMut<'_>),
    ) -> &mut Self {
        self.as_target(|world, root| {
            let mut to_visit = vec![root];
            while let Some(entity) = to_visit.pop() {
                if let Ok(mut entity) = world.get_entity_mut(entity) {
                    edit(&mut entity);
                    let sources = entity.get::<S>().into_iter().flat_map(S::iter);
                    // Each entity has one target, so a cycle can only lead back to the root.
                    to_visit.extend(sources.rev().filter(|&source| source != root));
                }
            }
        })
    }
}
