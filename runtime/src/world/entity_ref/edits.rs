//! The structural edits of an entity's handle.

use super::EntityWorldMut;
use crate::{
    component::Component,
    storage::{
        EditKind, Parts, Path,
        bundle::{Bundle, Shape},
    },
    world::{Flush, lifecycle::needs_world_to_insert},
};

impl EntityWorldMut<'_> {
    /// Adds the components of `bundle`, and those that they require. One that the entity has already
    /// is replaced, which counts as a write and not as an addition.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        self.insert_shaped(&B::shape(), bundle, Flush::Now);
        self
    }

    #[inline(always)]
    pub(crate) fn insert_shaped<B, S: Shape<B>>(&mut self, shape: &S, bundle: B, flush: Flush) {
        let (entity, storage) = (self.entity, &mut self.world.storage);
        let path = if const { needs_world_to_insert::<B, S>() } {
            Path::ThroughWorld
        } else {
            storage.path_of::<S::Parts>(EditKind::Insert)
        };
        if path == Path::ThroughWorld {
            return self.world_scope(move |world| {
                world.insert_slowly::<B, S, false>(entity, shape, bundle, flush);
            });
        }
        let (parts, now) = (shape.split(bundle), self.world.clock.now_for_writing());
        storage.insert_noting(path == Path::Noted, entity, &mut self.location, parts, now);
    }

    /// Like [`insert`](Self::insert), but a component that the entity has already stays as it is.
    pub fn insert_if_new<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        self.insert_new_shaped(&B::shape(), bundle, Flush::Now);
        self
    }

    pub(crate) fn insert_new_shaped<B, S: Shape<B>>(&mut self, shape: &S, bundle: B, flush: Flush) {
        let entity = self.entity;
        self.world_scope(|world| world.insert_slowly::<B, S, true>(entity, shape, bundle, flush));
    }

    #[inline(always)]
    fn path_of_removal<P: Parts>(&mut self) -> Path {
        if P::ANY_HOOKED {
            Path::ThroughWorld
        } else {
            self.world.storage.path_of::<P>(EditKind::Removal)
        }
    }

    /// Removes those components of `B` that the entity has.
    #[inline]
    pub fn remove<B: Bundle>(&mut self) -> &mut Self {
        self.remove_shaped(&B::shape(), Flush::Now);
        self
    }

    #[inline(always)]
    pub(crate) fn remove_shaped<B, S: Shape<B>>(&mut self, _: &S, flush: Flush) {
        let (entity, path) = (self.entity, self.path_of_removal::<S::Parts>());
        if path == Path::ThroughWorld {
            return self.world_scope(move |world| world.remove_slowly::<S::Parts>(entity, flush));
        }
        let is_noted = path == Path::Noted;
        (self.world.storage).remove_noting::<S::Parts>(is_noted, entity, &mut self.location);
    }

    /// Removes the components of `B` and all that they require, even what others require too.
    pub fn remove_with_requires<B: Bundle>(&mut self) -> &mut Self {
        self.remove_required_shaped(&B::shape(), Flush::Now);
        self
    }

    pub(crate) fn remove_required_shaped<B, S: Shape<B>>(&mut self, _: &S, flush: Flush) {
        let entity = self.entity;
        self.world_scope(|world| world.remove_with_required::<S::Parts>(entity, flush));
    }

    /// Removes every component but those of `B`, and those that they require.
    pub fn retain<B: Bundle>(&mut self) -> &mut Self {
        self.retain_shaped(&B::shape(), Flush::Now);
        self
    }

    pub(crate) fn retain_shaped<B, S: Shape<B>>(&mut self, _: &S, flush: Flush) {
        let entity = self.entity;
        self.world_scope(|world| world.remove_others::<S::Parts>(entity, flush));
    }

    /// Removes every component.
    #[inline]
    pub fn clear(&mut self) -> &mut Self {
        self.retain::<()>()
    }

    /// Removes and returns the components of `B`. If the entity lacks any, it keeps all.
    ///
    /// While a checkpoint lives, the values stay in history, and this returns clones. A transient value is
    /// always moved out.
    ///
    /// # Panics
    /// If a checkpoint lives, and a component of `B` has no `history`, is not transient, and is not both
    /// immutable and `Clone`. One with `reclaim = path` counts as not `Clone`. Nothing has changed then.
    #[track_caller]
    #[inline]
    #[must_use = "use `remove` to drop the components"]
    pub fn take<B: Bundle>(&mut self) -> Option<B> {
        self.take_shaped(&B::shape())
    }

    #[track_caller]
    #[inline(always)]
    fn take_shaped<B, S: Shape<B>>(&mut self, shape: &S) -> Option<B> {
        const {
            assert!(
                S::CAN_JOIN,
                "this bundle cannot be put together from its components: use `remove`, or take the components themselves"
            );
        }
        let (entity, path) = (self.entity, self.path_of_removal::<S::Parts>());
        let parts = if path == Path::ThroughWorld {
            self.world_scope(move |world| world.take_slowly(entity))
        } else {
            (self.world.storage).take_noting(path == Path::Noted, entity, &mut self.location)
        };
        parts.map(|parts| shape.join(parts))
    }

    /// Changes the entity's `T` as [`World::modify_component`](crate::World::modify_component) does.
    pub fn modify_component<T: Component, R>(
        &mut self,
        modify: impl FnOnce(&mut T) -> R,
    ) -> Option<R> {
        let entity = self.entity;
        let outcome = self.world_scope(|world| world.modify_component(entity, modify));
        outcome.unwrap_or_else(|error| panic!("{error}"))
    }

    /// Removes the entity and drops its components, unless it is gone already.
    #[inline]
    pub fn despawn(self) {
        self.world.despawn(self.entity);
    }
}
