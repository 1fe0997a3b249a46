//! The events of structural edits.

use std::{any::TypeId, fmt, marker::PhantomData};

use super::{
    EntityEvent, EntityTrigger, Event, EventPattern, Observer,
    dispatch::Dispatch,
    function::AnyEvent,
    observer::Observed,
    on::Delivery,
    registry::{ANY, Registry},
};
use crate::{
    base::{entity::Entity, name::Name},
    component::{Phase, TypeInfo},
    storage::bundle::Bundle,
    world::{DeferredWorld, Observers, World},
};

macro_rules! edit_events {
    ($($pattern:ident $event:ident $when:literal,)*) => {
        $(
            #[doc = concat!("For an [`On`](super::On): ", $when, ".")]
            ///
            /// The observer runs once for an edit of any components of `B`, or of any at all if `B` is `()`.
            pub struct $pattern<B: Bundle>(PhantomData<B>);

            impl<B: Bundle> EventPattern for $pattern<B> {
                type Event = $event;
                type Components = B;
            }

            impl<B: Bundle> fmt::Debug for $pattern<B> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    write!(f, "{}", Name::of::<Self>())
                }
            }

            #[doc = concat!("What an observer of [`", stringify!($pattern), "`] is given.")]
            #[derive(Clone, Debug)]
            pub struct $event {
                /// The entity that is being edited. It exists, and has the component.
                pub entity: Entity,
            }

            impl Event for $event {
                type Trigger<'a> = EntityTrigger;
            }

            impl EntityEvent for $event {
                #[inline]
                fn event_target(&self) -> Entity {
                    self.entity
                }
            }
        )*

        const EVENTS: [TypeId; 5] = [$(TypeId::of::<$event>()),*];

        fn with_event(phase: Phase, entity: Entity, work: &mut dyn FnMut(&mut AnyEvent<'_>)) {
            match phase {
                $(Phase::$pattern => work(&mut AnyEvent::new(&mut $event { entity })),)*
            }
        }
    };
}

// In the order of `Phase`.
edit_events! {
    Add AddEvent "the entity has gained a component",
    Insert InsertEvent "the entity has got a value, whether or not it had one",
    Discard DiscardEvent "a value is about to be replaced or removed",
    Remove RemoveEvent "the entity is about to lose a component",
    Despawn DespawnEvent "the entity is about to be despawned",
}

/// Takes those edits off the fast path that a new observer of `event` must hear of.
pub(super) fn listen_for(
    world: &mut World,
    event: TypeId,
    components: &[&TypeInfo],
    is_global: bool,
) {
    if !EVENTS.contains(&event) {
        return;
    }
    let mut observe = |ty| world.observe_edits(Observers { run, listen }, ty);
    components.iter().for_each(|ty| observe(Some(ty.id)));
    if components.is_empty() {
        // The marker comes up in each despawn of a watched entity.
        let marker_will_do = !is_global && event == TypeId::of::<DespawnEvent>();
        observe(marker_will_do.then_some(TypeId::of::<Observed>()));
    }
}

/// Whether an edit of `ty` counts for the observers of any component. Adding an observer does not.
fn counts_as_any(phase: Phase, ty: TypeId) -> bool {
    ty != TypeId::of::<Observer>() && (ty != TypeId::of::<Observed>() || phase == Phase::Despawn)
}

fn run(world: DeferredWorld<'_>, phase: Phase, entity: Entity, members: &[&'static TypeInfo]) {
    Registry::lend(world.world, |registry, world, panic| {
        let delivery = Delivery::new(Some(entity), false);
        let mut dispatch = Dispatch {
            world,
            delivery,
            panic,
        };
        let mut reach = |ty, served| {
            if let Some(audience) = registry.audience((EVENTS[phase as usize], ty)) {
                with_event(phase, entity, &mut |event| {
                    dispatch.reach((registry, audience), Some(entity), event, served);
                });
            }
        };
        if members.iter().any(|ty| counts_as_any(phase, ty.id)) {
            reach(ANY, &[]);
        }
        for (index, ty) in members.iter().enumerate() {
            reach(ty.id, &members[..index]);
        }
    });
}

fn listen(world: &World, phase: Phase, entity: Entity, ty: TypeId) -> bool {
    let registry = Registry::get(world).expect("an observer was added");
    let is_heard = |ty| registry.is_heard(world, (EVENTS[phase as usize], ty), entity);
    is_heard(ty) || counts_as_any(phase, ty) && is_heard(ANY)
}
