//! Removals and despawns.

use std::{any::TypeId, mem};

use super::Edit;
use crate::{
    base::{
        entity::{Entity, Location},
        panics::FirstPanic,
    },
    component::Phase,
    storage::{Parts, Storage, assert_distinct_types, edit_each, list_parts},
    world::{Flush, World},
};

impl Edit<'_> {
    /// Runs the hooks of a removal, for those members that the entity has. Returns whether it has any.
    #[track_caller]
    fn begin_loss(&mut self) -> bool {
        let (entity, location) = (self.entity, self.world.expect_alive(self.entity));
        (self.members).retain(|ty| self.world.storage.has(ty, entity, location));
        self.fire(Phase::Discard, self.all());
        self.fire(Phase::Remove, self.all());
        !self.members.is_empty()
    }

    /// Removes those members that the entity has. In each table, `key` stands for the same ones.
    #[track_caller]
    fn remove_members(mut self, key: TypeId, flush: Flush) {
        if !self.begin_loss() {
            return self.finish(Flush::Later);
        }
        let (entity, members) = (self.entity, mem::take(&mut self.members));
        self.change(|storage, location, _| storage.remove_listed(entity, location, key, &members));
        self.members = members;
        self.finish(flush);
    }

    /// Replaces the members by the other types that the entity has.
    #[track_caller]
    fn list_others(&mut self) {
        let (kept, location) = (
            mem::take(&mut self.members),
            self.world.expect_alive(self.entity),
        );
        (self.world.storage).list_members(location, true, &mut self.members);
        (self.members).retain(|ty| kept.iter().all(|kept| kept.id != ty.id));
    }
}

/// These panic if the entity does not exist.
impl World {
    #[inline(never)]
    #[track_caller]
    pub(in crate::world) fn remove_slowly<P: Parts>(&mut self, entity: Entity, flush: Flush) {
        assert_distinct_types::<P>();
        let mut edit = Edit::new(self, entity);
        list_parts::<P>(&mut edit.members);
        if !edit.begin_loss() {
            return edit.finish(Flush::Later);
        }
        edit.change(|storage, mut location, _| storage.remove::<P>(entity, &mut location));
        edit.finish(flush);
    }

    #[track_caller]
    pub(in crate::world) fn remove_with_required<P: Parts>(
        &mut self,
        entity: Entity,
        flush: Flush,
    ) {
        struct WithRequired;
        assert_distinct_types::<P>();
        let mut edit = Edit::new(self, entity);
        edit.list_with_required::<P>();
        edit.remove_members(TypeId::of::<(WithRequired, P)>(), flush);
    }

    /// Removes all but `P` and what that requires.
    #[track_caller]
    pub(in crate::world) fn remove_others<P: Parts>(&mut self, entity: Entity, flush: Flush) {
        struct AllBut;
        assert_distinct_types::<P>();
        let mut edit = Edit::new(self, entity);
        edit.list_with_required::<P>();
        edit.list_others();
        edit.remove_members(TypeId::of::<(AllBut, P)>(), flush);
    }

    #[inline(never)]
    #[track_caller]
    pub(in crate::world) fn take_slowly<P: Parts>(&mut self, entity: Entity) -> Option<P> {
        if !P::are_all_on(&self.storage, entity, self.expect_alive(entity)) {
            return None;
        }
        assert_distinct_types::<P>();
        self.storage.assert_can_take::<P>();
        let mut edit = Edit::new(self, entity);
        list_parts::<P>(&mut edit.members);
        edit.begin_loss();
        let taken = edit.change(|storage, mut location, _| storage.take(entity, &mut location));
        if taken.is_none() {
            // A `clone` has panicked, but the hooks have been told that the values go.
            edit.change(|storage, mut location, _| storage.remove::<P>(entity, &mut location));
        }
        edit.finish(Flush::Now);
        taken.flatten()
    }
}

impl World {
    /// Returns how many of `entities` were alive.
    #[inline(never)]
    pub(in crate::world) fn remove_each<P: Parts>(
        &mut self,
        entities: impl Iterator<Item = Entity>,
    ) -> usize {
        let edits = entities.map(|entity| (entity, ()));
        edit_each::<P, _, _>(self, P::ANY_IN_TABLE, edits, |world, entity, _, ()| {
            world.remove_slowly::<P>(entity, Flush::Now);
        })
    }

    /// Any despawn but the plainest. Returns whether the entity was alive.
    #[inline(never)]
    pub(in crate::world) fn despawn_slowly(&mut self, entity: Entity, flush: Flush) -> bool {
        if self.storage.any_despawn_needs_world()
            && let Some(location) = self.storage.directory().locate(entity)
            && self.storage.despawn_needs_world(location)
        {
            self.despawn_with_hooks(entity, location, flush, |storage, entity, _| {
                storage.despawn(entity);
            });
            return true;
        }
        self.storage.despawn_and_flush(entity)
    }

    /// Returns how many of `entities` were alive.
    #[inline(never)]
    pub(in crate::world) fn despawn_each(
        &mut self,
        entities: impl Iterator<Item = Entity>,
    ) -> usize {
        let (edits, mut panic) = (entities.map(|entity| (entity, ())), FirstPanic::default());
        let count = panic.catch(|| {
            edit_each::<(), _, _>(self, true, edits, |world, entity, location, ()| {
                if world.storage.despawn_needs_world(location) {
                    world.despawn_with_hooks(
                        entity,
                        location,
                        Flush::Now,
                        Storage::despawn_staging,
                    );
                } else {
                    world.storage.despawn_staging(entity, location);
                }
            })
        });
        self.storage.outbox_mut().flush();
        panic.resume();
        count.expect("a panic was resumed above")
    }

    #[inline(never)]
    fn despawn_with_hooks(
        &mut self,
        entity: Entity,
        location: Location,
        flush: Flush,
        despawn: fn(&mut Storage, Entity, Location),
    ) {
        let is_observed = self.observes_edits();
        let mut edit = Edit::new(self, entity);
        (edit.world.storage).list_members(location, is_observed, &mut edit.members);
        for phase in [Phase::Despawn, Phase::Discard, Phase::Remove] {
            edit.fire(phase, edit.all());
        }
        edit.change(|storage, location, _| despawn(storage, entity, location));
        edit.finish(flush);
    }
}
