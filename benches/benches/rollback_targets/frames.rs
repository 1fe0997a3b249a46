//! A frame of a ggrs session, against one that copies and hashes the whole state at each save.

use std::{array, hint::black_box};

use fastrand::Rng;
use pagemark::{
    checksum::Checksums,
    prelude::*,
    rollback::{
        Rollback,
        ggrs::{self, Frame, GameStateCell, GgrsRequest},
    },
};
use pagemark_benches::harness::{Case, CountingAllocator, FLOOR, Limit, Report, Target, Workload};
use pagemark_workloads::directory::{Id, UndoLog};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const WINDOW: usize = 8;
const WRITES: usize = 1_000;
const COLUMNS: usize = 3;
const WARM_UP_FRAMES: usize = 12;

/// `heap` must be the global allocator.
pub fn report(report: &mut Report, heap: &CountingAllocator) {
    let ours = |rows, run| move || Session::boxed(Rewinding::new(rows), rows, run);
    for (name, run, least) in [("scattered", 1, 5.0), ("clustered", 100, 10.0)] {
        let copying = move || Session::boxed(Copying::new(100_000), 100_000, run);
        let case = Case::new(format!("frame with an 8-frame rollback, 100k, 1% {name}"))
            .contender("pagemark", ours(100_000, run))
            .contender("Vecs", copying)
            .contender(FLOOR, move || {
                Session::boxed(Undoing::new(100_000), 100_000, run)
            })
            .speed_beside_floor(least, "pagemark", "Vecs");
        report.time(&case);
    }

    let case = Case::new("frame with the same 1,000 writes")
        .contender("100k", ours(100_000, 1))
        .contender("1M", ours(1_000_000, 1))
        .target(Target::time_at_most(2.0, "1M", "100k"));
    report.time(&case);

    // The slack is for where the window happens to lie in its pages.
    let name = "memory: after 100,000 frames ÷ after 1,000";
    report.figure(name, Limit::AtMost(1.05), || {
        let after = |frames| heap.bytes_held_by(|| play_with_churn(frames)) as f64;
        after(100_000) / after(1_000)
    });
}

struct Config;

impl ggrs::Config for Config {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = ();
}

type Request = GgrsRequest<Config>;

/// What ggrs asks at `frame` to go back `depth` frames, catch up, and go one further.
fn requests(frame: Frame, depth: usize) -> Vec<Request> {
    let (cell, first) = (GameStateCell::default, frame - depth as Frame);
    let start_of = |frame| match cell() {
        cell if frame == first && depth != 0 => Request::LoadGameState { cell, frame },
        cell => Request::SaveGameState { cell, frame },
    };
    (first..=frame)
        .flat_map(|frame| [start_of(frame), Request::AdvanceFrame { inputs: vec![] }])
        .collect()
}

/// An entity, and a small whole number to add to it, so that sums are exact.
type Write<Id> = (Id, f32);

trait Game: 'static {
    /// What the game calls an entity.
    type Id: Copy;

    fn id_of(&self, row: u32) -> Self::Id;
    /// Each advance takes the next of `frames`.
    fn serve<'a>(
        &mut self,
        requests: Vec<Request>,
        frames: impl Iterator<Item = &'a [Write<Self::Id>]>,
    );
    fn total(&self) -> f64;
}

/// Each replay writes other rows and amounts than the frames it replaces, so a wrong load shows.
struct Session<G: Game> {
    game: G,
    rows: u32,
    /// How many neighbouring rows are written together.
    run: u32,
    frame: Frame,
    random: Rng,
    requests: Vec<Request>,
    writes: Vec<Write<G::Id>>,
}

impl<G: Game> Session<G> {
    fn boxed(game: G, rows: usize, run: u32) -> Box<dyn Workload> {
        let mut this = Self {
            game,
            rows: rows as u32,
            run,
            frame: 0,
            random: Rng::with_seed(1),
            requests: Vec::new(),
            writes: Vec::new(),
        };
        for _ in 0..WINDOW {
            this.plan(0);
            this.run();
        }
        Box::new(this)
    }

    fn plan(&mut self, depth: usize) {
        self.requests = requests(self.frame, depth);
        self.frame += 1;
        self.writes.clear();
        while self.writes.len() < (depth + 1) * WRITES {
            let bits = self.random.u64(..);
            let first = (bits >> 32) as u32 % (self.rows - self.run);
            let rows = first..first + self.run;
            self.writes
                .extend(rows.map(|row| (self.game.id_of(row), (bits % 16) as f32)));
        }
    }
}

impl<G: Game> Workload for Session<G> {
    fn prepare(&mut self) {
        // A game runs frame after frame, and does not find its caches emptied by a contender.
        for _ in 0..WARM_UP_FRAMES {
            self.plan(WINDOW);
            self.run();
        }
        self.plan(WINDOW);
    }

    fn run(&mut self) {
        let requests = std::mem::take(&mut self.requests);
        self.game.serve(requests, self.writes.chunks(WRITES));
    }

    fn checksum(&mut self) -> u64 {
        self.game.total() as u64
    }
}

/// A third of a frame's writes for each column, as three systems would make them.
fn by_column<W>(writes: &[W]) -> [&[W]; COLUMNS] {
    array::from_fn(|column| &writes[column * writes.len() / 3..(column + 1) * writes.len() / 3])
}

#[derive(Component, Clone, Default, Serialize)]
#[component(change = "indexed", history)]
struct Vector<const N: usize>([f32; 3]);

type Vectors = (Vector<0>, Vector<1>, Vector<2>);

type Writer<const N: usize> = QueryState<&'static mut Vector<N>>;

struct Rewinding {
    world: World,
    writers: (Writer<0>, Writer<1>, Writer<2>),
    entities: Vec<Entity>,
    rollback: Rollback,
}

impl Rewinding {
    fn new(rows: usize) -> Self {
        let mut world = World::new();
        let bundles = (0..rows).map(|_| Vectors::default());
        let checksums = (Checksums::new().component::<Vector<0>>("a"))
            .component::<Vector<1>>("b")
            .component::<Vector<2>>("c");
        Self {
            entities: world.spawn_batch(bundles).collect(),
            writers: (world.query(), world.query(), world.query()),
            world,
            rollback: Rollback::new(WINDOW, checksums),
        }
    }
}

/// `iter_many_mut` loads rows ahead, if it gets its ids as a slice.
fn add<const N: usize>(world: &mut World, query: &mut Writer<N>, writes: &[Write<Entity>]) {
    let entities = Vec::from_iter(writes.iter().map(|&(entity, _)| entity));
    let mut vectors = query.iter_many_mut(world, &entities);
    for &(_, amount) in writes {
        let vector = vectors.fetch_next().expect("there is one for each write");
        vector.expect("it was spawned with one").0[0] += amount;
    }
}

impl Game for Rewinding {
    type Id = Entity;

    fn id_of(&self, row: u32) -> Entity {
        self.entities[row as usize]
    }

    fn serve<'a>(
        &mut self,
        requests: Vec<Request>,
        mut frames: impl Iterator<Item = &'a [Write<Entity>]>,
    ) {
        let served = self.rollback.handle(&mut self.world, requests, |world, _| {
            let [a, b, c] = by_column(frames.next().expect("one for each advance"));
            add::<0>(world, &mut self.writers.0, a);
            add::<1>(world, &mut self.writers.1, b);
            add::<2>(world, &mut self.writers.2, c);
        });
        served.expect("the requests are as ggrs makes them");
    }

    fn total(&self) -> f64 {
        let mut vectors = self.world.query::<(&Vector<0>, &Vector<1>, &Vector<2>)>();
        (vectors.iter(&self.world))
            .map(|(a, b, c)| f64::from(a.0[0] + b.0[0] + c.0[0]))
            .sum()
    }
}

/// Spawns and despawns as well, and rolls back by every depth.
fn play_with_churn(frames: Frame) -> Rewinding {
    #[derive(Resource, Clone)]
    #[resource(history)]
    struct Visitor(Entity);

    let (mut game, mut random) = (Rewinding::new(10_000), Rng::with_seed(1));
    let visitor = game.world.spawn(Vectors::default()).id();
    game.world.insert_resource(Visitor(visitor));
    for frame in 0..frames {
        let requests = requests(frame, frame as usize % WINDOW);
        let served = game.rollback.handle(&mut game.world, requests, |world, _| {
            let writes: [_; 30] = array::from_fn(|_| (game.entities[random.usize(..10_000)], 1.0));
            add::<0>(world, &mut game.writers.0, &writes);
            assert!(world.despawn(world.resource::<Visitor>().0));
            world.resource_mut::<Visitor>().0 = world.spawn(Vectors::default()).id();
            world.clear_trackers();
        });
        served.expect("the requests are as ggrs makes them");
    }
    game
}

type State = [Vec<[f32; 3]>; COLUMNS];

/// Plain `Vec`s, a ring of copies that is allocated once, and the same hash over their raw bytes.
struct Copying {
    present: State,
    ring: [State; WINDOW + 1],
}

impl Copying {
    fn new(rows: usize) -> Self {
        let state = || array::from_fn(|_| vec![[0.0; 3]; rows]);
        Self {
            present: state(),
            ring: array::from_fn(|_| state()),
        }
    }
}

impl Game for Copying {
    type Id = u32;

    fn id_of(&self, row: u32) -> u32 {
        row
    }

    fn serve<'a>(
        &mut self,
        requests: Vec<Request>,
        mut frames: impl Iterator<Item = &'a [Write<u32>]>,
    ) {
        let slot = |frame: Frame| frame as usize % (WINDOW + 1);
        for request in requests {
            match request {
                Request::SaveGameState { cell, frame } => {
                    self.ring[slot(frame)].clone_from(&self.present);
                    let checksum = self.present.iter().fold(0, |seed, column| {
                        xxh3_64_with_seed(bytemuck::cast_slice(column), seed)
                    });
                    black_box(cell).save(frame, None, Some(checksum.into()));
                }
                Request::LoadGameState { frame, .. } => {
                    self.present.clone_from(&self.ring[slot(frame)]);
                }
                Request::AdvanceFrame { .. } => {
                    let writes = by_column(frames.next().expect("one for each advance"));
                    for (column, writes) in self.present.iter_mut().zip(writes) {
                        for &(row, amount) in writes {
                            column[row as usize][0] += amount;
                        }
                    }
                }
            }
        }
    }

    fn total(&self) -> f64 {
        self.present.iter().flatten().map(|v| f64::from(v[0])).sum()
    }
}

/// The floor: a log of old values, and a checksum that each write corrects.
struct Undoing {
    log: UndoLog,
    newest_save: Frame,
}

impl Undoing {
    fn new(rows: usize) -> Self {
        Self {
            log: UndoLog::new(rows, WINDOW + 1),
            newest_save: 0,
        }
    }
}

impl Game for Undoing {
    type Id = Id;

    fn id_of(&self, row: u32) -> Id {
        Id::first_at(row)
    }

    fn serve<'a>(
        &mut self,
        requests: Vec<Request>,
        mut frames: impl Iterator<Item = &'a [Write<Id>]>,
    ) {
        let hash = |seed, value: &[f32; 3]| xxh3_64_with_seed(bytemuck::bytes_of(value), seed);
        for request in requests {
            match request {
                Request::SaveGameState { cell, frame } => {
                    black_box(cell).save(frame, None, Some(self.log.save().into()));
                    self.newest_save = frame;
                }
                Request::LoadGameState { frame, .. } => {
                    self.log.rewind((self.newest_save - frame) as usize);
                    self.newest_save = frame;
                }
                Request::AdvanceFrame { .. } => {
                    let writes = by_column(frames.next().expect("one for each advance"));
                    for (column, writes) in writes.into_iter().enumerate() {
                        self.log.add(writes, |_| column, hash);
                    }
                }
            }
        }
    }

    fn total(&self) -> f64 {
        let values = (0..COLUMNS).flat_map(|column| self.log.column(column));
        values.map(|value| f64::from(value[0])).sum()
    }
}
