//! How each side finds the other's entity, and how twins come and go.

use bevy_ecs::{entity::EntityHashSet, lifecycle::HookContext, prelude::*, world::DeferredWorld};
use pagemark::all as pm;

/// Bevy despawns a tree by recursion, so a deep one is taken down this many levels at a time.
const LEVELS_AT_ONCE: usize = 16;

/// Up to this many children may leave one parent in any order, with a search for each.
const FEW: usize = 8;

/// Marks a Bevy entity as the twin of an entity of the [`Simulation`](crate::Simulation).
///
/// If you despawn a twin or remove this component, the next sync makes a new twin. It is not `Clone`, so
/// the clone of a twin is an ordinary Bevy entity.
#[derive(Component, Debug)]
#[component(immutable, on_discard = note_loss)]
pub struct Twin(pm::Entity);

impl Twin {
    /// The pagemark entity that this stands for, as of the last sync.
    #[must_use]
    pub fn source(&self) -> pm::Entity {
        self.0
    }
}

/// The Bevy resource that finds a pagemark entity's twin.
#[derive(Resource, Debug)]
pub struct Twins {
    pub(crate) by_source: pm::EntityHashMap<Entity>,
    /// The sources whose twins Bevy code has taken away since the last sync.
    pub(crate) lost: Vec<pm::Entity>,
}

impl Twins {
    pub(crate) fn new() -> Self {
        Self {
            by_source: pm::EntityHashMap::default(),
            lost: Vec::new(),
        }
    }

    /// The twin of `source`, if that passed the filter at the last sync and the twin has not been despawned since.
    #[inline]
    #[must_use]
    pub fn get(&self, source: pm::Entity) -> Option<Entity> {
        self.by_source.get(&source).copied()
    }
}

/// The source of `entity`, unless that is no twin, or one that the sync has struck off and is about to despawn.
pub(crate) fn source_of(world: &World, entity: Entity) -> Option<pm::Entity> {
    let source = world.get::<Twin>(entity)?.0;
    (world.get_resource::<Twins>()?.get(source) == Some(entity)).then_some(source)
}

fn note_loss(mut world: DeferredWorld, context: HookContext) {
    if let Some(source) = source_of(&world, context.entity) {
        let mut twins = world.resource_mut::<Twins>();
        twins.by_source.remove(&source);
        twins.lost.push(source);
    }
}

pub(crate) fn spawn(world: &mut World, source: pm::Entity) {
    // It is listed before it gets `Twin`, so that the observers of that can look it up.
    let twin = world.spawn_empty().id();
    (world.resource_mut::<Twins>().by_source).insert(source, twin);
    world.entity_mut(twin).insert(Twin(source));
}

/// Despawns twins that are struck off, with all below them except the twins that stay, which become roots.
pub(crate) fn despawn(world: &mut World, twins: &[Entity]) {
    line_up(world, twins);
    twins.iter().for_each(|&twin| despawn_tree(world, twin));
}

fn despawn_tree(world: &mut World, twin: Entity) {
    let (mut staying, mut tops) = (Vec::new(), Vec::new());
    let mut unvisited = vec![(twin, 0)];
    while let Some((entity, depth)) = unvisited.pop() {
        if depth % LEVELS_AT_ONCE == 0 {
            tops.push(entity);
        }
        for &child in world.get::<Children>(entity).into_iter().flatten() {
            if source_of(world, child).is_some() {
                staying.push(child);
            } else if child != twin {
                // Bevy allows cycles, and one that this walk can reach goes through `twin`.
                unvisited.push((child, depth + 1));
            }
        }
    }
    unlink(world, &staying);
    tops.reverse();
    line_up(world, &tops);
    for top in tops {
        if let Ok(top) = world.get_entity_mut(top) {
            top.despawn();
        }
    }
}

pub(crate) fn unlink(world: &mut World, children: &[Entity]) {
    line_up(world, children);
    for &child in children {
        if let Ok(mut child) = world.get_entity_mut(child) {
            child.remove::<ChildOf>();
        }
    }
}

/// Bevy unlinks a child by a search from the end of its parent's list, which is quadratic when many go. This
/// reorders the lists so that each of `going`, which are distinct, is last when its turn comes.
fn line_up(world: &mut World, going: &[Entity]) {
    if going.len() <= FEW {
        return;
    }
    let link_of = |&child| Some((world.get::<ChildOf>(child)?.parent(), child));
    let mut links = Vec::from_iter(going.iter().rev().filter_map(link_of));
    links.sort_by_key(|&(parent, _)| parent);
    for family in links.chunk_by(|a, b| a.0 == b.0) {
        if family.len() > FEW
            && let Some(mut children) = world.get_mut::<Children>(family[0].0)
        {
            let in_order = family.iter().map(|&(_, child)| child);
            let moved = EntityHashSet::from_iter(in_order.clone());
            // These are the same entities, so both sides of the relationship still agree.
            let list = children.collection_mut_risky();
            list.retain(|child| !moved.contains(child));
            list.extend(in_order);
        }
    }
}
