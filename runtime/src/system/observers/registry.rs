//! Where to look for the observers of an event.

use std::{
    any::TypeId,
    collections::HashMap,
    hash::BuildHasherDefault,
    sync::{Arc, Weak},
};

use super::{Observer, observer::Ticket};
use crate::{
    base::{
        entity::{Entity, EntityHashMap},
        type_map::TypeHasher,
    },
    component::{TypeInfo, private_resource},
    world::{Extension, World},
};

/// A type of event, and the component that it is about or `ANY`.
pub(super) type Topic = (TypeId, TypeId);

pub(super) const ANY: TypeId = TypeId::of::<()>();

/// It counts only while `observer` has the component with this ticket. It is kept until that is
/// dropped, since a rewind may bring it back.
pub(super) struct Entry {
    pub observer: Entity,
    /// The index of the topic's audience.
    pub audience: usize,
    pub ticket: Weak<Ticket>,
}

impl Entry {
    fn is_of_use(&self) -> bool {
        self.ticket.strong_count() != 0
    }

    pub fn counts(&self, world: &World) -> bool {
        (world.get::<Observer>(self.observer))
            .is_some_and(|it| it.holds(self.ticket.as_ptr().addr()))
    }
}

impl Observer {
    /// Whether its ticket is at this address, which no other has while an entry names it.
    #[inline]
    pub(super) fn holds(&self, ticket: usize) -> bool {
        (self.ticket.as_ref()).is_some_and(|own| Arc::as_ptr(own).addr() == ticket)
    }
}

/// Those who listen to one topic.
#[derive(Default)]
struct Audience {
    global: Vec<Entry>,
    /// Whether it has had an entry in `by_target`.
    is_targeted: bool,
}

/// Each list is in the order that its observers were added.
#[derive(Default)]
pub(super) struct Registry {
    topics: HashMap<Topic, usize, BuildHasherDefault<TypeHasher>>,
    audiences: Vec<Audience>,
    by_target: EntityHashMap<Vec<Entry>>,
    /// How many entries can be added before the next sweep.
    until_sweep: usize,
}

private_resource!(Registry);

impl Registry {
    pub fn of(world: &mut World) -> &mut Self {
        if !world.contains_resource::<Self>() {
            world.register_extension(Extension {
                shrink_to_fit: |world| Self::of(world).sweep(),
                ..Extension::of::<Self>()
            });
        }
        world.get_resource_or_init::<Self>().into_inner()
    }

    /// Lists an observer for each of `targets`, or as a global one if there is none.
    pub fn add(
        &mut self,
        observer: Entity,
        ticket: &Weak<Ticket>,
        event: TypeId,
        components: &[&TypeInfo],
        targets: &[Entity],
    ) {
        let mut types = Vec::from_iter(components.iter().map(|ty| ty.id));
        types.extend(components.is_empty().then_some(ANY));
        types.sort_unstable();
        types.dedup();
        match self
            .until_sweep
            .checked_sub(types.len() * targets.len().max(1))
        {
            Some(left) => self.until_sweep = left,
            None => self.sweep(),
        }
        for ty in types {
            let audience = *self.topics.entry((event, ty)).or_insert_with(|| {
                self.audiences.push(Audience::default());
                self.audiences.len() - 1
            });
            let entry = || Entry {
                observer,
                audience,
                ticket: Weak::clone(ticket),
            };
            if targets.is_empty() {
                self.audiences[audience].global.push(entry());
            }
            for &target in targets {
                self.audiences[audience].is_targeted = true;
                self.by_target.entry(target).or_default().push(entry());
            }
        }
    }

    /// Drops the entries that can never count again.
    fn sweep(&mut self) {
        let mut left = self.audiences.len();
        let mut sweep = |list: &mut Vec<Entry>| {
            list.retain(Entry::is_of_use);
            list.shrink_to_fit();
            left += list.len();
            !list.is_empty()
        };
        (self.audiences.iter_mut()).for_each(|audience| _ = sweep(&mut audience.global));
        self.by_target.retain(|_, list| sweep(list));
        self.by_target.shrink_to_fit();
        self.until_sweep = left;
    }

    /// `sweep`, for one list.
    #[cold]
    pub fn sweep_list(&mut self, audience: usize, target: Option<Entity>) {
        let list = match target {
            None => Some(&mut self.audiences[audience].global),
            Some(target) => self.by_target.get_mut(&target),
        };
        list.into_iter()
            .for_each(|list| list.retain(Entry::is_of_use));
    }

    #[inline]
    pub fn audience(&self, topic: Topic) -> Option<usize> {
        self.topics.get(&topic).copied()
    }

    /// The global entries of an audience, or those of `target`, which may be of other audiences too.
    #[inline]
    pub fn list(&self, audience: usize, target: Option<Entity>) -> &[Entry] {
        let audience = &self.audiences[audience];
        match target {
            None => &audience.global,
            Some(target) if audience.is_targeted => {
                self.by_target.get(&target).map_or(&[], |it| it)
            }
            Some(_) => &[],
        }
    }

    /// Whether an event of `topic` for `target` would run any observer.
    pub fn is_heard(&self, world: &World, topic: Topic, target: Entity) -> bool {
        self.audience(topic).is_some_and(|audience| {
            let lists = [None, Some(target)].map(|target| self.list(audience, target));
            (lists.into_iter().flatten()).any(|it| it.audience == audience && it.counts(world))
        })
    }

    /// The observers that watch `target`. One may be named twice.
    pub fn observers_of(world: &World, target: Entity) -> Vec<Entity> {
        let list = world.resource::<Self>().by_target.get(&target);
        let counting = list.into_iter().flatten().filter(|it| it.counts(world));
        counting.map(|entry| entry.observer).collect()
    }
}
