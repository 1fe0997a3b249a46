//! How each side finds the other's entity, and how twins come and go.

use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use pagemark::all as pm;

/// Bevy despawns a tree by recursion, so a deep one is taken down this many levels at a time.
const LEVELS_AT_ONCE: usize = 16;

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

/// Despawns a twin that is struck off, with all below it except the twins that stay, which become roots.
pub(crate) fn despawn(world: &mut World, twin: Entity) {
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
    // Last first, which is the order in which Bevy unlinks a child without a search.
    for &child in staying.iter().rev() {
        unlink(world, child);
    }
    for &top in tops.iter().rev() {
        if let Ok(top) = world.get_entity_mut(top) {
            top.despawn();
        }
    }
}

pub(crate) fn unlink(world: &mut World, child: Entity) {
    if let Ok(mut child) = world.get_entity_mut(child) {
        child.remove::<ChildOf>();
    }
}
