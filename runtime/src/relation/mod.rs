//! Relationships: a link on one entity, and a list of the linked on the other.

#[cfg(feature = "serde")]
mod check;
mod commands;
mod cycles;
mod edits;
mod entity_list;
mod following;
mod hierarchy;
mod linking;
mod lists;
mod sources;
mod spawn_lists;
mod spawners;
mod walking;

use std::{iter::Copied, slice};

#[cfg(feature = "serde")]
pub(crate) use check::find_fault;
pub use entity_list::EntityList;
pub use following::{linked_sources, map_target};
pub use hierarchy::{ChildOf, ChildSpawner, ChildSpawnerCommands, Children};
pub use linking::{source_hooks, target_hooks};
pub use lists::keep_list;
pub use sources::RelationshipSourceCollection;
pub(crate) use sources::Sources;
pub use spawn_lists::{
    Spawn, SpawnIter, SpawnOneRelated, SpawnRelated, SpawnRelatedBundle, SpawnWith, SpawnableList,
    WithOneRelated, WithRelated,
};
pub use spawners::{RelatedSpawner, RelatedSpawnerCommands};
pub use walking::{AncestorIter, DescendantDepthFirstIter, DescendantIter};

use crate::{base::entity::Entity, component::Tracked};

/// One side of a relationship, as snapshots and checksums see it. Only the derive implements it.
pub trait RelationshipSide: Tracked {
    /// The struct's only field, which needs no derive of serde's, or else the whole struct.
    type Contents;

    /// What is saved.
    fn side_contents(&self) -> &Self::Contents;

    /// What is loaded.
    fn from_side_contents(contents: Self::Contents) -> Self;
}

/// A component that links its entity, the *source*, to a *target*. It is immutable.
///
/// ```
/// # use pagemark::all::*;
/// #[derive(Component)]
/// #[relationship(relationship_target = Inventory)]
/// struct HeldBy(Entity);
///
/// #[derive(Component)]
/// #[relationship_target(relationship = HeldBy)]
/// struct Inventory(Vec<Entity>);
///
/// let mut world = World::new();
/// let hero = world.spawn_empty().id();
/// let sword = world.spawn(HeldBy(hero)).id();
/// assert_eq!(world.get::<Inventory>(hero).unwrap().0, [sword]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relationship",
    label = "this needs the side that names one entity, such as `ChildOf`",
    note = "put `#[derive(Component)]` and `#[relationship(relationship_target = ..)]` on it"
)]
pub trait Relationship: RelationshipSide {
    /// The component in which the target lists its sources.
    type RelationshipTarget: RelationshipTarget<Relationship = Self>;

    /// Whether an entity may be its own target. With `linked_spawn` it never may.
    const ALLOW_SELF_REFERENTIAL: bool = false;

    /// The target.
    fn get(&self) -> Entity;

    /// A link to `entity`, with defaults in any other fields.
    fn from(entity: Entity) -> Self;

    /// Changes the target in a value that is on no entity, or inside `modify_component`.
    fn set_risky(&mut self, entity: Entity);
}

/// The list of the entities whose [`Relationship`] names this one. It comes with the first of them, and
/// goes with the last. Removing or replacing it removes their links.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the target of a relationship",
    label = "this needs the side that lists entities, such as `Children`",
    note = "put `#[derive(Component)]` and `#[relationship_target(relationship = ..)]` on it"
)]
pub trait RelationshipTarget: RelationshipSide {
    /// Whether the sources are despawned with their target. Such a relationship has no cycles.
    const LINKED_SPAWN: bool;

    /// The component of the sources.
    type Relationship: Relationship<RelationshipTarget = Self>;

    /// What holds the sources.
    type Collection: RelationshipSourceCollection;

    /// The sources.
    fn collection(&self) -> &Self::Collection;

    /// The sources, to reorder. Adding or removing one here leaves the two sides in disagreement.
    fn collection_mut_risky(&mut self) -> &mut Self::Collection;

    /// A value with defaults in any other fields. Inserting it drops the entities that are not linked.
    fn from_collection_risky(collection: Self::Collection) -> Self;

    /// An empty list with room for so many sources.
    #[must_use]
    fn with_capacity(capacity: usize) -> Self {
        Self::from_collection_risky(Sources::with_room(capacity))
    }

    /// The sources, in order.
    #[inline]
    fn iter(&self) -> Copied<slice::Iter<'_, Entity>> {
        self.collection().sources().iter().copied()
    }

    /// How many sources there are.
    #[inline]
    fn len(&self) -> usize {
        self.collection().source_count()
    }

    /// Whether there are none.
    #[inline]
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

const fn allows_self_links<R: Relationship>() -> bool {
    R::ALLOW_SELF_REFERENTIAL && !R::RelationshipTarget::LINKED_SPAWN
}
