//! The first parameter of an observer.

use std::{
    fmt,
    ops::{Deref, DerefMut},
};

use super::{EventPattern, SetEntityEventTarget};
use crate::base::entity::Entity;

/// How far one event has got.
pub(super) struct Delivery {
    pub observer: Entity,
    pub first_target: Entity,
    pub propagates: bool,
}

impl Delivery {
    #[inline]
    pub fn new(target: Option<Entity>, propagates: bool) -> Self {
        Self {
            observer: Entity::PLACEHOLDER,
            first_target: target.unwrap_or(Entity::PLACEHOLDER),
            propagates,
        }
    }
}

/// The event that an observer runs for. Later observers see what this one writes to it.
///
/// ```
/// # use pagemark::all::*;
/// #[derive(Event)]
/// struct Damage(u32);
///
/// let mut world = World::new();
/// world.add_observer(|mut damage: On<Damage>| damage.0 /= 2);
/// let mut damage = Damage(10);
/// world.trigger_ref(&mut damage);
/// assert_eq!(damage.0, 5);
/// ```
pub struct On<'w, 't, E: EventPattern> {
    pub(super) event: &'w mut E::Event,
    pub(super) delivery: &'t mut Delivery,
}

impl<E: EventPattern> On<'_, '_, E> {
    /// The event.
    #[inline]
    #[must_use]
    pub fn event(&self) -> &E::Event {
        self.event
    }

    /// The event, for writing.
    #[inline]
    #[must_use]
    pub fn event_mut(&mut self) -> &mut E::Event {
        self.event
    }

    /// The entity of the observer that is running. Despawning it removes the observer.
    #[inline]
    #[must_use]
    pub fn observer(&self) -> Entity {
        self.delivery.observer
    }
}

impl<E: EventPattern<Event: SetEntityEventTarget>> On<'_, '_, E> {
    /// The entity that the event was triggered for, before it propagated.
    #[inline]
    #[must_use]
    pub fn original_event_target(&self) -> Entity {
        self.delivery.first_target
    }

    /// Says whether the event goes on once the observers of this entity have run. That holds for
    /// the later entities too, until an observer says otherwise.
    #[inline]
    pub fn propagate(&mut self, should_propagate: bool) {
        self.delivery.propagates = should_propagate;
    }

    /// Whether the event will go on.
    #[inline]
    #[must_use]
    pub fn get_propagate(&self) -> bool {
        self.delivery.propagates
    }
}

impl<E: EventPattern> Deref for On<'_, '_, E> {
    type Target = E::Event;

    #[inline]
    fn deref(&self) -> &E::Event {
        self.event
    }
}

impl<E: EventPattern> DerefMut for On<'_, '_, E> {
    #[inline]
    fn deref_mut(&mut self) -> &mut E::Event {
        self.event
    }
}

impl<E: EventPattern<Event: fmt::Debug>> fmt::Debug for On<'_, '_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("On").field("event", &self.event)).finish_non_exhaustive()
    }
}
