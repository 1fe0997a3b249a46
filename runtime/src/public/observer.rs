//! Events, and the systems that run when one is triggered or a component comes or goes.
//!
//! ```
//! # use pagemark::all::*;
//! #[derive(Component)]
//! struct Health(u32);
//!
//! #[derive(EntityEvent)]
//! struct Hit {
//!     entity: Entity,
//!     damage: u32,
//! }
//!
//! let mut world = World::new();
//! world.add_observer(|hit: On<Hit>, mut all: Query<&mut Health>| -> Result {
//!     all.get_mut(hit.entity)?.0 -= hit.damage;
//!     Ok(())
//! });
//! let entity = world.spawn(Health(10)).id();
//! world.trigger(Hit { entity, damage: 3 });
//! assert_eq!(world.get::<Health>(entity).unwrap().0, 7);
//! ```

pub use pagemark_macros::{EntityEvent, Event};

pub use crate::system::observers::{
    Add, AddEvent, Despawn, DespawnEvent, Discard, DiscardEvent, EntityEvent, EntityTrigger, Event,
    EventPattern, GlobalTrigger, Insert, InsertEvent, IntoEntityObserver, IntoObserver,
    IntoObserverSystem, Observer, On, PropagateEntityTrigger, Remove, RemoveEvent,
    SetEntityEventTarget, Traversal, Trigger,
};
