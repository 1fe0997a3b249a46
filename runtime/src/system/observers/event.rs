//! What an event is, whom it is for, and where it goes next.

use std::{fmt, marker::PhantomData};

use crate::{base::entity::Entity, storage::bundle::Bundle, world::World};

/// A value that observers react to when it is [triggered](World::trigger). Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    label = "not an event",
    note = "put `#[derive(Event)]` on `{Self}`, or `#[derive(EntityEvent)]` if it is for one entity"
)]
pub trait Event: Send + Sync + Sized + 'static {
    /// Which observers it reaches.
    type Trigger<'a>: Trigger<Self>;
}

/// An event for one entity, which also reaches that entity's own observers. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event for an entity",
    note = "derive `EntityEvent` in place of `Event`, or use `add_observer` and the world's `trigger`"
)]
pub trait EntityEvent: Event {
    /// The entity that it is for, or that it has propagated to.
    fn event_target(&self) -> Entity;
}

/// An [`EntityEvent`] that can propagate.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not propagate",
    note = "put `#[entity_event(propagate)]` on `{Self}`"
)]
pub trait SetEntityEventTarget: EntityEvent {
    /// Makes it an event for `entity`.
    fn set_event_target(&mut self, entity: Entity);
}

/// What an [`On`](super::On) listens for: an [`Event`], or an edit such as [`Add<B>`](super::Add).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be observed",
    label = "not an event",
    note = "put `#[derive(Event)]` on `{Self}`; to observe a component, write `On<Add<{Self}>>` or the like"
)]
pub trait EventPattern: Send + Sync + 'static {
    /// What the observer is given.
    type Event: Event;
    /// The components of which an edit must concern one, or `()` for any.
    type Components: Bundle;
}

#[diagnostic::do_not_recommend]
impl<E: Event> EventPattern for E {
    type Event = E;
    type Components = ();
}

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// The way that an `E` takes to its observers. The derives choose it.
pub trait Trigger<E>: sealed::Sealed + Default {
    #[doc(hidden)]
    const PROPAGATES_BY_ITSELF: bool = false;

    #[doc(hidden)]
    #[inline]
    fn target(_: &E) -> Option<Entity> {
        None
    }

    /// Makes the event one for the entity after `from`, if there is one and `is_new` accepts it.
    #[doc(hidden)]
    #[inline]
    fn step(
        _: &mut E,
        _: &World,
        _from: Entity,
        _is_new: impl FnOnce(Entity) -> bool,
    ) -> Option<Entity> {
        None
    }
}

/// Reaches the global observers.
#[derive(Debug, Default)]
pub struct GlobalTrigger;

impl sealed::Sealed for GlobalTrigger {}
impl<E> Trigger<E> for GlobalTrigger {}

/// Reaches the global observers, and then those of the event's entity.
#[derive(Debug, Default)]
pub struct EntityTrigger;

impl sealed::Sealed for EntityTrigger {}

impl<E: EntityEvent> Trigger<E> for EntityTrigger {
    #[inline]
    fn target(event: &E) -> Option<Entity> {
        Some(event.event_target())
    }
}

/// Like [`EntityTrigger`], for each entity along `T` while the event propagates.
pub struct PropagateEntityTrigger<const AUTO_PROPAGATE: bool, E, T>(PhantomData<fn() -> (E, T)>);

impl<const AUTO: bool, E, T> sealed::Sealed for PropagateEntityTrigger<AUTO, E, T> {}

impl<const AUTO: bool, E: SetEntityEventTarget, T: Traversal<E>> Trigger<E>
    for PropagateEntityTrigger<AUTO, E, T>
{
    const PROPAGATES_BY_ITSELF: bool = AUTO;

    #[inline]
    fn target(event: &E) -> Option<Entity> {
        Some(event.event_target())
    }

    #[inline]
    fn step(
        event: &mut E,
        world: &World,
        from: Entity,
        is_new: impl FnOnce(Entity) -> bool,
    ) -> Option<Entity> {
        let next = T::next(world, from).filter(|&next| is_new(next))?;
        event.set_event_target(next);
        Some(next)
    }
}

impl<const AUTO: bool, E, T> Default for PropagateEntityTrigger<AUTO, E, T> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<const AUTO: bool, E, T> fmt::Debug for PropagateEntityTrigger<AUTO, E, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PropagateEntityTrigger")
    }
}

/// What an `E` can propagate along: `&'static R` for a relationship `R`, or `()` for nothing.
#[diagnostic::on_unimplemented(
    message = "an event cannot propagate along `{Self}`",
    note = "write `propagate = &'static R`, where `R` has `#[relationship(..)]`"
)]
pub trait Traversal<E>: sealed::Sealed {
    #[doc(hidden)]
    fn next(world: &World, from: Entity) -> Option<Entity>;
}

impl sealed::Sealed for () {}

impl<E> Traversal<E> for () {
    fn next(_: &World, _: Entity) -> Option<Entity> {
        None
    }
}
