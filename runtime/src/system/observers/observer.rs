//! The component that holds an observer, and how it starts and ends.

use std::{
    any::{Any, TypeId},
    fmt,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use super::{
    EntityEvent, EventPattern, IntoObserverSystem, edits, function::Reaction, registry::Registry,
};
use crate::{
    base::{entity::Entity, name::Name, panics::FirstPanic},
    component::{Component, Hooks, Phase, change::Untracked},
    storage::{Members, bundle::Bundle, list_bundle},
    world::{Flush, World, as_world},
};

/// A system that runs for each event of one kind, for as long as an entity has this component.
///
/// [`World::add_observer`] and [`observe`](crate::EntityWorldMut::observe) spawn one. Make it yourself to
/// watch many entities with one system.
///
/// ```
/// # use pagemark::all::*;
/// # #[derive(EntityEvent)] struct Stepped(Entity);
/// let mut world = World::new();
/// let mines = [(); 3].map(|()| world.spawn_empty().id());
/// let explode = |on: On<Stepped>, mut commands: Commands| commands.entity(on.0).despawn();
/// world.spawn(Observer::new(explode).with_entities(mines));
///
/// world.trigger(Stepped(mines[1]));
/// world.flush();
/// assert!(world.get_entity(mines[1]).is_err());
/// ```
pub struct Observer {
    name: &'static str,
    /// `None` while it runs, is being initialised, or lodges in the registry.
    pub(super) reaction: Option<Box<Reaction>>,
    event: TypeId,
    components: Members,
    targets: Vec<Entity>,
    /// Set once it is in the registry. Its entries there are of use until this is dropped.
    pub(super) ticket: Option<Arc<Ticket>>,
}

/// Stands for one registration of one observer.
pub(super) struct Ticket {
    /// Where in `targets` one that is still observed was last found.
    survivor: AtomicUsize,
    pub serial: u64,
    /// The audience of its only entry, if it is global and has only one.
    pub lodging: Option<usize>,
}

impl Ticket {
    pub fn new(serial: u64, lodging: Option<usize>) -> Self {
        let survivor = AtomicUsize::new(0);
        Self {
            survivor,
            serial,
            lodging,
        }
    }
}

impl Observer {
    /// An observer of every `E`, until it is given entities to watch.
    #[must_use]
    pub fn new<E: EventPattern, M, I: IntoObserverSystem<E, M>>(system: I) -> Self {
        let reaction = system.into_reaction();
        Self {
            name: reaction.name(),
            reaction: Some(Box::new(reaction)),
            event: TypeId::of::<E::Event>(),
            components: list_bundle::<E::Components>(),
            targets: Vec::new(),
            ticket: None,
        }
    }

    /// Has it run only for the events of `entity`, and of the others that it watches. It is
    /// despawned when the last of them is.
    pub fn watch_entity(&mut self, entity: Entity) {
        self.watch_entities([entity]);
    }

    /// [Watches](Self::watch_entity) each of `entities`.
    pub fn watch_entities<I: IntoIterator<Item = Entity>>(&mut self, entities: I) {
        self.targets.extend(entities);
    }

    /// The same observer, which also [watches](Self::watch_entity) `entity`.
    #[must_use]
    pub fn with_entity(self, entity: Entity) -> Self {
        self.with_entities([entity])
    }

    /// The same observer, which also [watches](Self::watch_entity) each of `entities`.
    #[must_use]
    pub fn with_entities<I: IntoIterator<Item = Entity>>(mut self, entities: I) -> Self {
        self.watch_entities(entities);
        self
    }

    /// Whether it would run for an edit of `ty`, by name.
    pub(super) fn names(&self, ty: TypeId) -> bool {
        self.components.iter().any(|it| it.id == ty)
    }

    fn queue_start(world: &mut dyn Any, entity: Entity) {
        let world = as_world(world);
        // It may have been taken from another entity.
        world.observer_mut(entity).expect("it has a hook").ticket = None;
        (world.own_queue().0).push(move |world, _| Self::start(world, entity));
    }

    /// Fetches its system back from the registry, so that the two are dropped or kept together.
    fn pack_up(world: &mut dyn Any, entity: Entity) {
        let world = as_world(world);
        let ticket = world.get::<Self>(entity).and_then(|it| it.ticket.clone());
        if let Some(reaction) = ticket.and_then(|ticket| Registry::of(world).evict(&ticket)) {
            world.observer_mut(entity).expect("it has a hook").reaction = Some(reaction);
        }
    }

    fn start(world: &mut World, entity: Entity) {
        let waiting = world.observer_mut(entity).filter(|it| it.ticket.is_none());
        let Some(mut reaction) = waiting.and_then(|it| it.reaction.take()) else {
            return;
        };
        let mut panic = FirstPanic::default();
        panic.catch(|| initialize(&mut reaction, world));
        // The value of a `Local` is made by the user's code, which may have done anything.
        if let Some(observer) = world
            .observer_mut(entity)
            .filter(|it| it.reaction.is_none())
        {
            observer.reaction = Some(reaction);
            if panic.happened() {
                panic.catch(|| world.entity_mut(entity).remove::<Self>().id());
            } else {
                Self::register(world, entity);
            }
        }
        panic.resume();
    }

    fn register(world: &mut World, entity: Entity) {
        let observer = world.observer_mut(entity).expect("the caller found it");
        observer.targets.sort_unstable();
        observer.targets.dedup();
        let (event, mut targets) = (observer.event, observer.targets.clone());
        let (is_global, components) = (targets.is_empty(), observer.components.clone());
        targets.retain(|&target| world.get_entity(target).is_ok());
        if targets.is_empty() && !is_global {
            world.despawn_then(entity, Flush::Later);
            return;
        }
        let ticket = Registry::of(world).add(entity, event, &components, &targets);
        world.observer_mut(entity).expect("it was there").ticket = Some(ticket);
        edits::listen_for(world, event, &components, is_global);
        for target in targets {
            let mut target = world.entity_mut(target);
            if !target.contains::<Observed>() {
                target.insert_shaped(&Observed::shape(), Observed, Flush::Later);
            }
        }
    }

    /// Whether any entity that it watches is left. The search goes on from where the last one ended, so
    /// despawning them all takes linear time.
    fn has_survivor(&self, world: &World) -> bool {
        let Some(ticket) = &self.ticket else {
            return true;
        };
        let start = ticket.survivor.load(Relaxed);
        let mut places = (start..self.targets.len()).chain(0..start);
        let found = places.find(|&place| world.get::<Observed>(self.targets[place]).is_some());
        found
            .inspect(|&place| ticket.survivor.store(place, Relaxed))
            .is_some()
    }
}

fn initialize(reaction: &mut Reaction, world: &mut World) {
    if let Err(conflict) = reaction.initialize(world) {
        panic!("{conflict}");
    }
    assert!(
        !reaction.access().exclusive || reaction.access().keeps_structure,
        "observer `{}` cannot take `&mut World`, as it may run in the middle of an edit; take a `DeferredWorld`, or `Commands`",
        Name(reaction.name())
    );
}

impl World {
    #[inline]
    pub(super) fn observer_mut(&mut self, entity: Entity) -> Option<&mut Observer> {
        Some(self.get_mut_unnoticed::<Observer>(entity)?.into_inner())
    }
}

// Both components are sparse, so that they make no table, and change no order of iteration.
impl Component for Observer {
    type Tracking = Untracked;
    const SPARSE: bool = true;
    const IS_IMMUTABLE: bool = true;
    const IS_NEVER_SAVED: bool = true;
    const LIFECYCLE_HOOKS: Hooks = Hooks::NONE
        .built_in(Phase::Insert, Self::queue_start)
        .built_in(Phase::Discard, Self::pack_up)
        // It may have run since, for another component that its entity loses.
        .built_in(Phase::Remove, Self::pack_up);
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Observer").field("system", &self.name))
            .field("entities", &self.targets)
            .finish()
    }
}

/// Marks an entity that has observers of its own.
pub(super) struct Observed;

impl Observed {
    fn queue_ends(world: &mut dyn Any, target: Entity) {
        let world = as_world(world);
        for entity in Registry::observers_of(world, target) {
            world.own_queue().0.push(move |world, _| {
                if (world.get::<Observer>(entity)).is_some_and(|it| !it.has_survivor(world)) {
                    world.despawn_then(entity, Flush::Later);
                }
            });
        }
    }
}

impl Component for Observed {
    type Tracking = Untracked;
    const SPARSE: bool = true;
    const IS_NEVER_SAVED: bool = true;
    const LIFECYCLE_HOOKS: Hooks = Hooks::NONE.built_in(Phase::Remove, Self::queue_ends);
}

/// An [`Observer`], or a function that [makes one](IntoObserverSystem). `Marker` is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an observer",
    label = "not an observer",
    note = "the first parameter must be an `On<E>`, and the others system parameters; a closure must give the type of each"
)]
pub trait IntoObserver<Marker>: Send + 'static {
    /// Makes the component.
    fn into_observer(self) -> Observer;
}

#[diagnostic::do_not_recommend]
impl IntoObserver<()> for Observer {
    fn into_observer(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<E: EventPattern, M, F: IntoObserverSystem<E, M>> IntoObserver<(E, M)> for F {
    fn into_observer(self) -> Observer {
        Observer::new(self)
    }
}

/// A function that [observes](IntoObserverSystem) an [`EntityEvent`] or an edit.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an observer of an entity",
    label = "not an observer of an entity",
    note = "the first parameter must be an `On<E>` where `E` derives `EntityEvent`, or is an edit such as `Add<T>`; for a plain `Event`, use `add_observer`"
)]
pub trait IntoEntityObserver<Marker>: Send + 'static {
    /// Makes the component, which watches `entity`.
    fn into_observer_for_entity(self, entity: Entity) -> Observer;
}

#[diagnostic::do_not_recommend]
impl<E: EventPattern<Event: EntityEvent>, M, F: IntoObserverSystem<E, M>> IntoEntityObserver<(E, M)>
    for F
{
    fn into_observer_for_entity(self, entity: Entity) -> Observer {
        Observer::new(self).with_entity(entity)
    }
}
