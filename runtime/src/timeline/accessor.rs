//! What an event is, and what it may do.

use super::EventId;
use crate::{Bundle, Entity, History, Mut};

/// Something that happens at one time in a [`Timeline`](super::Timeline).
///
/// An event can run many times. It must do the same whenever it reads the same: no clock, no
/// shared random numbers, no state outside the world, and no ordering or hashing of ids.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    label = "a timeline cannot run this",
    note = "implement `pagemark::timeline::Event` for `{Self}`"
)]
pub trait Event: Send + 'static {
    /// Does the event's work. It is compiled twice: for the present, and for the past.
    fn run(&self, at: &mut impl Accessor);
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an `Accessor`",
    note = "only a timeline makes accessors; to test an event, run it in a `Timeline`"
)]
pub trait Sealed {}

/// The world as one [`Event`] sees it, at that event's time. It notes what the event touches.
///
/// Spawns and inserts add required components. An edit that would set off a hook fails the
/// [`run_until`](super::Timeline::run_until).
pub trait Accessor: Sealed {
    /// The event's time.
    fn now(&self) -> u64;

    /// The entity's `T`, if the entity exists and has one. Finding nothing counts as a read.
    fn get<T: History>(&self, entity: Entity) -> Option<&T>;

    /// The entity's `T` for writing. This is a read, and a write once the `Mut` is written.
    ///
    /// The `Mut`'s `is_added` and `is_changed` depend on how events arrived, so must not be used.
    fn get_mut<T: History>(&mut self, entity: Entity) -> Option<Mut<'_, T>>;

    /// Makes an entity. When the event is re-run, its nth spawn has the same id.
    fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity;

    /// Removes an entity, and returns whether it existed. It counts as a read of all that it had.
    fn despawn(&mut self, entity: Entity) -> bool;

    /// Adds or replaces components, and returns whether the entity exists. It counts as a read of
    /// those that it replaces.
    fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> bool;

    /// Removes those components of `B` that the entity has, and returns whether the entity
    /// exists. It counts as a read of them.
    fn remove<B: Bundle>(&mut self, entity: Entity) -> bool;

    /// Makes `event` happen at `time`. When this event is re-run, its nth call gives the same id.
    ///
    /// A time before [`now`](Self::now), or a chain of more than 65,535 events at one instant,
    /// fails the [`run_until`](super::Timeline::run_until).
    fn schedule<E: Event>(&mut self, time: u64, event: E) -> EventId;

    /// Keeps an event, scheduled or inserted, from running. If it has run, this does nothing.
    fn cancel(&mut self, event: EventId);
}
