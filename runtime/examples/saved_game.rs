//! A fire spreads through a forest. The game is saved halfway, and a later release goes on from the
//! file, although it measures its fuel in other units.

use std::{
    env,
    error::Error,
    fs::{self, File},
    path::Path,
    process,
};

use pagemark::{
    all::*,
    snapshot::{Registry, Schema},
};
use serde::{Deserialize, Serialize};

const TREES: u32 = 12;

#[derive(Component, Serialize, Deserialize)]
struct Tree {
    downwind: Option<Entity>,
}

#[derive(Component, Serialize, Deserialize)]
struct Burning;

#[derive(Message, Serialize, Deserialize)]
struct Spark(Entity);

#[derive(Resource, Serialize, Deserialize)]
struct Logs(u32);

#[derive(Resource, Serialize, Deserialize)]
struct Firewood {
    kilograms: f32,
}

impl From<Logs> for Firewood {
    fn from(Logs(count): Logs) -> Self {
        let kilograms = count as f32 * 2.5;
        Self { kilograms }
    }
}

struct Forest;

impl Schema for Forest {
    fn register(types: &mut impl Registry) {
        types.component::<Tree>("tree");
        types.component::<Burning>("burning");
        types.message::<Spark>("spark");
    }
}

struct FirstRelease;

impl Schema for FirstRelease {
    fn register(types: &mut impl Registry) {
        Forest::register(types);
        types.resource::<Logs>("fuel");
    }
}

struct SecondRelease;

impl Schema for SecondRelease {
    fn register(types: &mut impl Registry) {
        Forest::register(types);
        types.resource::<Firewood>("fuel/2");
        types.resource_from::<Logs, Firewood>("fuel");
    }
}

fn plant(mut commands: Commands, mut sparks: MessageWriter<Spark>) {
    let last = (0..TREES).fold(None, |downwind, _| {
        Some(commands.spawn(Tree { downwind }).id())
    });
    sparks.write_batch(last.map(Spark));
}

fn ignite(mut sparks: MessageReader<Spark>, mut commands: Commands) {
    for &Spark(tree) in sparks.read() {
        commands.entity(tree).insert(Burning);
    }
}

fn spread(lit: Query<&Tree, Added<Burning>>, mut sparks: MessageWriter<Spark>) {
    sparks.write_batch(lit.iter().filter_map(|tree| tree.downwind.map(Spark)));
}

/// Sparks are read before they are sent, so one is unread at the end of every frame.
fn simulation() -> Schedule {
    let mut schedule = Schedule::rewindable();
    schedule.add_systems((plant.run_if(run_once), ignite, spread).chain());
    schedule
}

/// Returns how many trees are burning afterwards.
fn play(world: &mut World, simulation: &mut Schedule, frames: u32) -> usize {
    for _ in 0..frames {
        simulation.run(world);
        world.clear_trackers();
    }
    world.query::<&Burning>().iter(world).count()
}

/// A crash leaves the old file or the new one, whole.
fn save_to<S: Schema>(world: &World, path: &Path) -> Result<(), Box<dyn Error>> {
    let draft = path.with_added_extension("draft");
    let mut file = File::create(&draft)?;
    world.save::<S>(&mut file)?;
    file.sync_all()?;
    drop(file);
    Ok(fs::rename(draft, path)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::temp_dir().join(format!("forest-{}.save", process::id()));
    let (mut world, mut schedule) = (World::new(), simulation());
    world.insert_resource(Logs(4));
    println!(
        "{} trees burn at the save.",
        play(&mut world, &mut schedule, 5)
    );
    save_to::<FirstRelease>(&world, &path)?;

    let mut loaded = World::load::<SecondRelease>(File::open(&path)?)?;
    fs::remove_file(path)?;
    loaded.resume_simulation();
    let burning = play(&mut loaded, &mut simulation(), 4);
    let kilograms = loaded.resource::<Firewood>().kilograms;
    println!("{burning} burn four frames after the load, and {kilograms} kg of wood are safe.");
    assert_eq!(burning, play(&mut world, &mut schedule, 4));
    Ok(())
}
