//! Runs the observers of one event. All of them run whatever panics, and the first panic goes on after.

use std::any::TypeId;

use super::{
    Event, Trigger,
    function::{AnyEvent, Reaction},
    on::Delivery,
    registry::{ANY, Audience, Entry, Registry},
};
use crate::{
    base::{
        entity::{Entity, EntityHashSet},
        name::Name,
        panics::FirstPanic,
    },
    component::TypeInfo,
    system::RunSystemError,
    world::World,
};

/// One event on its way. The world's commands are held meanwhile, so no observer comes or goes.
pub(super) struct Dispatch<'a> {
    pub world: &'a mut World,
    pub delivery: Delivery,
    pub panic: &'a mut FirstPanic,
}

impl Dispatch<'_> {
    /// Runs an audience's global observers, and then those of `target`. It leaves out any that names one
    /// of `served`, as that has run for the same edit.
    #[inline(always)]
    pub fn reach(
        &mut self,
        (registry, audience): (&mut Registry, usize),
        target: Option<Entity>,
        event: &mut AnyEvent<'_>,
        served: &[&TypeInfo],
    ) {
        let Audience {
            global,
            is_targeted,
        } = &mut registry.audiences[audience];
        let mut any_gone = false;
        for entry in &mut *global {
            match &mut entry.lodger {
                Some(reaction) if !entry.is_undone => self.run(entry.observer, reaction, event),
                _ => any_gone |= !self.look_up_and_run(entry, event, served),
            }
        }
        if any_gone {
            self.sweep(global);
        }
        if *is_targeted && let Some(target) = target {
            self.reach_own((registry, audience), target, event, served);
        }
    }

    fn reach_own(
        &mut self,
        (registry, audience): (&mut Registry, usize),
        target: Entity,
        event: &mut AnyEvent<'_>,
        served: &[&TypeInfo],
    ) {
        let Some(list) = registry.by_target.get_mut(&target) else {
            return;
        };
        let mut any_gone = false;
        for entry in list.iter_mut().filter(|entry| entry.audience == audience) {
            any_gone |= !self.look_up_and_run(entry, event, served);
        }
        if any_gone {
            self.sweep(list);
        }
    }

    #[cold]
    fn sweep(&mut self, list: &mut Vec<Entry>) {
        self.panic.catch(|| list.retain(Entry::is_of_use));
    }

    /// Returns whether the entry is still of use.
    fn look_up_and_run(
        &mut self,
        entry: &mut Entry,
        event: &mut AnyEvent<'_>,
        served: &[&TypeInfo],
    ) -> bool {
        let due = (self.world.observer_mut(entry.observer))
            .filter(|it| entry.is_for(it) && !served.iter().any(|ty| it.names(ty.id)));
        let Some(mut reaction) = due.and_then(|it| it.reaction.take()) else {
            return entry.is_of_use();
        };
        self.run(entry.observer, &mut reaction, event);
        let observer = self
            .world
            .observer_mut(entry.observer)
            .expect("commands are held");
        match observer.ticket.as_ref().and_then(|ticket| ticket.lodging) {
            Some(_) => entry.lodger = Some(reaction),
            None => observer.reaction = Some(reaction),
        }
        true
    }

    #[inline(always)]
    fn run(&mut self, observer: Entity, reaction: &mut Reaction, event: &mut AnyEvent<'_>) {
        let Self {
            world,
            delivery,
            panic,
        } = self;
        delivery.observer = observer;
        if (panic.catch(|| run(reaction, world, event, delivery))).is_none() {
            std::hint::cold_path();
            panic.catch(|| reaction.abandon_unfinished(world));
        }
    }
}

#[inline(always)]
fn run(
    reaction: &mut Reaction,
    world: &mut World,
    event: &mut AnyEvent<'_>,
    delivery: &mut Delivery,
) {
    if world.is_simulating() {
        enter_simulated_time(reaction, world);
    }
    let outcome = reaction.react(world, event, delivery);
    if reaction.access().queues != 0 {
        reaction.deferred().hand_to(world);
    }
    if let Err(error) = outcome {
        fail_unless_skipped(error);
    }
}

#[cold]
fn fail_unless_skipped(error: Box<RunSystemError>) {
    assert!(error.is_skip(), "{error}");
}

/// Has the observer's readers rewound from here on, and holds it to the rules of the running schedule.
fn enter_simulated_time(reaction: &mut Reaction, world: &mut World) {
    if let Err(conflict) = reaction.initialize(world) {
        panic!("{conflict}");
    }
    if let Some(allowed) = &world.allowed_without_history
        && let Some(refusal) = reaction.access().transient_refusal(allowed)
    {
        let name = Name(reaction.name());
        panic!("observer `{name}` runs in a rewindable schedule and {refusal}");
    }
    if let Some(allowed) = &world.allowed_without_history
        && let Some(key) =
            (reaction.access().writes_without_history()).find(|it| !allowed.contains(&it.id))
    {
        panic!(
            "observer `{}` runs in a rewindable schedule and can write `{}`, which a rewind does not restore; give the type `history`, or call `allow_without_history` with it on the schedule",
            Name(reaction.name()),
            Name(key.name)
        );
    }
}

/// Runs the observers of `event`, and leaves their commands in the world's queue.
pub(super) fn trigger<E: Event>(world: &mut World, event: &mut E) {
    Registry::lend(world, |registry, world, panic| {
        let Some(audience) = registry.audience((TypeId::of::<E>(), ANY)) else {
            return;
        };
        let mut target = E::Trigger::target(event);
        let delivery = Delivery::new(target, E::Trigger::PROPAGATES_BY_ITSELF);
        let (mut dispatch, mut path) = (
            Dispatch {
                world,
                delivery,
                panic,
            },
            None,
        );
        loop {
            dispatch.reach((registry, audience), target, &mut AnyEvent::new(event), &[]);
            let Some(from) = target.filter(|_| dispatch.delivery.propagates) else {
                break;
            };
            let is_new = |next| path.get_or_insert_with(|| Path::new(from)).visit(next);
            target = E::Trigger::step(event, dispatch.world, from, is_new);
            if target.is_none() {
                break;
            }
        }
    });
}

/// The entities that an event has reached. Most paths are short, and need no allocation.
struct Path {
    first: [Entity; 16],
    len: usize,
    rest: EntityHashSet,
}

impl Path {
    fn new(start: Entity) -> Self {
        Self {
            first: [start; _],
            len: 1,
            rest: EntityHashSet::new(),
        }
    }

    /// Adds `entity`, and returns whether it is new.
    fn visit(&mut self, entity: Entity) -> bool {
        if self.first[..self.len].contains(&entity) {
            return false;
        }
        let Some(place) = self.first.get_mut(self.len) else {
            return self.rest.insert(entity);
        };
        *place = entity;
        self.len += 1;
        true
    }
}
