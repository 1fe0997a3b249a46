//! A short way for the commonest edits of a relationship, in which no code of the user's can run.

use crate::{
    base::{entity::Entity, panics::FirstPanic},
    component::{Component, Phase},
    storage::{Parts, Visitor},
    world::{Flush, World},
};

/// Counts the types with hooks. The compiler works it out.
#[derive(Default)]
struct Census {
    plain_sides: usize,
    others: usize,
}

impl Visitor for Census {
    #[inline(always)]
    fn visit<T: Component>(&mut self) {
        let hooks = T::LIFECYCLE_HOOKS;
        if hooks.is_relationship() && !hooks.any_of_user() {
            self.plain_sides += 1;
        } else if hooks.any() {
            self.others += 1;
        }
    }
}

/// Runs the hooks of one phase, for the types that the entity has.
struct Firing<'w>(&'w mut World, Entity, Phase);

impl Visitor for Firing<'_> {
    #[inline(always)]
    fn visit<T: Component>(&mut self) {
        let Self(world, entity, phase) = self;
        if const { T::LIFECYCLE_HOOKS.any() }
            && (*phase == Phase::Insert || world.get::<T>(*entity).is_some())
            && let Some(hook) = T::LIFECYCLE_HOOKS.built_in_of(*phase)
        {
            hook(*world, *entity);
        }
    }
}

impl World {
    /// Whether one side of a relationship has the only hooks that a spawn or an insert of `P` runs, and
    /// no command is queued.
    #[inline(always)]
    pub(super) fn only_links<P: Parts>(&mut self) -> bool {
        let mut census = Census::default();
        P::visit(&mut census);
        (census.plain_sides, census.others, P::ANY_REQUIRING) == (1, 0, false)
            && !self.storage.needs_world::<P>()
    }

    /// Ends a spawn or an insert that `only_links`.
    #[inline(always)]
    pub(super) fn finish_linking<P: Parts>(&mut self, entity: Entity, flush: Flush) {
        self.lifecycle.is_unwatched = true;
        P::visit(&mut Firing(self, entity, Phase::Insert));
        self.lifecycle.is_unwatched = false;
        if flush == Flush::Now {
            self.flush_implicitly();
        }
    }

    /// An insert that `only_links`.
    #[track_caller]
    #[inline(always)]
    pub(super) fn insert_link<P: Parts>(&mut self, entity: Entity, parts: P, flush: Flush) {
        self.links.next_target = parts.link_target();
        P::visit(&mut Firing(self, entity, Phase::Discard));
        self.links.next_target = None;
        self.storage.settle_ids();
        let mut location = self.expect_alive(entity);
        // Dropping a value that is replaced can panic.
        let (mut panic, now) = (FirstPanic::default(), self.clock.now_for_writing());
        panic.catch(|| self.storage.insert(entity, &mut location, parts, now));
        panic.catch(|| self.finish_linking::<P>(entity, flush));
        panic.resume();
    }
}
