//! The parameter that tells an actor's system whose turn it is.

use std::{any::type_name, fmt, marker::PhantomData, sync::Arc};

use super::{
    roster::{ActorSlot, State},
    wait::Wait,
};
use crate::{
    With,
    base::{
        entity::Entity,
        sync::{AtomicU8, AtomicU64, Mutex, Ordering::Relaxed, PoisonError},
    },
    component::{Component, Disabled, TypeKey, private_resource},
    query::Allow,
    system::{ParamState, ReadOnlySystemParam, SystemParam, compose},
    world::World,
};

/// The turn of an actor that has a `T`. Only a system given to [`World::add_actor`] can take it.
///
/// It borrows no component, so it can stand beside any other parameter.
pub struct Turn<'s, T: Component> {
    current: &'s CurrentTurn,
    of: PhantomData<fn() -> T>,
}

/// Why an actor has a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wake {
    /// Its component was inserted.
    Inserted,
    /// The rounds that it waited for have passed. Its watches ended when this round began, so what
    /// they watched may have changed since.
    Rounds,
    /// This part of its wait has happened. If several did at once, it is the first.
    Watched(Wait),
}

/// What the round tells the running system.
#[derive(Default)]
pub(super) struct CurrentTurn {
    entity: AtomicU64,
    round: AtomicU64,
    state: AtomicU8,
    /// Only meaningful in `State::Woken`.
    watch: Mutex<Option<Wait>>,
}

impl CurrentTurn {
    #[inline]
    pub fn set(&self, entity: Entity, round: u64, slot: &ActorSlot) {
        self.entity.store(entity.to_bits(), Relaxed);
        self.round.store(round, Relaxed);
        self.state.store(slot.state as u8, Relaxed);
        if slot.state == State::Woken {
            *self.watch.lock().unwrap_or_else(PoisonError::into_inner) = Some(slot.wait.clone());
        }
    }
}

impl<T: Component> Turn<'_, T> {
    /// The actor.
    #[inline]
    #[must_use]
    pub fn entity(&self) -> Entity {
        Entity::from_bits(self.current.entity.load(Relaxed))
    }

    /// The number of this round, which is how many were completed before it.
    #[inline]
    #[must_use]
    pub fn round(&self) -> u64 {
        self.current.round.load(Relaxed)
    }

    /// Why the actor has this turn.
    #[must_use]
    pub fn woken_by(&self) -> Wake {
        let watch = || {
            self.current
                .watch
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .clone()
        };
        match self.current.state.load(Relaxed) {
            state if state == State::Started as u8 => Wake::Inserted,
            state if state == State::Woken as u8 => watch().map_or(Wake::Rounds, Wake::Watched),
            _ => Wake::Rounds,
        }
    }
}

impl<T: Component> fmt::Debug for Turn<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Turn")
            .field("entity", &self.entity())
            .field("round", &self.round())
            .field("woken_by", &self.woken_by())
            .finish()
    }
}

/// The component that makes an entity an actor.
#[derive(Clone, Copy)]
pub(super) struct ActorComponent {
    pub key: TypeKey,
    pub holders: fn(&World) -> Vec<Entity>,
}

/// It is in the world while `add_actor` initialises a system, and each `Turn` adds its component.
pub(super) struct Enrolment {
    pub current: Arc<CurrentTurn>,
    pub components: Vec<ActorComponent>,
}

private_resource!(Enrolment);

impl<T: Component> ReadOnlySystemParam for Turn<'_, T> {}

impl<'s, T: Component> SystemParam for Turn<'s, T> {
    type Static = Turn<'static, T>;
    type Item<'a> = Turn<'a, T>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'s, T> {
        let Some(mut enrolment) = world.get_resource_mut::<Enrolment>() else {
            panic!(
                "a system with `Turn<{}>` runs only as an actor; give it to `World::add_actor`",
                type_name::<T>()
            );
        };
        let holders = |world: &World| {
            world
                .query_filtered::<Entity, (With<T>, Allow<Disabled>)>()
                .iter(world)
                .collect()
        };
        enrolment.components.push(ActorComponent {
            key: TypeKey::of::<T>(),
            holders,
        });
        let current = Arc::clone(&enrolment.current);
        compose::<Self::Static, (), _, _>(world, None, current, |(), current| Turn {
            current,
            of: PhantomData,
        })
    }
}
