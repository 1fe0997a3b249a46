//! Brings the twins up to date.
//!
//! A sync first reads all that changed in the simulation, and only then edits Bevy's world. Those edits run
//! the user's hooks and observers, which may use [`Simulation`] and [`Twins`] and despawn twins. So both
//! resources stay in the world, and no edit counts on a twin being alive.

mod conversion;
mod hierarchy;
mod members;
mod siblings;

use std::mem;

use bevy_ecs::prelude::*;
use pagemark::{all as pm, feed::ResourceFeed};

pub(crate) use conversion::{Conversion, ConvertFn};
use conversion::{Converter, Edits};
use hierarchy::Hierarchy;
use members::Members;

use crate::{Simulation, Twins, twins};

/// Why fetching the parameters of a reader cannot fail.
const ALWAYS_VALID: &str = "none of them needs a resource";

/// No world has this resource, so its feed has news only when it is given another world.
#[derive(pm::Resource)]
struct NeverInserted;

/// The system of [`Sync`](crate::PagemarkSystems::Sync).
pub(crate) fn system<F: pm::ChangesFilter + 'static>(
    conversions: Vec<Conversion>,
    follows_hierarchy: bool,
) -> impl FnMut(&mut World) {
    let mut other_world = ResourceFeed::<NeverInserted>::new();
    let mut kept: Option<Readers<F>> = None;
    move |world| {
        // They are put back only at the end, so that the sync after a panic starts afresh.
        let simulation = world.get_resource::<Simulation>();
        let is_same_world = simulation.is_some_and(|it| !other_world.poll(it));
        let readers = kept.take().filter(|_| is_same_world).or_else(|| {
            despawn_all(world);
            let mut simulation = world.get_resource_mut::<Simulation>()?;
            let simulation = simulation.bypass_change_detection();
            // An observer of those despawns may have replaced the world again.
            other_world.poll(simulation);
            Some(Readers::new(simulation, &conversions, follows_hierarchy))
        });
        if let Some(mut readers) = readers {
            readers.sync(world);
            kept = Some(readers);
        }
    }
}

fn despawn_all(world: &mut World) {
    let all = mem::replace(&mut *world.resource_mut::<Twins>(), Twins::new());
    twins::despawn(world, &Vec::from_iter(all.by_source.into_values()));
}

/// All that follows one pagemark world.
struct Readers<F: pm::ChangesFilter + 'static> {
    members: Members<F>,
    converters: Vec<Converter>,
    hierarchy: Option<Hierarchy<F>>,
}

impl<F: pm::ChangesFilter + 'static> Readers<F> {
    fn new(
        simulation: &mut pm::World,
        conversions: &[Conversion],
        follows_hierarchy: bool,
    ) -> Self {
        Self {
            members: Members::new(simulation),
            converters: conversions.iter().map(|it| it.start(simulation)).collect(),
            hierarchy: follows_hierarchy.then(|| Hierarchy::new(simulation)),
        }
    }

    fn sync(&mut self, world: &mut World) {
        let (leaving, arriving) = self.members.follow(world);
        let (simulation, twins) = (world.resource::<Simulation>(), world.resource::<Twins>());
        let mut edits = Edits::default();
        for convert in &mut self.converters {
            convert(simulation, twins, &arriving, &mut edits);
        }
        if let Some(hierarchy) = &mut self.hierarchy {
            hierarchy.read(simulation, twins, &arriving);
        }

        twins::despawn(world, &leaving);
        for source in arriving {
            twins::spawn(world, source);
        }
        edits.apply(world);
        if let Some(hierarchy) = &mut self.hierarchy {
            hierarchy.apply(world);
        }
    }
}
