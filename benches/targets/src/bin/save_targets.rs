//! Prints the target table of `save` and `load`, against bincode through `snapshot()` in an LZ4 frame.

use std::{
    io::{BufReader, BufWriter, sink},
    process::ExitCode,
};

use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use pagemark::{
    all::*,
    snapshot::{Loaded, Registry, Schema},
};
use pagemark_harness::{Case, CountingAllocator, Limit, Report, Target, Workload};
use serde::{Deserialize, Serialize};

#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new();

const ENTITIES: u32 = 1_000_000;

#[derive(Component, Serialize, Deserialize)]
struct Position {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Component, Serialize, Deserialize)]
struct Velocity([f32; 3]);

#[derive(Component, Serialize, Deserialize)]
struct Health {
    current: u32,
    most: u32,
}

#[derive(Component, Serialize, Deserialize)]
enum Task {
    Idle,
    Follow(Entity),
}

struct Game;

impl Schema for Game {
    fn register(types: &mut impl Registry) {
        types.component::<Position>("position");
        types.component::<Velocity>("velocity");
        types.component::<Health>("health");
        types.component::<Task>("task");
    }
}

/// Units on the ground, of which a quarter move and follow another.
fn units() -> World {
    let (mut world, mut rng) = (World::new(), fastrand::Rng::with_seed(1));
    world.spawn_batch((0..ENTITIES).map(|_| {
        let (velocity, task) = match Entity::from_raw_u32(rng.u32(..ENTITIES)) {
            Some(leader) if rng.u8(..4) == 0 => ([rng.f32(), 0.0, rng.f32()], Task::Follow(leader)),
            _ => ([0.0; 3], Task::Idle),
        };
        let [x, y, z] = [rng.f32() * 1e3, 0.0, rng.f32() * 1e3];
        let (current, most) = (rng.u32(1..=100), 100);
        let health = Health { current, most };
        (Position { x, y, z }, Velocity(velocity), health, task)
    }));
    world
}

/// A hard case: no value compresses, and each has a name.
fn noise() -> World {
    let (mut world, mut rng) = (World::new(), fastrand::Rng::with_seed(1));
    world.spawn_batch((0..ENTITIES).map(|_| {
        let [x, y, z] = [(); 3].map(|()| rng.f32());
        Position { x, y, z }
    }));
    world
}

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    write: fn(&World, &mut Vec<u8>),
    read: fn(&[u8]) -> World,
}

const OURS: Format = Format {
    name: "pagemark",
    write: |world, file| world.save::<Game>(file).unwrap(),
    read: |file| World::load::<Game>(file).unwrap(),
};

const BINCODE: Format = Format {
    name: "bincode",
    write: |world, file| {
        let info = FrameInfo::new().block_size(BlockSize::Max64KB);
        let frame = BufWriter::new(FrameEncoder::with_frame_info(info, file).auto_finish());
        bincode::serialize_into(frame, &world.snapshot::<Game>().unwrap()).unwrap();
    },
    read: |file| {
        let frame = BufReader::new(FrameDecoder::new(file));
        let loaded: Loaded<Game> = bincode::deserialize_from(frame).unwrap();
        loaded.into_world()
    },
};

impl Format {
    fn file_of(self, world: &World) -> Vec<u8> {
        let mut file = Vec::new();
        (self.write)(world, &mut file);
        file
    }
}

fn digest(world: &World) -> u64 {
    let mut positions = world.query::<&Position>();
    (positions.iter(world).map(|it| u64::from(it.x.to_bits()))).sum()
}

struct Save(Format, World, Vec<u8>);

impl Workload for Save {
    fn run(&mut self) {
        self.2.clear();
        (self.0.write)(&self.1, &mut self.2);
    }

    fn checksum(&mut self) -> u64 {
        digest(&(self.0.read)(&self.2))
    }
}

struct Load(Format, Vec<u8>, Option<World>);

impl Workload for Load {
    fn run(&mut self) {
        self.2 = Some((self.0.read)(&self.1));
    }

    fn checksum(&mut self) -> u64 {
        self.2.take().as_ref().map_or(0, digest)
    }
}

fn measure(report: &mut Report, scene: &str, make: fn() -> World) {
    let mut cases = ["save", "load"].map(|work| Case::new(format!("{work} 1M, {scene}")));
    for format in [OURS, BINCODE] {
        let [save, load] = cases;
        cases = [
            save.contender(format.name, move || {
                Box::new(Save(format, make(), Vec::new()))
            }),
            load.contender(format.name, move || {
                Box::new(Load(format, format.file_of(&make()), None))
            }),
        ];
    }
    for case in cases {
        report.time(&case.target(Target::time_at_most(3.0, OURS.name, BINCODE.name)));
    }

    let world = make();
    let file = OURS.file_of(&world);
    let own = HEAP.bytes_held_by(|| (OURS.read)(&file));
    let beside_both = |peak: usize| peak as f64 / (own + file.len()) as f64;
    let name = format!("bytes ÷ bincode's, {scene}");
    report.figure(&name, Limit::AtMost(1.3), || {
        file.len() as f64 / BINCODE.file_of(&world).len() as f64
    });
    let name = format!("peak memory while saving ÷ world and file, {scene}");
    report.figure(&name, Limit::AtMost(1.1), || {
        beside_both(own + HEAP.peak_of(|| world.save::<Game>(sink()).unwrap()))
    });
    // `load` keeps a copy of what it reads, so this is the cost of loading from a disk.
    let peak = HEAP.peak_of(|| (OURS.read)(&file));
    let name = format!("peak memory while loading ÷ world and file, {scene}");
    report.figure(&name, Limit::AtMost(1.1), || beside_both(peak));
    let name = format!("the same if the caller holds the file too, {scene}");
    report.figure(&name, None, || beside_both(peak + file.len()));
}

fn main() -> ExitCode {
    let mut report = Report::from_args();
    measure(&mut report, "units", units);
    measure(&mut report, "noise", noise);
    report.finish()
}
