//! Builds the city, drives its traffic and extracts what changed.

use std::{ops::Range, time::Instant};

use fastrand::Rng;
use pagemark::all::*;

use super::*;
use crate::{
    options::{Options, PARTS_PER_VEHICLE},
    progress::Progress,
    report::Timings,
    scene::{Instance, Scene},
};

const PLOTS_PER_STREET: usize = 2048;

/// The renderer's data. A write to any of it updates the entity.
#[derive(QueryData)]
#[allow(dead_code, reason = "this renderer watches more than it draws")]
struct Drawn {
    transform: &'static Transform,
    mesh: &'static Mesh,
    material: &'static Material,
    bounds: &'static Bounds,
    visibility: &'static Visibility,
    storeys: Option<&'static Storeys>,
    windows: Option<&'static Windows>,
    roof: Option<&'static Roof>,
    garden: Option<&'static Garden>,
    sign: Option<&'static Sign>,
    beacon: Option<&'static Beacon>,
    paint: Option<&'static Paint>,
    headlights: Option<&'static Headlights>,
    damage: Option<&'static Damage>,
}

/// Buildings never move, so they have no `Pose`.
impl Inherit for Transform {
    type Local = Pose;
    type Along = ChildOf;

    fn inherit(vehicle: Option<&Self>, &Pose { position, heading }: &Pose) -> Self {
        let Some(vehicle) = vehicle else {
            return Self { position, heading };
        };
        let ([x, y, z], [ahead, up, aside]) = (vehicle.position, position);
        let (sin, cos) = vehicle.heading.sin_cos();
        Self {
            position: [
                x + ahead * cos - aside * sin,
                y + up,
                z + ahead * sin + aside * cos,
            ],
            heading: vehicle.heading + heading,
        }
    }
}

/// The vehicles that move in this frame.
#[derive(Resource)]
struct Moving(Vec<Entity>);

/// What the renderer reports of a frame.
#[derive(Resource)]
struct Extracted {
    /// A `QueryChanges` has found all its entities by the time that its system's body starts.
    found_at: Instant,
    /// How many entities left, entered and were updated.
    counts: [usize; 3],
}

/// Runs the city, and fails unless extraction found exactly what moved, came and went.
pub fn simulate(options: &Options) -> Result<Timings, String> {
    let (mut world, mut vehicles) = build(options);
    world.init_resource::<Scene>();
    // Two schedules, so that each can be timed from outside.
    let (mut traffic, mut renderer) = (Schedule::default(), Schedule::default());
    traffic.add_systems((drive, propagate::<Transform>).chain());
    renderer.add_systems(extract);
    // Everything is new to a system's first run.
    world.insert_resource(Moving(Vec::new()));
    traffic.run(&mut world);
    renderer.run(&mut world);
    world.resource_mut::<Scene>().upload();

    #[cfg(feature = "inspect")]
    let mut inspector =
        (options.report.as_ref()).map(|_| pagemark::inspect::Inspector::new(&mut world));
    let mut rng = Rng::with_seed(1);
    let mut timings = Timings::new(MODE);
    let mut progress = Progress::start(format!("{MODE}: running"), options.frames);
    let (moved, replaced) = (options.changes, options.turnover());
    for frame in 0..options.frames {
        let (moving, leaving) = pick(&mut vehicles, moved + replaced, &mut rng).split_at_mut(moved);
        world.insert_resource(Moving(moving.to_vec()));

        let start = Instant::now();
        for vehicle in leaving {
            // Its wheels go with it.
            world.despawn(*vehicle);
            *vehicle = spawn_vehicle(&mut world, rng.usize(..options.entities));
        }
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

        let &Extracted { found_at, counts } = world.resource();
        timings.finding.push(found_at - start);
        let expected = [replaced, replaced, moved].map(|count| count * PARTS_PER_VEHICLE);
        if counts != expected {
            return Err(format!(
                "{MODE}: {expected:?} entities left, entered and moved in frame {frame}, but {counts:?} were extracted"
            ));
        }
        world.resource_mut::<Scene>().upload();
        progress.advance(1);
    }

    let mut drawn = world.query::<(Entity, Drawn)>();
    let full_scan = drawn.iter(&world).map(|(id, it)| (id, instance(&it)));
    if !world.resource::<Scene>().shows(full_scan) {
        return Err(format!(
            "{MODE}: the uploaded buffer differs from a full scan"
        ));
    }
    #[cfg(feature = "inspect")]
    {
        timings.inspection = inspector.map(|inspector| inspector.report(&world));
    }
    Ok(timings)
}

fn instance(drawn: &DrawnItem) -> Instance {
    Instance {
        position: drawn.transform.position,
        heading: drawn.transform.heading,
        mesh: drawn.mesh.id,
    }
}

/// Draws different vehicles every frame, so that the cache cannot learn them.
fn pick<'a>(vehicles: &'a mut [Entity], count: usize, rng: &mut Rng) -> &'a mut [Entity] {
    for next in 0..count {
        vehicles.swap(next, rng.usize(next..vehicles.len()));
    }
    &mut vehicles[..count]
}

fn drive(moving: Res<Moving>, mut poses: Query<&mut Pose>) -> Result {
    let mut vehicles = poses.iter_many_mut(&moving.0);
    while let Some(pose) = vehicles.fetch_next() {
        let mut pose = pose?;
        pose.position[0] += 1.0;
        pose.heading += 0.01;
    }
    Ok(())
}

fn extract(changes: QueryChanges<Drawn>, mut scene: ResMut<Scene>, mut commands: Commands) {
    let (found_at, scene) = (Instant::now(), &mut *scene);
    let (left, entered, updated) = (changes.left(), changes.entered(), changes.updated());
    let counts = [left.len(), entered.len(), updated.len()];
    // `left` goes first: a new entity may have the index of a dead one.
    left.for_each(|entity| scene.remove(entity));
    entered.for_each(|(entity, drawn)| scene.add(entity, instance(&drawn)));
    updated.for_each(|(entity, drawn)| scene.set(entity, Some(instance(&drawn))));
    commands.insert_resource(Extracted { found_at, counts });
}

/// Returns the city, in five archetypes, and its vehicles.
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
    let vehicles = Vec::from_iter((0..options.vehicles()).map(|number| {
        site.progress.advance(PARTS_PER_VEHICLE);
        spawn_vehicle(&mut site.world, buildings + number)
    }));
    (site.world, vehicles)
}

/// What every entity has.
fn model(plot: usize) -> (Transform, Mesh, Material, Bounds, Visibility) {
    let (x, z) = (plot % PLOTS_PER_STREET, plot / PLOTS_PER_STREET);
    let (position, heading) = ([x as f32, 0.0, z as f32], 0.0);
    let id = plot as u32 % 64;
    let (material, bounds, visibility) = Default::default();
    (
        Transform { position, heading },
        Mesh { id },
        material,
        bounds,
        visibility,
    )
}

fn spawn_vehicle(world: &mut World, plot: usize) -> Entity {
    let pose = |position| Pose {
        position,
        heading: 0.0,
    };
    let wheel = |ahead, aside| (model(plot), pose([ahead, 0.0, aside]));
    let wheels = children![
        wheel(0.3, 0.2),
        wheel(0.3, -0.2),
        wheel(-0.3, 0.2),
        wheel(-0.3, -0.2)
    ];
    let extras = <(Paint, Headlights, Damage)>::default();
    let body = model(plot);
    let start = pose(body.0.position);
    world.spawn((body, start, extras, wheels)).id()
}

struct Site {
    world: World,
    progress: Progress,
}

impl Site {
    /// Puts a building with the extra components `B` on each plot.
    fn fill<B: Bundle + Default>(&mut self, plots: Range<usize>) {
        for first in plots.clone().step_by(PLOTS_PER_STREET) {
            let street = first..plots.end.min(first + PLOTS_PER_STREET);
            self.progress.advance(street.len());
            (self.world).spawn_batch(street.map(|plot| (model(plot), B::default())));
        }
    }
}
