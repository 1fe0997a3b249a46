//! Spawns and inserts.

use super::Edit;
use crate::{
    base::{
        entity::{Entity, Location},
        panics::FirstPanic,
    },
    component::Phase,
    storage::{
        InsertMode, Members, Parts, RequiredValues, assert_distinct,
        bundle::{Effects, Shape},
        edit_each, list_parts,
    },
    world::{Flush, World},
};

/// Whether a spawn or an insert of `B` comes this way in any world.
pub(crate) const fn needs_world_to_insert<B, S: Shape<B>>() -> bool {
    S::HAS_EFFECTS || S::Parts::ANY_HOOKED || S::Parts::ANY_REQUIRING
}

impl Edit<'_> {
    /// Lists the types that an insert stores: first those that the entity gains, whose number it
    /// returns, and then those that are replaced. It makes the required values.
    #[track_caller]
    fn plan_insert(
        &mut self,
        list_parts: fn(&mut Members),
        required: Option<&mut RequiredValues>,
        mode: InsertMode,
    ) -> usize {
        let (entity, location) = (self.entity, self.world.expect_alive(self.entity));
        let (storage, members) = (&self.world.storage, &mut self.members);
        list_parts(members);
        if let Some(required) = required {
            required.make(|ty| !storage.has(ty, entity, location));
            members.extend(required.made());
        }
        let mut gained = 0;
        for index in 0..members.len() {
            if !storage.has(members[index], entity, location) {
                if gained != index {
                    members[gained..=index].rotate_right(1);
                }
                gained += 1;
            }
        }
        if mode == InsertMode::Keep {
            members.truncate(gained);
        }
        gained
    }

    #[inline]
    fn is_insert_watched(&self) -> bool {
        let (world, observers) = (&*self.world, self.world.lifecycle.observers);
        self.members.iter().any(|ty| {
            ty.hooks.any_of_user()
                || observers.is_some_and(|it| (it.listen)(world, Phase::Insert, self.entity, ty.id))
        })
    }

    /// Ends a spawn or an insert, in which the entity has gained so many of the members.
    pub(super) fn finish_gain(mut self, gained: usize, effects: Effects, flush: Flush) {
        self.fire(Phase::Add, 0..gained);
        self.world.lifecycle.is_unwatched = !self.is_insert_watched();
        self.fire(Phase::Insert, self.all());
        self.world.lifecycle.is_unwatched = false;
        let entity = self.entity;
        for effect in effects {
            (self.world.own_queue().0).push(move |world, _| effect(world, entity));
        }
        self.finish(flush);
    }
}

impl World {
    /// Spawns `parts` with what they require, and runs no hook.
    #[inline]
    pub(crate) fn spawn_quietly<P: Parts>(
        &mut self,
        reserved: Option<Entity>,
        parts: P,
    ) -> (Entity, Location) {
        self.storage.settle_ids();
        let now = self.clock.now_for_writing();
        if !P::ANY_REQUIRING {
            return self.storage.spawn(reserved, parts, now);
        }
        let mut required = self.take_required::<P>().expect("`P` has requirements");
        required.make(|_| true);
        let spawned = self.storage.spawn_with(reserved, parts, &mut required, now);
        self.keep_required::<P>(Some(required));
        spawned
    }

    /// Any spawn but the plainest. Returns the entity, and the location for its handle.
    #[inline(never)]
    pub(in crate::world) fn spawn_slowly<B, S: Shape<B>>(
        &mut self,
        reserved: Option<Entity>,
        shape: &S,
        bundle: B,
        flush: Flush,
    ) -> (Entity, Location) {
        let mut effects = Effects::new();
        let parts = shape.split_with_effects(bundle, &mut effects);
        let (entity, location) = self.spawn_quietly(reserved, parts);
        if !(needs_world_to_insert::<B, S>() || self.storage.needs_world::<S::Parts>()) {
            return (entity, location);
        }
        if !S::HAS_EFFECTS && self.only_links::<S::Parts>() {
            self.finish_linking::<S::Parts>(entity, flush);
            return (entity, self.place_for_handle(entity));
        }
        let mut edit = Edit::new(self, entity);
        edit.list_with_required::<S::Parts>();
        let gained = edit.members.len();
        edit.finish_gain(gained, effects, flush);
        (entity, self.place_for_handle(entity))
    }

    /// The commands of the hooks are applied once all are spawned.
    #[inline(never)]
    pub(in crate::world) fn spawn_each<B, S: Shape<B>>(
        &mut self,
        shape: &S,
        bundles: impl Iterator<Item = B>,
    ) -> &[Entity] {
        let (mut spawned, mut panic) = (Vec::new(), FirstPanic::default());
        panic.catch(|| {
            let spawn = |bundle| self.spawn_slowly(None, shape, bundle, Flush::Later).0;
            spawned.extend(bundles.map(spawn));
        });
        panic.catch(|| self.flush_implicitly());
        panic.resume();
        self.lifecycle.spawned = spawned;
        &self.lifecycle.spawned
    }

    /// # Panics
    /// If the entity does not exist.
    #[inline(never)]
    #[track_caller]
    pub(in crate::world) fn insert_slowly<B, S: Shape<B>, const KEEP: bool>(
        &mut self,
        entity: Entity,
        shape: &S,
        bundle: B,
        flush: Flush,
    ) {
        let mode = [InsertMode::Replace, InsertMode::Keep][usize::from(KEEP)];
        let mut effects = Effects::new();
        let parts = shape.split_with_effects(bundle, &mut effects);
        assert_distinct(&parts);
        if !KEEP && !S::HAS_EFFECTS && self.only_links::<S::Parts>() {
            return self.insert_link(entity, parts, flush);
        }
        let mut required = self.take_required::<S::Parts>();
        let mut edit = Edit::new(self, entity);
        let gained = edit.plan_insert(list_parts::<S::Parts>, required.as_deref_mut(), mode);
        edit.fire(Phase::Discard, gained..edit.members.len());
        edit.change(|storage, mut location, now| {
            if const { KEEP || S::Parts::ANY_REQUIRING } {
                let values = (parts, required.as_deref_mut());
                storage.insert_carefully(entity, &mut location, values, mode, now);
            } else {
                storage.insert(entity, &mut location, parts, now);
            }
        });
        edit.world.keep_required::<S::Parts>(required);
        edit.finish_gain(gained, effects, flush);
    }

    /// Returns how many of the entities were alive. The commands of the hooks stay queued, unless a
    /// relationship needs them to bring its two sides into agreement.
    #[inline(never)]
    pub(in crate::world) fn insert_each<B, S: Shape<B>, const KEEP: bool>(
        &mut self,
        shape: &S,
        inserts: impl Iterator<Item = (Entity, B)>,
    ) -> usize {
        // An effect is a part of its insert.
        let flush = [Flush::Later, Flush::Now][usize::from(S::HAS_EFFECTS)];
        let (mut panic, mut types) = (FirstPanic::default(), Members::new());
        let count = panic.catch(|| {
            edit_each::<S::Parts, _, _>(self, true, inserts, |world, entity, _, bundle| {
                world.insert_slowly::<B, S, KEEP>(entity, shape, bundle, flush);
            })
        });
        list_parts::<S::Parts>(&mut types);
        if self.links.are_unfinished() || types.iter().any(|ty| ty.hooks.is_relationship()) {
            panic.catch(|| self.flush_implicitly());
        }
        panic.resume();
        count.expect("a panic was resumed above")
    }
}

impl Edit<'_> {
    /// Appends the types of `P`, and then those that they require.
    #[inline]
    pub(super) fn list_with_required<P: Parts>(&mut self) {
        list_parts::<P>(&mut self.members);
        let required = self.world.take_required::<P>();
        (self.members).extend(required.iter().flat_map(|required| required.types()));
        self.world.keep_required::<P>(required);
    }
}
