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

/// While updates are partial, each record pays for ordering so many sources. To order a long list after each
/// update of a join would take quadratic time.
const SOURCES_PER_RECORD: usize = 4;

/// All its entities are the client's.
pub(super) struct Links<R> {
    /// Of each source whose link is from the server.
    ranks: EntityHashMap<Rank>,
    /// Entities arrive one by one, so for a while their links may form a cycle, or compete for a target that
    /// takes one source. The world drops such a link, and it is tried again.
    dropped: BTreeSet<Entity>,
    /// The records since that was last done. While updates are partial, each pays for one try.
    tries: usize,
    /// For each target, no source has a higher rank.
    highest: EntityHashMap<Rank>,
    unordered: BTreeSet<Entity>,
    /// How long the lists in `unordered` were when they got there, less what records have paid since.
    unpaid: usize,
    new_lists: Vec<Entity>,
    relationship: PhantomData<R>,
}

impl<R: Relationship> Links<R> {
    pub fn new() -> Self {
        Self {
            ranks: EntityHashMap::default(),
            dropped: BTreeSet::new(),
            tries: 0,
            highest: EntityHashMap::default(),
            unordered: BTreeSet::new(),
            unpaid: 0,
            new_lists: Vec::new(),
            relationship: PhantomData,
        }
    }

    fn sources(world: &World, target: Entity) -> impl Iterator<Item = Entity> {
        let list = world.get::<R::RelationshipTarget>(target);
        list.into_iter().flat_map(RelationshipTarget::iter)
    }

    fn count(world: &World, target: Entity) -> usize {
        let list = world.get::<R::RelationshipTarget>(target);
        list.map_or(0, RelationshipTarget::len)
    }

    /// Gives what it was before.
    fn raise_highest(&mut self, target: Entity, rank: Rank) -> Option<Rank> {
        let before = self.highest.get(&target).copied();
        self.highest
            .insert(target, rank.max(before.unwrap_or(rank)));
        before
    }

    fn note_unordered(&mut self, world: &World, target: Entity) {
        if self.unordered.insert(target) {
            self.unpaid += Self::count(world, target);
        }
    }

    /// It reads no long list, as that is a pass over it whenever a source has left its middle.
    fn insert(&mut self, world: &mut World, source: Entity, link: R, rank: Rank) {
        let target = link.get();
        let count = Self::count(world, target);
        let highest = self.raise_highest(target, rank);
        // A list that loses its only source on the way is made anew, and one of the client's own has defaults.
        if count <= 1 || highest.is_none() {
            self.new_lists.push(target);
        }
        if count > 0 && highest.is_some_and(|highest| highest > rank) {
            self.note_unordered(world, target);
        }
        // The source that this one pushes out, if the target takes only one.
        let only = (count == 1).then(|| Self::sources(world, target).next());
        let rival = only.flatten().filter(|only| self.ranks.contains_key(only));
        world.entity_mut(source).insert(link);
        let is_dropped = |&entity: &Entity| world.get::<R>(entity).is_none();
        self.dropped
            .extend(rival.into_iter().chain([source]).filter(is_dropped));
    }

    fn order(&mut self, world: &mut World, target: Entity) {
        let mut sources = Vec::from_iter(Self::sources(world, target));
        let with_rank = |source: &Entity| Some((*self.ranks.get(source)?, *source));
        let mut ranked = Vec::from_iter(sources.iter().filter_map(with_rank));
        let was_sorted = ranked.is_sorted();
        ranked.sort();
        self.highest
            .extend(ranked.last().map(|last| (target, last.0)));
        if was_sorted {
            return;
        }
        // The client's own sources keep their places.
        let places = sources
            .iter_mut()
            .filter(|source| self.ranks.contains_key(*source));
        places
            .zip(ranked)
            .for_each(|(place, (_, source))| *place = source);
        world.entity_mut(target).replace_related::<R>(&sources);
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
            self.raise_highest(target, rank);
            self.note_unordered(world, target);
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
        self.highest.remove(&local);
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

    fn take_dropped(&mut self, partial: Option<usize>) -> Vec<Entity> {
        self.tries = partial.map_or(usize::MAX, |records| self.tries + records);
        if self.tries < self.dropped.len() {
            return Vec::new();
        }
        self.tries = 0;
        Vec::from_iter(mem::take(&mut self.dropped))
    }

    fn finish(&mut self, world: &mut World, partial: Option<usize>) -> Vec<Entity> {
        let paid = partial.map_or(usize::MAX, |records| records * SOURCES_PER_RECORD);
        self.unpaid = self.unpaid.saturating_sub(paid);
        if self.unpaid == 0 {
            for target in mem::take(&mut self.unordered) {
                self.order(world, target);
            }
        }
        mem::take(&mut self.new_lists)
    }
}

/// The other fields of a relationship's target. The client has the component only while it has a source, or
/// once a type that requires it has brought it along.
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

    /// A list that has sources goes with the last.
    fn remove(&mut self, world: &mut World, local: Entity) {
        if world.get::<T>(local).is_some_and(T::is_empty) {
            world.entity_mut(local).remove::<T>();
        }
    }

    fn is_waiting(&self, world: &World, local: Entity) -> bool {
        T::has_other_fields() && world.get::<T>(local).is_none()
    }

    fn is_always_kept(&self) -> bool {
        T::has_other_fields()
    }
}
