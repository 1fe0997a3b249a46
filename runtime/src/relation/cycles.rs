//! Tells whether a new link would close a cycle.

use std::any::TypeId;

use super::{Relationship, RelationshipTarget, linking::target_of};
use crate::{base::entity::Entity, world::World};

/// Most trees are no deeper, and the walk up them needs no memory.
const SHALLOW: usize = 32;

/// A walk that is longer costs more than asking the relationship's `Ancestry`.
const LONGEST_WALK: usize = 128;

/// A link that is still waiting gets a check of its own.
#[inline]
fn parent_of<R: Relationship>(world: &World, entity: Entity) -> Option<Entity> {
    target_of::<R>(world, entity).filter(|_| world.links.ticket::<R>(entity).is_none())
}

/// Whether `source` is an ancestor of `target`.
#[inline]
pub(super) fn closes_cycle<R: Relationship>(
    world: &mut World,
    source: Entity,
    target: Entity,
) -> bool {
    walk::<R>(world, source, target).unwrap_or_else(|| is_root_of::<R>(world, source, target))
}

#[cold]
fn is_root_of<R: Relationship>(world: &mut World, source: Entity, target: Entity) -> bool {
    // Starting afresh once most of it is dead keeps its size in proportion to the world's.
    let mut ancestry = (world.links.ancestries.remove(&TypeId::of::<R>()))
        .filter(|ancestry| ancestry.size() / 2 <= world.entity_count() as usize)
        .unwrap_or_default();
    let root = ancestry.root(target, |entity| {
        parent_of::<R>(world, entity).filter(|_| entity != source)
    });
    world.links.ancestries.insert(TypeId::of::<R>(), ancestry);
    root == source
}

/// Answers `closes_cycle`, unless both the depth and the subtree are large.
///
/// Each step up from `target` is matched by a visit to one descendant of `source`. If those run out first,
/// the way up is too long to lie among them.
#[inline]
fn walk<R: Relationship>(world: &World, source: Entity, target: Entity) -> Option<bool> {
    let sources_of = |entity| Some(world.get::<R::RelationshipTarget>(entity)?.iter());
    if world.get::<R::RelationshipTarget>(source).is_none() {
        return Some(false);
    }
    let (mut above, mut below) = (target, Vec::new());
    for steps in 0..LONGEST_WALK {
        match parent_of::<R>(world, above) {
            None => return Some(false),
            Some(next) if next == source => return Some(true),
            Some(next) => above = next,
        }
        if steps == SHALLOW {
            below.extend(sources_of(source));
        }
        if steps >= SHALLOW {
            while below.pop_if(|siblings| siblings.len() == 0).is_some() {}
            let Some(descendant) = below.last_mut().and_then(Iterator::next) else {
                return Some(false);
            };
            below.extend(sources_of(descendant));
        }
    }
    None
}
