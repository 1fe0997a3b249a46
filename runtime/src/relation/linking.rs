//! The hooks that keep the two sides of a relationship in agreement.
//!
//! A source is in its target's list, unless it is waiting in `Links` for the command that adds it, or
//! the list has gone and a [`Sweep`] is on its way.

use std::{any::TypeId, vec};

use super::{
    Relationship, RelationshipTarget, allows_self_links, cycles::closes_cycle, lists,
    sources::Sources,
};
use crate::{
    base::{
        entity::Entity,
        memory::{are_scattered, prefetch},
        name::Name,
        panics::FirstPanic,
    },
    component::{Hooks, Phase},
    storage::bundle::Bundle,
    world::{Flush, World, as_world},
};

/// Adds the hooks of a relationship to the user's.
pub const fn source_hooks<R: Relationship>(hooks: Hooks) -> Hooks {
    (hooks.of_relationship())
        .built_in(Phase::Insert, |world, source| {
            link::<R>(as_world(world), source);
        })
        .built_in(Phase::Discard, |world, source| {
            unlink::<R>(as_world(world), source);
        })
}

/// Adds the hooks of a relationship's target to the user's.
pub const fn target_hooks<T: RelationshipTarget>(hooks: Hooks) -> Hooks {
    let hooks = (hooks.of_relationship())
        .built_in(Phase::Insert, |world, target| {
            admit_sources::<T>(as_world(world), target);
        })
        .built_in(Phase::Discard, |world, target| {
            Sweep::start::<T>(as_world(world), target, false);
        });
    if !T::LINKED_SPAWN {
        return hooks;
    }
    hooks.built_in(Phase::Despawn, |world, target| {
        Sweep::start::<T>(as_world(world), target, true);
    })
}

fn queue(world: &mut World, command: impl FnOnce(&mut World) + Send + 'static) {
    world.own_queue().0.push(move |world, _| command(world));
}

#[inline]
pub(super) fn target_of<R: Relationship>(world: &World, source: Entity) -> Option<Entity> {
    world.get::<R>(source).map(R::get)
}

/// The last edit of a command.
fn remove<B: Bundle>(world: &mut World, entity: Entity) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.remove_shaped(&B::shape(), Flush::Later);
    }
}

#[inline]
fn is_forbidden<R: Relationship>(world: &mut World, source: Entity, target: Entity) -> bool {
    if source == target {
        return !allows_self_links::<R>();
    }
    R::RelationshipTarget::LINKED_SPAWN && closes_cycle::<R>(world, source, target)
}

const fn holds_one<R: Relationship>() -> bool {
    <R::RelationshipTarget as RelationshipTarget>::Collection::HOLDS_ONE
}

/// Queues the listing of `source`. Where nobody could tell, and no row moves, it does that at once.
#[inline]
fn link<R: Relationship>(world: &mut World, source: Entity) {
    let target = target_of::<R>(world, source).expect("a hook's entity has the component");
    let is_listed = !holds_one::<R>()
        && world.is_insert_unwatched()
        && !is_forbidden::<R>(world, source, target)
        && lists::push::<R::RelationshipTarget>(world, target, source);
    if !is_listed {
        let ticket = world.links.begin_waiting::<R>(source);
        queue(world, move |world| list::<R>(world, source, ticket));
    }
}

fn list<R: Relationship>(world: &mut World, source: Entity, ticket: u64) {
    let is_current = |world: &World| world.links.ticket::<R>(source) == Some(ticket);
    let Some(target) = target_of::<R>(world, source).filter(|_| is_current(world)) else {
        return;
    };
    let is_dead = world.get_entity(target).is_err();
    if is_dead || is_forbidden::<R>(world, source, target) {
        let fault = match is_dead {
            true => "which does not exist",
            false if source == target => "which is the entity itself",
            false => "which is its descendant",
        };
        let name = Name::of::<R>();
        log::warn!("the `{name}` of entity {source} is removed, as it names {target}, {fault}");
        return remove::<R>(world, source);
    }
    let mut panic = FirstPanic::default();
    let list = world.get::<R::RelationshipTarget>(target);
    if holds_one::<R>()
        && let Some(rival) = list.and_then(|list| list.iter().next())
        && target_of::<R>(world, rival) == Some(target)
    {
        panic.catch(|| remove::<R>(world, rival));
        queue(world, move |world| self::list::<R>(world, source, ticket));
        return panic.resume();
    }
    if panic
        .catch(|| add_to_list::<R>(world, source, target))
        .is_none()
        && is_current(world)
    {
        // The list could not be made, as a default or a required value of the user's has panicked.
        panic.catch(|| remove::<R>(world, source));
    }
    panic.resume();
}

fn add_to_list<R: Relationship>(world: &mut World, source: Entity, target: Entity) {
    /// Most targets get a few more sources, and a smaller allocation would save little.
    const FIRST_ROOM: usize = 4;
    if lists::push::<R::RelationshipTarget>(world, target, source) {
        world.links.end_waiting::<R>(source);
        return;
    }
    let mut list = R::RelationshipTarget::with_capacity(FIRST_ROOM);
    list.collection_mut_risky().insert_source(0, source);
    // `admit_sources` ends the wait.
    (world.entity_mut(target)).insert_shaped(&R::RelationshipTarget::shape(), list, Flush::Later);
}

#[inline]
fn unlink<R: Relationship>(world: &mut World, source: Entity) {
    // Relinking misses the cache at both targets. Loading them in turns lets the misses overlap.
    if let Some(next) = world.links.next_target {
        world.storage.load_value::<R>(source);
        world.storage.load_value::<R::RelationshipTarget>(next);
    }
    if let Some(ancestry) = world.links.ancestries.get_mut(&TypeId::of::<R>()) {
        ancestry.cut(source);
    }
    let is_listed = !world.links.end_waiting::<R>(source);
    let Some(target) = target_of::<R>(world, source).filter(|_| is_listed) else {
        return;
    };
    if let Some(next) = world.links.next_target {
        world.storage.load_value::<R::RelationshipTarget>(target);
        if let Some(list) = world.get::<R::RelationshipTarget>(next) {
            prefetch(list.collection().end_address());
        }
    }
    if lists::remove::<R::RelationshipTarget>(world, target, source) == Some(0) {
        world.links.emptied += 1;
        queue(world, move |world| {
            world.links.emptied -= 1;
            remove_if_empty::<R::RelationshipTarget>(world, target);
        });
    }
}

pub(super) fn remove_if_empty<T: RelationshipTarget>(world: &mut World, target: Entity) {
    if world.links.being_refilled != Some((TypeId::of::<T>(), target))
        && world.get::<T>(target).is_some_and(T::is_empty)
    {
        remove::<T>(world, target);
    }
}

/// Keeps those of a new list that were waiting to be in it. Any others are a user's invention.
fn admit_sources<T: RelationshipTarget>(world: &mut World, target: Entity) {
    let mut strangers = Vec::new();
    for index in 0..world.get::<T>(target).map_or(0, T::len) {
        let list = world.get::<T>(target).expect("it has a length");
        let source = list.collection().sources()[index];
        if target_of::<T::Relationship>(world, source) != Some(target)
            || is_forbidden::<T::Relationship>(world, source, target)
            || !world.links.end_waiting::<T::Relationship>(source)
        {
            strangers.push(index);
        }
    }
    if !strangers.is_empty() {
        let (name, link) = (Name::of::<T>(), Name::of::<T::Relationship>());
        log::warn!(
            "the `{name}` inserted into entity {target} loses the entities that it came with; give each of them a `{link}`"
        );
        let list = world.get_mut::<T>(target).expect("it has strangers");
        let list = list.into_inner().collection_mut_risky();
        (strangers.into_iter().rev()).for_each(|index| _ = list.remove_source_at(index));
    }
}

/// A command that despawns or unlinks each source of a list that has gone.
struct Sweep {
    sources: vec::IntoIter<Entity>,
    target: Entity,
    despawns: bool,
}

impl Sweep {
    fn start<T: RelationshipTarget>(world: &mut World, target: Entity, despawns: bool) {
        if T::LINKED_SPAWN && !despawns && world.links.despawning == Some(target) {
            return;
        }
        let Some(list) = world.get::<T>(target).filter(|list| !list.is_empty()) else {
            return;
        };
        let sweep = Self {
            sources: Vec::from_iter(list.iter()).into_iter(),
            target,
            despawns,
        };
        world.links.sweeps += 1;
        if despawns {
            world.links.despawning = Some(target);
        }
        queue(world, |world| sweep.run::<T::Relationship>(world));
    }

    /// What one source sets off comes before the next, so the rest of the sweep then queues up behind it.
    fn run<R: Relationship>(mut self, world: &mut World) {
        world.links.despawning = None;
        let mut panic = FirstPanic::default();
        while !world.has_queued_commands()
            && let Some(source) = self.sources.next()
        {
            if let Some(&later) = self.sources.as_slice().get(1)
                && are_scattered(source.index(), later.index(), 3)
            {
                world.storage.load_row(later);
            }
            panic.catch(|| self.visit::<R>(world, source));
        }
        if self.sources.len() == 0 {
            world.links.sweeps -= 1;
        } else {
            queue(world, |world| self.run::<R>(world));
        }
        panic.resume();
    }

    #[inline]
    fn visit<R: Relationship>(&self, world: &mut World, source: Entity) {
        if !self.despawns {
            remove::<R>(world, source);
        } else if const { !R::SPARSE && !R::LIFECYCLE_HOOKS.any_of_user() }
            && target_of::<R>(world, source) == Some(self.target)
            && world.links.ticket::<R>(source).is_none()
            && world.storage.despawn_needs_only_one_type(source)
        {
            // Its only hook would look for the list of a target that is gone.
            world.storage.despawn_and_flush(source);
        } else {
            world.despawn_then(source, Flush::Later);
        }
    }
}
