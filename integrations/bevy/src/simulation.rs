//! The pagemark world that the app holds, and its step.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use bevy_ecs::prelude::*;
use pagemark::all as pm;

use crate::messages;

/// The Bevy resource that holds the pagemark world, and dereferences to it. It starts empty.
///
/// Edit it, rewind it or replace it from any Bevy system; the twins follow at the next
/// [`Sync`](crate::PagemarkSystems::Sync). While the resource is missing there are no steps and no twins.
#[derive(Resource, Debug, Default)]
pub struct Simulation(pub pm::World);

impl Deref for Simulation {
    type Target = pm::World;

    fn deref(&self) -> &pm::World {
        &self.0
    }
}

impl DerefMut for Simulation {
    fn deref_mut(&mut self) -> &mut pm::World {
        &mut self.0
    }
}

pub(crate) type ScheduleBuilder = Arc<dyn Fn() -> pm::Schedule + Send + Sync>;

/// It is kept in the world that it serves, so a world that is set aside and put back goes on where it was.
#[derive(pm::Resource)]
#[resource(unsaved)]
struct StepSchedule(pm::Schedule);

/// The system of [`Step`](crate::PagemarkSystems::Step).
pub(crate) fn step(build_schedule: ScheduleBuilder) -> impl FnMut(&mut World) {
    move |world| {
        if !world.contains_resource::<Simulation>() {
            return;
        }
        // A step may end frames of its own, and a world's readers must be there before that frees any output.
        messages::send_output(world);
        messages::deliver_input(world);

        let mut simulation = world.resource_mut::<Simulation>();
        simulation.get_resource_or_insert_with(|| StepSchedule(build_schedule()));
        simulation.resource_scope(|simulation, mut schedule: pm::Mut<StepSchedule>| {
            schedule.0.run(simulation);
        });

        messages::send_output(world);
        world.resource_mut::<Simulation>().clear_trackers();
    }
}
