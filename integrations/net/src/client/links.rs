//! Keeps the client's relationships, and the order of their lists, as the server has them.

use std::{collections::BTreeSet, marker::PhantomData, mem};

use pagemark::{
    Entity, World,
    entity::{EntityHashMap, EntityMapper},
    relationship::{Relationship, RelationshipTarget},
    snapshot::SerdeSide,
};

use super::{
    ids::{Encoded, Ids, Mapper},
    sinks::{Sink, measured},
};
use crate::value::{Format, Rank, Side, decode};

/// All its entities are the client's.
pub(super) struct Links<R> {
    /// Of each source whose link is from the server.
    ranks: EntityHashMap<Rank>,
    /// Entities arrive one by one, so for a while their links may form a cycle, or compete for a target that
    /// takes one source. The world drops such a link, and it is tried again after each update.
    dropped: BTreeSet<Entity>,
    unordered: BTreeSet<Entity>,
    new_lists: Vec<Entity>,
    relationship: PhantomData<R>,
}

impl<R: Relationship> Links<R> {
    pub fn new() -> Self {
        Self {
            ranks: EntityHashMap::default(),
            dropped: BTreeSet::new(),
            unordered: BTreeSet::new(),
            new_lists: Vec::new(),
            relationship: PhantomData,
        }
    }

    fn sources(world: &World, target: Entity) -> impl DoubleEndedIterator<Item = Entity> {
        let list = world.get::<R::RelationshipTarget>(target);
        list.into_iter().flat_map(RelationshipTarget::iter)
    }

    fn insert(&mut self, world: &mut World, source: Entity, link: R, rank: Rank) {
        let target = link.get();
        // A list that loses its only source on the way is made anew.
        if Self::sources(world, target).nth(1).is_none() {
            self.new_lists.push(target);
        }
        // The source that this one comes after, or pushes out if the target takes only one.
        let is_other = |other: &Entity| *other != source && self.ranks.contains_key(other);
        let last = Self::sources(world, target).rfind(is_other);
        if last.is_some_and(|last| self.ranks[&last] > rank) {
            self.unordered.insert(target);
        }
        world.entity_mut(source).insert(link);
        let is_dropped = |&entity: &Entity| world.get::<R>(entity).is_none();
        self.dropped
            .extend(last.into_iter().chain([source]).filter(is_dropped));
    }
}

impl<R: Relationship + SerdeSide> Sink for Links<R> {
    fn measure(&self, format: Format, input: &[u8]) -> Result<usize, String> {
        Ok(decode::<(Rank, Side<R>)>(format, input)?.1)
    }

    fn put(
        &mut self,
        world: &mut World,
        local: Entity,
        value: Encoded<'_>,
        mapper: &mut Mapper<'_>,
    ) {
        let (rank, Side(mut link)) = measured::<(Rank, Side<R>)>(value);
        let remote_target = link.get();
        R::map_entities(&mut link, mapper);
        // A type's own function for mapping may have left the target out.
        let target = mapper.get_mapped(remote_target);
        link.set_risky(target);
        if world.get_entity(local).is_err() || world.get_entity(target).is_err() {
            return self.remove(world, local);
        }
        let old_rank = self.ranks.insert(local, rank);
        let stays = world.get::<R>(local).is_some_and(|old| old.get() == target);
        if !stays || R::has_other_fields() {
            self.insert(world, local, link, rank);
        }
        if stays && old_rank != Some(rank) {
            self.unordered.insert(target);
        }
    }

    fn remove(&mut self, world: &mut World, local: Entity) {
        self.ranks.remove(&local);
        if let Ok(mut entity) = world.get_entity_mut(local) {
            entity.remove::<R>();
        }
    }

    /// The despawn would take the sources along. The client's own may go, but those that are shown must stay.
    fn release(&mut self, world: &mut World, ids: &Ids, local: Entity) {
        self.ranks.remove(&local);
        if !R::RelationshipTarget::LINKED_SPAWN {
            return;
        }
        let mut doomed = Vec::new();
        let mut next = Some(local);
        while let Some(target) = next {
            let (shown, own): (Vec<_>, Vec<_>) =
                Self::sources(world, target).partition(|source| ids.remote.contains_key(source));
            // From the back, so that a `Vec` shifts little.
            world.remove_batch::<R>(shown.into_iter().rev());
            doomed.extend(own);
            next = doomed.pop();
        }
    }

    fn take_dropped(&mut self) -> Vec<Entity> {
        Vec::from_iter(mem::take(&mut self.dropped))
    }

    fn finish(&mut self, world: &mut World) -> Vec<Entity> {
        for target in mem::take(&mut self.unordered) {
            let mut sources = Vec::from_iter(Self::sources(world, target));
            let with_rank = |source: &Entity| Some((*self.ranks.get(source)?, *source));
            let mut ranked = Vec::from_iter(sources.iter().filter_map(with_rank));
            if ranked.is_sorted() {
                continue;
            }
            ranked.sort();
            // The client's own sources keep their places.
            let places = sources
                .iter_mut()
                .filter(|source| self.ranks.contains_key(*source));
            places
                .zip(ranked)
                .for_each(|(place, (_, source))| *place = source);
            world.entity_mut(target).replace_related::<R>(&sources);
        }
        mem::take(&mut self.new_lists)
    }
}

/// The other fields of a relationship's target. The client has the component only while it has a source.
pub(super) struct Lists<T>(pub PhantomData<T>);

impl<T: RelationshipTarget + SerdeSide> Sink for Lists<T> {
    fn measure(&self, format: Format, input: &[u8]) -> Result<usize, String> {
        if !T::has_other_fields() {
            return Ok(0);
        }
        Ok(decode::<Side<T>>(format, input)?.1)
    }

    fn put(
        &mut self,
        world: &mut World,
        local: Entity,
        value: Encoded<'_>,
        mapper: &mut Mapper<'_>,
    ) {
        if !T::has_other_fields() {
            return;
        }
        let swap_sources =
            |a: &mut T, b: &mut T| mem::swap(a.collection_mut_risky(), b.collection_mut_risky());
        let Side(mut new) = measured::<Side<T>>(value);
        swap_sources(&mut new, &mut T::with_capacity(0));
        T::map_entities(&mut new, mapper);
        if let Some(mut list) = world.get_mut::<T>(local) {
            swap_sources(&mut new, &mut list);
            *list = new;
        }
    }

    /// The list goes with its last source.
    fn remove(&mut self, _: &mut World, _: Entity) {}

    fn is_always_kept(&self) -> bool {
        T::has_other_fields()
    }
}
