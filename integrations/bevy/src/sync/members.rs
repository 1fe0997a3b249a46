//! Works out which twins must go, and which entities need a new one.

use std::mem;

use bevy_ecs::prelude::*;
use pagemark::all as pm;

use super::ALWAYS_VALID;
use crate::{Simulation, Twins};

type Parameters<F> = (
    pm::QueryChanges<'static, 'static, (), F>,
    pm::Query<'static, 'static, (), F>,
);

pub(super) struct Members<F: pm::ChangesFilter + 'static>(pm::SystemState<Parameters<F>>);

impl<F: pm::ChangesFilter + 'static> Members<F> {
    pub fn new(simulation: &mut pm::World) -> Self {
        Self(pm::SystemState::new(simulation))
    }

    /// Strikes off the twins that must go. Returns those, and the sources that need a new twin.
    pub fn follow(&mut self, world: &mut World) -> (Vec<Entity>, Vec<pm::Entity>) {
        let mut renewed = mem::take(&mut world.resource_mut::<Twins>().lost);
        let simulation = world.resource::<Simulation>();
        let (changes, members) = self.0.get(simulation).expect(ALWAYS_VALID);
        renewed.retain(|&source| members.contains(source));
        // With no data, only an id that may have another owner now is updated.
        renewed.extend(changes.updated().map(|(source, ())| source));
        renewed.sort_unstable();
        renewed.dedup();
        let left = Vec::from_iter(changes.left());
        let entered = changes.entered().map(|(source, ())| source);
        let arriving = Vec::from_iter(renewed.iter().copied().chain(entered));

        let mut twins = world.resource_mut::<Twins>();
        let leaving = (left.iter().chain(&renewed)).filter_map(|it| twins.by_source.remove(it));
        (leaving.collect(), arriving)
    }
}
