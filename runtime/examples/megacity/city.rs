//! Builds the city, drives its traffic and extracts what changed.

use std::{
    mem,
    ops::Range,
    time::{Duration, Instant},
};

use fastrand::Rng;
use pagemark::prelude::*;

use super::*;
use crate::{
    options::Options,
    progress::Progress,
    report::Timings,
    scene::{Instance, Scene},
};

type Drawn = (Entity, &'static Transform, &'static Mesh);

type NeedsRedraw = Or<(
    Changed<Transform>,
    Changed<Mesh>,
    Changed<Material>,
    Changed<Bounds>,
    Changed<Visibility>,
    Changed<Storeys>,
    Changed<Windows>,
    Changed<Roof>,
    Changed<Garden>,
    Changed<Sign>,
    Changed<Beacon>,
    Changed<Paint>,
    Changed<Headlights>,
    Changed<Damage>,
)>;

/// The vehicles that move in this frame.
#[derive(Resource, Default)]
struct Moving(Vec<Entity>);

/// What the renderer has found in this frame.
#[derive(Resource, Default)]
struct Extracted {
    buffer: Vec<Instance>,
    /// How long the last search for them took.
    finding: Duration,
}

/// Runs the city, and fails unless extraction found exactly what moved.
pub fn simulate(options: &Options) -> Result<Timings, String> {
    let (mut world, mut vehicles) = build(options);
    world.init_resource::<Moving>();
    world.init_resource::<Extracted>();
    // Two schedules, so that each can be timed from outside.
    let (mut traffic, mut renderer) = (Schedule::default(), Schedule::default());
    traffic.add_systems(drive);
    renderer.add_systems(extract);
    // Everything is new to a system's first run.
    renderer.run(&mut world);
    let mut scene = Scene::new(mem::take(&mut world.resource_mut::<Extracted>().buffer));

    #[cfg(feature = "inspect")]
    let mut inspector =
        (options.report.as_ref()).map(|_| pagemark::inspect::Inspector::new(&mut world));
    let mut rng = Rng::with_seed(1);
    let mut timings = Timings::new(MODE);
    let mut progress = Progress::start(format!("{MODE}: running"), options.frames);
    for frame in 0..options.frames {
        let moving = pick(&mut vehicles, options.changes, &mut rng);
        world.insert_resource(Moving(moving.to_vec()));

        let start = Instant::now();
        traffic.run(&mut world);
        timings.moving.push(start.elapsed());

        let start = Instant::now();
        renderer.run(&mut world);
        timings.extracting.push(start.elapsed());

        #[cfg(feature = "inspect")]
        if let Some(inspector) = &mut inspector {
            let start = Instant::now();
            inspector.sample(&world);
            timings.sampling.push(start.elapsed());
        }

        let Extracted { buffer, finding } = world.resource();
        timings.finding.push(*finding);
        if buffer.len() != moving.len() {
            return Err(format!(
                "{MODE}: {} vehicles moved in frame {frame}, but {} entities were extracted",
                moving.len(),
                buffer.len(),
            ));
        }
        scene.update(buffer)?;
        progress.advance(1);
    }

    let full_scan = world.query::<Drawn>().iter(&world).map(instance).collect();
    if scene != Scene::new(full_scan) {
        return Err(format!(
            "{MODE}: the extracted scene differs from a full scan"
        ));
    }
    #[cfg(feature = "inspect")]
    {
        timings.inspection = inspector.map(|inspector| inspector.report(&world));
    }
    Ok(timings)
}

fn instance((entity, transform, mesh): (Entity, &Transform, &Mesh)) -> Instance {
    Instance {
        entity,
        position: transform.position,
        heading: transform.heading,
        mesh: mesh.id,
    }
}

/// Draws different vehicles every frame, so that the cache cannot learn them.
fn pick<'a>(vehicles: &'a mut [Entity], count: usize, rng: &mut Rng) -> &'a [Entity] {
    for next in 0..count {
        vehicles.swap(next, rng.usize(next..vehicles.len()));
    }
    &vehicles[..count]
}

fn drive(moving: Res<Moving>, mut transforms: Query<&mut Transform>) -> Result {
    let mut vehicles = transforms.iter_many_mut(&moving.0);
    while let Some(transform) = vehicles.fetch_next() {
        let mut transform = transform?;
        transform.position[0] += 1.0;
        transform.heading += 0.01;
    }
    Ok(())
}

fn extract(changed: Query<Drawn, NeedsRedraw>, mut extracted: ResMut<Extracted>) {
    let Extracted { buffer, finding } = &mut *extracted;
    buffer.clear();
    // A filtered query finds all its rows when the iterator is made.
    let start = Instant::now();
    let rows = changed.iter();
    *finding = start.elapsed();
    rows.for_each(|row| buffer.push(instance(row)));
}

/// Returns the city, in four archetypes, and its vehicles.
fn build(options: &Options) -> (World, Vec<Entity>) {
    let mut site = Site {
        world: World::new(),
        progress: Progress::start(format!("{MODE}: building"), options.entities),
    };
    let buildings = options.buildings();
    let (towers, shops) = (buildings / 10, buildings / 4);
    site.fill::<(Storeys, Windows, Beacon)>(0..towers);
    site.fill::<(Windows, Sign)>(towers..towers + shops);
    site.fill::<(Roof, Garden)>(towers + shops..buildings);
    let vehicles = site.fill::<(Paint, Headlights, Damage)>(buildings..options.entities);
    (site.world, vehicles)
}

struct Site {
    world: World,
    progress: Progress,
}

impl Site {
    const PLOTS_PER_STREET: usize = 2048;

    /// Puts an entity with the extra components `B` on each plot.
    fn fill<B: Bundle + Default>(&mut self, plots: Range<usize>) -> Vec<Entity> {
        let mut entities = Vec::with_capacity(plots.len());
        for first in plots.clone().step_by(Self::PLOTS_PER_STREET) {
            let street = first..plots.end.min(first + Self::PLOTS_PER_STREET);
            let bundles = street.clone().map(|plot| {
                let (x, z) = (plot % Self::PLOTS_PER_STREET, plot / Self::PLOTS_PER_STREET);
                (
                    Transform {
                        position: [x as f32, 0.0, z as f32],
                        heading: 0.0,
                    },
                    Mesh {
                        id: plot as u32 % 64,
                    },
                    Material::default(),
                    Bounds::default(),
                    Visibility::default(),
                    B::default(),
                )
            });
            entities.extend(self.world.spawn_batch(bundles));
            self.progress.advance(street.len());
        }
        entities
    }
}
