//! The systems of actors, and which entities each of them runs.

use std::sync::Arc;

use super::{
    param::{ActorComponent, CurrentTurn, Enrolment},
    roster::{ActorSlot, Roster, State, UNCLAIMED},
    set_aside::Origin,
    wait::Wait,
};
use crate::{
    base::{entity::Entity, panics::FirstPanic, sync::Ordering::Relaxed},
    storage::{Subscription, Topic, backlog::NOT_STARTED},
    system::System,
    world::World,
};

pub(super) struct Actor {
    pub system: System<(), Wait>,
    /// Whether its turns can spawn, insert or remove.
    pub edits: bool,
    /// Whether each turn needs `end_turn`, because it can edit or can wake somebody.
    pub needs_end_turn: bool,
    component: ActorComponent,
    pub inserts: Subscription,
    pub removals: Subscription,
}

impl Actor {
    /// `others` are the world's actors so far.
    pub fn new(
        mut system: System<(), Wait>,
        others: &[Self],
        current: &Arc<CurrentTurn>,
        world: &mut World,
    ) -> Result<Self, String> {
        world.insert_resource(Enrolment {
            current: Arc::clone(current),
            components: Vec::new(),
        });
        let mut first_panic = FirstPanic::default();
        let bound = first_panic.catch(|| system.initialize(world));
        let components = world
            .remove_resource::<Enrolment>()
            .map_or(Vec::new(), |it| it.components);
        first_panic.resume();
        bound.transpose()?;

        let name = system.name();
        let &[component] = &components[..] else {
            return Err(format!(
                "actor system `{name}` has {} `Turn` parameters; give it one, such as `turn: Turn<Guard>`",
                components.len()
            ));
        };
        if component.key.transient {
            return Err(format!(
                "cannot add `{name}` as the actor system of `{}`, which is transient: a rewind restores who is an actor; remove `transient`, or give the actors another component",
                component.key.name
            ));
        }
        if let Some(other) = others
            .iter()
            .find(|other| other.component.key.id == component.key.id)
        {
            let (component, other) = (component.key.name, other.system.name());
            return Err(format!(
                "cannot add `{name}` as the actor system of `{component}`, which has `{other}` already; join them in one system"
            ));
        }
        if others.len() >= usize::from(UNCLAIMED) {
            return Err("a world has at most 65,535 actor systems".to_owned());
        }
        #[cfg(feature = "save")]
        system.enrol(world);
        let edits = system.access().exclusive || system.access().queues != 0;
        let inserts = world.subscribe_in_simulated_time(component.key.id, Topic::Inserts);
        let removals = world.subscribe_in_simulated_time(component.key.id, Topic::Losses);
        Ok(Self {
            system,
            edits,
            needs_end_turn: true,
            component,
            inserts,
            removals,
        })
    }

    /// If a rewind has undone its subscriptions, has them start from the present.
    pub fn subscribe_again(&mut self, world: &World) {
        for subscription in [&mut self.inserts, &mut self.removals] {
            if subscription.cursor.place().load(Relaxed) == NOT_STARTED {
                subscription.reader(world.storage.events()).clear();
            }
        }
    }

    /// The entities that have its component.
    pub fn holders(&self, world: &World) -> Vec<Entity> {
        (self.component.holders)(world)
    }

    fn runs(&self, entity: Entity, world: &World) -> bool {
        let (storage, key) = (&world.storage, self.component.key);
        storage
            .directory()
            .locate(entity)
            .is_some_and(|location| storage.find(key.id, key.sparse, entity, location).is_some())
    }
}

/// Reads the events of the actor components, and keeps those that `enlist` could need.
pub(super) fn set_events_aside(actors: &mut [Actor], roster: &mut Roster, world: &World) {
    let events = world.storage.events();
    for (actor, number) in actors.iter_mut().zip(0..) {
        for &entity in actor.removals.reader(events).read() {
            if roster.slot_of(entity).is_some() {
                roster.set_aside.keep_last(Origin::Removals(number), entity);
            }
        }
        for &entity in actor.inserts.reader(events).read() {
            if world.get_entity(entity).is_ok() {
                roster.set_aside.keep_last(Origin::Inserts(number), entity);
            }
        }
    }
}

/// Brings the roster up to date with the entities that gained and lost actor components. The
/// systems from `known` on are new to it. `start` is the state of a new actor.
///
/// # Errors
/// If an entity has gained a second actor component. It keeps its first, and all else is done.
pub(super) fn enlist(
    actors: &mut [Actor],
    known: usize,
    roster: &mut Roster,
    start: State,
    world: &World,
) -> Result<(), String> {
    let mut gained: Vec<(Entity, usize)> = Vec::new();
    for (number, actor) in actors.iter_mut().enumerate() {
        let earlier = Vec::from_iter(roster.set_aside.of(Origin::Removals(number as u16)));
        let mut removals = actor.removals.reader(world.storage.events());
        for entity in earlier.into_iter().chain(removals.read().copied()) {
            if roster
                .slot_of(entity)
                .is_some_and(|slot| usize::from(slot.actor) == number)
            {
                roster.set(entity.index(), ActorSlot::vacant());
                // It may have another actor component, which was refused while it had this one.
                gained.extend(
                    (0..known)
                        .filter(|&other| other != number)
                        .map(|other| (entity, other)),
                );
            }
        }
    }
    for (number, actor) in actors.iter_mut().enumerate() {
        let mut inserts = actor.inserts.reader(world.storage.events());
        let earlier = roster.set_aside.of(Origin::Inserts(number as u16));
        gained.extend(
            earlier
                .chain(inserts.read().copied())
                .map(|entity| (entity, number)),
        );
        if number < known {
            continue;
        }
        let is_claimed = |slot: &ActorSlot| usize::from(slot.actor) == number;
        let mut holders = actor.holders(world);
        holders.retain(|&entity| !roster.slot_of(entity).is_some_and(is_claimed));
        roster.reserve(holders.iter().map(|entity| entity.index()));
        gained.extend(holders.into_iter().map(|entity| (entity, number)));
    }

    (roster.set_aside).remove_if(|origin, _| !matches!(origin, Origin::Source(_)));

    let mut outcome = Ok(());
    for (entity, number) in gained
        .into_iter()
        .filter(|&(entity, number)| actors[number].runs(entity, world))
    {
        match roster.slot_of(entity) {
            None => {
                let slot =
                    ActorSlot::new(entity.generation(), number as u16, start, Wait::forever());
                roster.set(entity.index(), slot);
            }
            Some(slot) if usize::from(slot.actor) != number => {
                let [first, second] = [usize::from(slot.actor), number]
                    .map(|number| actors[number].component.key.name);
                outcome = outcome.and(Err(format!(
                    "entity {entity} has two actor components, `{first}` and `{second}`; remove one"
                )));
            }
            Some(slot) if slot.state == State::Asleep => {
                roster.put(entity.index(), State::Started, Wait::forever())
            }
            Some(_) => {}
        }
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        IntoSystem, Turn,
        component::{Component, change::RowTracked},
    };

    struct ActorComponent<const N: usize>;

    impl<const N: usize> Component for ActorComponent<N> {
        type Tracking = RowTracked;
    }

    fn actor<const N: usize>(others: &[Actor], world: &mut World) -> Result<Actor, String> {
        let system = IntoSystem::erase(|_: Turn<ActorComponent<N>>| Wait::forever());
        Actor::new(system, others, &Arc::default(), world)
    }

    /// No program has that many types, so this repeats one, and hides that from the check
    /// for duplicates.
    #[test]
    fn the_65_536th_actor_system_is_refused() {
        let world = &mut World::new();
        let mut actors: Vec<_> = (0..65_534)
            .map(|_| actor::<0>(&[], world).unwrap())
            .collect();
        actors.push(actor::<1>(&actors, world).unwrap());
        let refusal = actor::<2>(&actors, world).err().unwrap();
        assert!(refusal.contains("at most 65,535"), "{refusal}");
    }
}
