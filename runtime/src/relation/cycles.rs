//! Tells whether a new link would close a cycle.

use super::{Relationship, RelationshipTarget, linking::target_of};
use crate::{base::entity::Entity, world::World};

/// Most trees are no deeper, and the walk up them needs no memory.
const SHALLOW: usize = 32;

/// Whether `source` is an ancestor of `target`.
///
/// Each step up from `target` is matched by a visit to one descendant of `source`. If those run out first,
/// the way up is too long to lie among them. So the cost is the lesser of the depth and the subtree.
#[inline]
pub(super) fn closes_cycle<R: Relationship>(world: &World, source: Entity, target: Entity) -> bool {
    let sources_of = |entity| Some(world.get::<R::RelationshipTarget>(entity)?.iter());
    if world.get::<R::RelationshipTarget>(source).is_none() {
        return false;
    }
    let (mut above, mut below) = (target, Vec::new());
    for steps in 0.. {
        // A link that is still waiting gets a check of its own.
        match target_of::<R>(world, above).filter(|_| world.links.ticket::<R>(above).is_none()) {
            None => break,
            Some(next) if next == source => return true,
            Some(next) => above = next,
        }
        if steps == SHALLOW {
            below.extend(sources_of(source));
        }
        if steps >= SHALLOW {
            while below.pop_if(|siblings| siblings.len() == 0).is_some() {}
            let Some(descendant) = below.last_mut().and_then(Iterator::next) else {
                break;
            };
            below.extend(sources_of(descendant));
        }
    }
    false
}
