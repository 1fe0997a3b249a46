//! The edits that need more than the storage, as they run hooks or observers, add required components,
//! or apply commands.
//!
//! Each first does all that can refuse. From its first hook on it goes to its end whatever panics, and
//! the first panic is resumed after that.

mod cloning;
mod gaining;
mod hooks;
mod linking;
mod losing;
mod modifying;
#[cfg(test)]
mod tests;

use std::{any::TypeId, mem, ops::Range};

pub(crate) use cloning::CloneRules;
pub use cloning::{EntityClonerBuilder, OptIn, OptOut};
pub(crate) use gaining::needs_world_to_insert;
pub use hooks::{ComponentHook, HookContext, run_hook};
pub(crate) use hooks::{as_world, with_effect};

use super::{DeferredWorld, Flush, World};
use crate::{
    base::{
        entity::{Entity, Location, NoSuchEntity},
        panics::FirstPanic,
        tick::Stamp,
        type_map::TypeMap,
    },
    component::{Phase, TypeInfo},
    storage::{Members, Parts, RequiredValues, Storage},
};

/// How the world reaches the observers of edits, which a higher layer keeps.
#[derive(Clone, Copy)]
pub(crate) struct Observers {
    /// Runs those of one phase of one edit. It is also called for types that nobody observes.
    pub run: fn(DeferredWorld<'_>, Phase, Entity, &[&'static TypeInfo]),
    /// Whether `run` would run any for this type.
    pub listen: fn(&World, Phase, Entity, TypeId) -> bool,
}

#[derive(Default)]
pub(super) struct Lifecycle {
    observers: Option<Observers>,
    /// By the type of a bundle's parts. An edit takes the values out while it uses them.
    required: TypeMap<Option<Box<RequiredValues>>>,
    /// An empty list, for its memory.
    spare: Members,
    /// The ids of the last `spawn_batch` that came this way.
    spawned: Vec<Entity>,
    /// Whether the running `on_insert` hooks are all the crate's own, and no observer follows them.
    is_unwatched: bool,
}

impl Lifecycle {
    pub fn shrink_to_fit(&mut self) {
        *self = Self {
            observers: self.observers,
            ..Self::default()
        };
    }
}

impl World {
    /// From now on, `observers` hear of every edit of `ty`, or of any type if that is `None`.
    pub(crate) fn observe_edits(&mut self, observers: Observers, ty: Option<TypeId>) {
        self.lifecycle.observers = Some(observers);
        self.storage.observe(ty);
    }

    #[inline]
    pub(crate) fn observes_edits(&self) -> bool {
        self.lifecycle.observers.is_some()
    }

    /// Whether a hook or an observer would run for the entity's `ty` in one of `phases`.
    #[inline]
    pub(crate) fn reacts(&self, phases: &[Phase], entity: Entity, ty: &TypeInfo) -> bool {
        phases.iter().any(|&phase| {
            ty.hooks.of(phase).next().is_some()
                || (self.lifecycle.observers)
                    .is_some_and(|it| (it.listen)(self, phase, entity, ty.id))
        })
    }

    /// Whether a command that an `on_insert` hook queued now would come before any code of the user's.
    #[inline]
    pub(crate) fn is_insert_unwatched(&self) -> bool {
        self.lifecycle.is_unwatched && !self.has_queued_commands()
    }

    /// Runs hooks or observers. Meanwhile no command is applied, whatever they run.
    #[inline]
    pub(crate) fn hold_commands(&mut self, panic: &mut FirstPanic, work: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.pending.is_held, true);
        panic.catch(|| work(self));
        self.pending.is_held = outer;
    }

    #[inline]
    #[track_caller]
    pub(super) fn expect_alive(&self, entity: Entity) -> Location {
        match self.storage.directory().locate(entity) {
            Some(location) => location,
            None => panic!("{}", NoSuchEntity { entity }),
        }
    }

    /// What `P` requires, if anything. `keep_required` saves the next edit from working it out.
    #[inline]
    fn take_required<P: Parts>(&mut self) -> Option<Box<RequiredValues>> {
        if !P::ANY_REQUIRING {
            return None;
        }
        let known = self.lifecycle.required.get_mut(&TypeId::of::<P>());
        (known.and_then(Option::take)).or_else(|| Some(Box::new(RequiredValues::of::<P>())))
    }

    #[inline]
    fn keep_required<P: Parts>(&mut self, required: Option<Box<RequiredValues>>) {
        if (required.as_ref()).is_some_and(|required| required.made().next().is_none()) {
            self.lifecycle.required.insert(TypeId::of::<P>(), required);
        }
    }
}

/// One edit of one entity.
struct Edit<'w> {
    world: &'w mut World,
    entity: Entity,
    /// The types that it concerns.
    members: Members,
    panic: FirstPanic,
}

impl<'w> Edit<'w> {
    #[inline]
    fn new(world: &'w mut World, entity: Entity) -> Self {
        Self {
            members: mem::take(&mut world.lifecycle.spare),
            world,
            entity,
            panic: FirstPanic::default(),
        }
    }

    #[inline]
    fn all(&self) -> Range<usize> {
        0..self.members.len()
    }

    /// Runs one phase for some of the members. Hooks are nearest to the change: they come before the
    /// observers of a gain, and after those of a loss.
    fn fire(&mut self, phase: Phase, members: Range<usize>) {
        let is_gain = matches!(phase, Phase::Add | Phase::Insert);
        if !is_gain {
            self.run_observers(phase, members.clone());
        }
        self.run_hooks(phase, members.clone());
        if is_gain {
            self.run_observers(phase, members);
        }
    }

    #[inline]
    fn run_hooks(&mut self, phase: Phase, members: Range<usize>) {
        let entity = self.entity;
        for ty in &self.members[members] {
            for hook in ty.hooks.of(phase) {
                (self.world).hold_commands(&mut self.panic, |world| hook(world, entity));
            }
        }
    }

    #[inline]
    fn run_observers(&mut self, phase: Phase, members: Range<usize>) {
        if let Some(observers) = self.world.lifecycle.observers
            && !members.is_empty()
        {
            let (entity, members) = (self.entity, &self.members[members]);
            self.world.hold_commands(&mut self.panic, |world| {
                (observers.run)(world.into(), phase, entity, members);
            });
        }
    }

    /// Changes the storage, at a location that is fresh after the hooks. `None` if that panics.
    #[inline]
    fn change<R>(&mut self, change: impl FnOnce(&mut Storage, Location, Stamp) -> R) -> Option<R> {
        let (world, entity) = (&mut *self.world, self.entity);
        self.panic.catch(|| {
            world.storage.settle_ids();
            let (location, now) = (world.expect_alive(entity), world.clock.now_for_writing());
            change(&mut world.storage, location, now)
        })
    }

    fn finish(mut self, flush: Flush) {
        self.members.clear();
        self.world.lifecycle.spare = self.members;
        self.world.settle();
        if flush == Flush::Now {
            self.panic.catch(|| self.world.flush_implicitly());
        }
        self.panic.resume();
    }
}
