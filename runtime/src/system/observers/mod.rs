//! Systems that run when an event is triggered, or when a component comes or goes.
//!
//! An observer is a component of an entity of its own, so a rewind takes it away and brings it back like
//! any other. The registry only says where to look: an entry counts while its entity has that observer.

mod dispatch;
mod edits;
mod event;
mod function;
mod methods;
mod observer;
mod on;
mod registry;

pub use edits::{
    Add, AddEvent, Despawn, DespawnEvent, Discard, DiscardEvent, Insert, InsertEvent, Remove,
    RemoveEvent,
};
pub(crate) use event::sealed;
pub use event::{
    EntityEvent, EntityTrigger, Event, EventPattern, GlobalTrigger, PropagateEntityTrigger,
    SetEntityEventTarget, Traversal, Trigger,
};
pub use function::IntoObserverSystem;
pub use observer::{IntoEntityObserver, IntoObserver, Observer};
pub use on::On;
