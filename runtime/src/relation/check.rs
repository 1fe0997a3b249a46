//! Checks a relationship that was loaded, and so made without its hooks.

use std::mem;

use super::{Relationship, RelationshipTarget, allows_self_links, linking::target_of};
use crate::{base::entity::Entity, component::Disabled, query::Allow, world::World};

/// Describes the first way in which the two sides disagree or break the relationship's rules.
pub(crate) fn find_fault<R: Relationship>(world: &World) -> Option<String> {
    let mut is_listed = vec![false; world.storage.directory().indexes()];
    let (mut roots, mut listed) = (Vec::new(), 0);
    let mut lists = world.query_filtered::<(Entity, &R::RelationshipTarget), Allow<Disabled>>();
    for (target, list) in lists.iter(world) {
        for source in list.iter() {
            let fault = if target_of::<R>(world, source) != Some(target) {
                ", which does not name it"
            } else if mem::replace(&mut is_listed[source.index()], true) {
                " twice"
            } else if source == target && !allows_self_links::<R>() {
                ", which is itself"
            } else {
                continue;
            };
            return Some(format!("entity {target} lists {source}{fault}"));
        }
        listed += list.len();
        roots.extend(world.get::<R>(target).is_none().then_some(target));
    }
    let mut links = world.query_filtered::<(Entity, &R), Allow<Disabled>>();
    if let Some((source, link)) = links.iter(world).find(|(it, _)| !is_listed[it.index()]) {
        let target = link.get();
        return Some(format!(
            "entity {source} names {target}, which does not list it"
        ));
    } else if !R::RelationshipTarget::LINKED_SPAWN {
        return None;
    }
    // No root leads to a cycle.
    let (mut to_visit, mut reached) = (roots, 0);
    while let Some(entity) = to_visit.pop() {
        if let Some(list) = world.get::<R::RelationshipTarget>(entity) {
            reached += list.len();
            to_visit.extend(list.iter());
        }
    }
    (reached != listed).then(|| "its links form a cycle".into())
}
