//! How events and clones follow relationships.

use std::any::TypeId;

use super::{Relationship, RelationshipTarget, linking::target_of, lists};
use crate::{
    base::entity::{Entity, EntityMapper},
    component::{Component, ListSources, SortSources},
    system::observers::{Traversal, sealed::Sealed},
    world::{World, as_world},
};

impl<R: Relationship> Sealed for &R {}

#[diagnostic::do_not_recommend]
impl<R: Relationship, E> Traversal<E> for &R {
    #[inline]
    fn next(world: &World, from: Entity) -> Option<Entity> {
        target_of::<R>(world, from)
    }
}

/// The `Component::LINKED_SOURCES` of a target.
pub const fn linked_sources<T: RelationshipTarget>() -> Option<(TypeId, ListSources<T>, SortSources)>
{
    if T::LINKED_SPAWN && T::Relationship::CLONE_FN.is_some() {
        Some((
            TypeId::of::<T::Relationship>(),
            |list, sources| sources.extend(list.iter()),
            |world, target, order| lists::sort::<T>(as_world(world), target, &lists::places(order)),
        ))
    } else {
        None
    }
}

/// The part of a relationship's `Component::map_entities` that needs no `#[entities]`.
pub fn map_target<R: Relationship>(link: &mut R, mapper: &mut impl EntityMapper) {
    link.set_risky(mapper.get_mapped(link.get()));
}
