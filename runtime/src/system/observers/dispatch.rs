//! Runs the observers of one event. All of them run whatever panics, and the first panic goes on after.

use std::any::{Any, TypeId};

use super::{
    Event, Trigger,
    function::Reaction,
    on::Delivery,
    registry::{ANY, Registry},
};
use crate::{
    base::{
        entity::{Entity, EntityHashSet},
        name::Name,
        panics::FirstPanic,
    },
    component::TypeInfo,
    world::World,
};

/// One event on its way. The world's commands are held meanwhile, so no observer comes or goes.
pub(super) struct Dispatch<'a> {
    pub world: &'a mut World,
    pub delivery: Delivery,
    pub panic: FirstPanic,
}

impl Dispatch<'_> {
    /// Runs an audience's global observers, and then those of `target`. It leaves out any that names one
    /// of `served`, as that has run for the same edit.
    #[inline]
    pub fn reach(
        &mut self,
        audience: usize,
        target: Option<Entity>,
        event: &mut dyn Any,
        served: &[&TypeInfo],
    ) {
        self.run_list(audience, None, event, served);
        if target.is_some() {
            self.run_list(audience, target, event, served);
        }
    }

    #[inline(always)]
    fn run_list(
        &mut self,
        audience: usize,
        target: Option<Entity>,
        event: &mut dyn Any,
        served: &[&TypeInfo],
    ) {
        let (mut next, mut len, mut any_gone) = (0, 1, false);
        while next < len {
            let list = self.world.resource::<Registry>().list(audience, target);
            let Some(entry) = list.get(next) else { break };
            (next, len) = (next + 1, list.len());
            if entry.ticket.strong_count() == 0 {
                any_gone = true;
            } else if entry.audience == audience {
                let (entity, ticket) = (entry.observer, entry.ticket.as_ptr().addr());
                self.run_one(entity, ticket, event, served);
            }
        }
        if any_gone {
            Registry::of(self.world).sweep_list(audience, target);
        }
    }

    fn run_one(
        &mut self,
        entity: Entity,
        ticket: usize,
        event: &mut dyn Any,
        served: &[&TypeInfo],
    ) {
        let Self {
            world,
            delivery,
            panic,
        } = self;
        let due = (world.observer_mut(entity))
            .filter(|it| it.holds(ticket) && !served.iter().any(|ty| it.names(ty.id)));
        let Some(mut reaction) = due.and_then(|it| it.reaction.take()) else {
            return;
        };
        delivery.observer = entity;
        if panic
            .catch(|| run(&mut reaction, world, event, delivery))
            .is_none()
        {
            panic.catch(|| reaction.abandon_unfinished(world));
        }
        world
            .observer_mut(entity)
            .expect("commands are held")
            .reaction = Some(reaction);
    }
}

#[inline]
fn run(reaction: &mut Reaction, world: &mut World, event: &mut dyn Any, delivery: &mut Delivery) {
    if world.is_simulating() {
        enter_simulated_time(reaction, world);
    }
    let outcome = reaction.react(world, event, delivery);
    reaction.deferred().hand_to(world);
    if let Err(error) = outcome
        && !error.is_skip()
    {
        panic!("{error}");
    }
}

/// Has the observer's readers rewound from here on, and holds it to the rules of the running schedule.
fn enter_simulated_time(reaction: &mut Reaction, world: &mut World) {
    if let Err(conflict) = reaction.initialize(world) {
        panic!("{conflict}");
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
#[inline]
pub(super) fn trigger<E: Event>(world: &mut World, event: &mut E) {
    let registry = world.get_resource::<Registry>();
    let Some(audience) = registry.and_then(|it| it.audience((TypeId::of::<E>(), ANY))) else {
        return;
    };
    let mut panic = FirstPanic::default();
    world.hold_commands(&mut panic, |world| {
        let mut target = E::Trigger::target(event);
        let mut dispatch = Dispatch {
            world,
            delivery: Delivery::new(target, E::Trigger::PROPAGATES_BY_ITSELF),
            panic: FirstPanic::default(),
        };
        let mut path = None;
        loop {
            dispatch.reach(audience, target, event, &[]);
            let Some(from) = target.filter(|_| dispatch.delivery.propagates) else {
                break;
            };
            let is_new = |next| path.get_or_insert_with(|| Path::new(from)).visit(next);
            target = E::Trigger::step(event, dispatch.world, from, is_new);
            if target.is_none() {
                break;
            }
        }
        dispatch.panic.resume();
    });
    panic.resume();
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
