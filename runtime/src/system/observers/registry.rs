//! Where to look for the observers of an event.

use std::{
    any::TypeId,
    collections::HashMap,
    hash::BuildHasherDefault,
    sync::{Arc, Weak},
};

use super::{Observer, function::Reaction, observer::Ticket};
use crate::{
    base::{
        entity::{Entity, EntityHashMap},
        memory::PushSparingly,
        panics::FirstPanic,
        type_map::{TypeHasher, TypeIndexes},
    },
    component::{TypeInfo, history::HistoryEvent},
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
    serial: u64,
    ticket: Weak<Ticket>,
    /// The system of an observer that has no other entry moves here when it runs, which spares later
    /// events the look-up. It moves back before the component leaves its entity.
    pub lodger: Option<Box<Reaction>>,
    /// Whether a rewind has taken the lodger's component away, which runs no hook.
    pub is_undone: bool,
}

impl Entry {
    #[inline]
    pub fn is_of_use(&self) -> bool {
        self.ticket.strong_count() != 0
    }

    pub fn is_for(&self, observer: &Observer) -> bool {
        (observer.ticket.as_ref()).is_some_and(|ticket| ticket.serial == self.serial)
    }

    fn counts(&self, world: &World) -> bool {
        (world.get::<Observer>(self.observer)).is_some_and(|it| self.is_for(it))
    }
}

/// Those who listen to one topic.
#[derive(Default)]
pub(super) struct Audience {
    pub global: Vec<Entry>,
    /// Whether it has had an entry in `by_target`.
    pub is_targeted: bool,
}

/// Each list is in the order that its observers were added, and so by serial.
#[derive(Default)]
pub(super) struct Registry {
    /// The audiences of the topics with `ANY`, which `event_indexes` finds without hashing.
    events: Vec<(TypeId, usize)>,
    event_indexes: TypeIndexes,
    /// Those of the other topics.
    edits: HashMap<Topic, usize, BuildHasherDefault<TypeHasher>>,
    pub audiences: Vec<Audience>,
    pub by_target: EntityHashMap<Vec<Entry>>,
    tickets: u64,
    /// How many entries can be added before the next sweep.
    until_sweep: usize,
}

const IS_A_REGISTRY: &str = "the world keeps nothing else there";

impl Registry {
    pub fn get(world: &World) -> Option<&Self> {
        Some(
            world
                .observers
                .as_ref()?
                .downcast_ref()
                .expect(IS_A_REGISTRY),
        )
    }

    pub fn of(world: &mut World) -> &mut Self {
        if world.observers.is_none() {
            world.register_extension(Extension {
                follow: Self::follow,
                shrink_to_fit: |world| Self::of(world).sweep(),
                ..Extension::of::<Self>()
            });
        }
        let registry = (world.observers).get_or_insert_with(|| Box::new(Self::default()));
        registry.downcast_mut().expect(IS_A_REGISTRY)
    }

    /// Lends the registry beside its world, if there is one. `work` must not edit the structure. The
    /// first panic that it catches goes on afterwards.
    #[inline(always)]
    pub fn lend(world: &mut World, work: impl FnOnce(&mut Self, &mut World, &mut FirstPanic)) {
        let Some(mut registry) = world.observers.take() else {
            return;
        };
        let (mut caught, mut own) = (FirstPanic::default(), FirstPanic::default());
        world.hold_commands(&mut own, |world| {
            work(
                registry.downcast_mut().expect(IS_A_REGISTRY),
                world,
                &mut caught,
            );
        });
        world.observers = Some(registry);
        caught.resume();
        own.resume();
    }

    fn follow(world: &mut World, event: HistoryEvent) {
        // A rewind that fails halfway forgets everything.
        if event.restores() || matches!(event, HistoryEvent::Forgot(None)) {
            Self::lend(world, |registry, world, panic| {
                for Audience { global, .. } in &mut registry.audiences {
                    (global.iter_mut()).for_each(|entry| entry.is_undone = !entry.counts(world));
                    panic.catch(|| global.retain(Entry::is_of_use));
                }
            });
        }
    }

    /// Lists an observer for each of `targets`, or as a global one if there is none.
    pub fn add(
        &mut self,
        observer: Entity,
        event: TypeId,
        components: &[&TypeInfo],
        targets: &[Entity],
    ) -> Arc<Ticket> {
        let mut types = Vec::from_iter(components.iter().map(|ty| ty.id));
        types.extend(components.is_empty().then_some(ANY));
        types.sort_unstable();
        types.dedup();
        match (self.until_sweep).checked_sub(types.len() * targets.len().max(1)) {
            Some(left) => self.until_sweep = left,
            None => self.sweep(),
        }
        let audiences = Vec::from_iter(types.into_iter().map(|ty| self.find_or_add((event, ty))));
        let lodging = (audiences.len() == 1 && targets.is_empty()).then(|| audiences[0]);
        self.tickets += 1;
        let ticket = Arc::new(Ticket::new(self.tickets, lodging));
        for audience in audiences {
            let entry = || Entry {
                observer,
                audience,
                serial: ticket.serial,
                ticket: Arc::downgrade(&ticket),
                lodger: None,
                is_undone: false,
            };
            if targets.is_empty() {
                self.audiences[audience].global.push(entry());
            }
            for &target in targets {
                self.audiences[audience].is_targeted = true;
                self.by_target
                    .entry(target)
                    .or_default()
                    .push_sparingly(entry());
            }
        }
        ticket
    }

    fn find_or_add(&mut self, topic: Topic) -> usize {
        self.audience(topic).unwrap_or_else(|| {
            let audience = self.audiences.len();
            self.audiences.push(Audience::default());
            if topic.1 == ANY {
                self.event_indexes.push(topic.0);
                self.events.push((topic.0, audience));
            } else {
                self.edits.insert(topic, audience);
            }
            audience
        })
    }

    /// Takes an observer's system out of its entry, if it is there.
    pub fn evict(&mut self, ticket: &Ticket) -> Option<Box<Reaction>> {
        let list = &mut self.audiences[ticket.lodging?].global;
        let index = list.binary_search_by_key(&ticket.serial, |entry| entry.serial);
        list[index.expect("its ticket lives")].lodger.take()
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

    #[inline(always)]
    pub fn audience(&self, topic: Topic) -> Option<usize> {
        if topic.1 != ANY {
            return self.edits.get(&topic).copied();
        }
        let found = self.event_indexes.find(topic.0, &self.events, |it| it.0);
        found.map(|(_, &(_, audience))| audience)
    }

    fn entries_of(&self, target: Entity) -> impl Iterator<Item = &Entry> {
        self.by_target.get(&target).into_iter().flatten()
    }

    /// Whether an event of `topic` for `target` would run any observer.
    pub fn is_heard(&self, world: &World, topic: Topic, target: Entity) -> bool {
        self.audience(topic).is_some_and(|audience| {
            let mut all = (self.audiences[audience].global.iter()).chain(self.entries_of(target));
            all.any(|it| it.audience == audience && it.counts(world))
        })
    }

    /// The observers that watch `target`. One may be named twice.
    pub fn observers_of(world: &World, target: Entity) -> Vec<Entity> {
        let all = Self::get(world)
            .into_iter()
            .flat_map(|it| it.entries_of(target));
        Vec::from_iter(
            all.filter(|it| it.counts(world))
                .map(|entry| entry.observer),
        )
    }
}
