//! Works out which twins must go, and which entities need a new one.

use std::mem;

use bevy_ecs::prelude::*;
use pagemark::all as pm;

use super::ALWAYS_VALID;
use crate::{Simulation, Twins};

/// Marks each source of a twin. It goes when its entity does, and no rewind or seek brings it back. So its
/// loss tells that an id has a new owner, which `QueryChanges` does not tell when a redo is the cause.
#[derive(pm::Component)]
#[component(transient)]
struct HasTwin;

type Parameters<F> = (
    pm::QueryChanges<'static, 'static, (), F>,
    pm::Query<'static, 'static, (), F>,
    pm::RemovedComponents<'static, 'static, HasTwin>,
);

pub(super) struct Members<F: pm::ChangesFilter + 'static>(pm::SystemState<Parameters<F>>);

impl<F: pm::ChangesFilter + 'static> Members<F> {
    pub fn new(simulation: &mut pm::World) -> Self {
        Self(pm::SystemState::new(simulation))
    }

    /// Strikes off the twins that must go. Returns those, and the sources that need a new twin.
    pub fn follow(&mut self, world: &mut World) -> (Vec<Entity>, Vec<pm::Entity>) {
        let mut renewed = mem::take(&mut world.resource_mut::<Twins>().lost);
        let (simulation, twins) = (world.resource::<Simulation>(), world.resource::<Twins>());
        let (changes, members, mut unmarked) = self.0.get(simulation).expect(ALWAYS_VALID);
        renewed.extend(unmarked.read().filter(|&it| twins.get(it).is_some()));
        renewed.retain(|&source| members.contains(source));
        renewed.sort_unstable();
        renewed.dedup();
        let left = Vec::from_iter(changes.left());
        let entered = changes.entered().map(|(source, ())| source);
        let arriving = Vec::from_iter(renewed.iter().copied().chain(entered));

        let mut simulation = world.resource_mut::<Simulation>();
        let simulation = simulation.bypass_change_detection();
        simulation.remove_batch::<HasTwin>(left.iter().copied());
        simulation.try_insert_batch(arriving.iter().map(|&source| (source, HasTwin)));

        let mut twins = world.resource_mut::<Twins>();
        let leaving = (left.iter().chain(&renewed)).filter_map(|it| twins.by_source.remove(it));
        (leaving.collect(), arriving)
    }
}
