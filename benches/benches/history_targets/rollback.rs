//! A rollback by history, against one by copying the whole state every frame. The shoot-out
//! compiles this file too.

use std::array;

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_harness::Workload;
use pagemark_harness::memory::vec_on_huge_pages;

use super::window::{MILLION, Vector, Window, digest};

const FRAMES: usize = 8;
/// The state before the oldest frame, and after each.
pub const SAVES: usize = FRAMES + 1;
const WRITES_PER_FRAME: usize = 1_000;
/// Of 12 bytes each. All are written, so that the copy can skip none.
pub const COLUMNS: usize = 3;

pub fn by_history() -> Box<dyn Workload> {
    Box::new(Rollback::new(Rewinding::new()))
}

pub fn by_copying() -> Box<dyn Workload> {
    Box::new(Rollback::new(Copying::new()))
}

pub trait Game {
    type Id: Copy;

    fn id_of(&self, row: usize) -> Self::Id;
    /// Makes one frame's writes, each to the next column in turn.
    fn add(&mut self, writes: &[(Self::Id, f32)]);
    fn save(&mut self);
    /// Goes back to the oldest of the last [`SAVES`] saves.
    fn load(&mut self);
    fn digests(&self) -> [u64; COLUMNS];
}

/// Each replay writes other rows than the frames it replaces, so a wrong load shows in the checksum.
pub struct Rollback<G: Game> {
    game: G,
    rng: Rng,
    /// The writes of the coming frames. Drawing them, and finding their ids, is not timed.
    script: Vec<(G::Id, f32)>,
}

impl<G: Game> Rollback<G> {
    pub fn new(game: G) -> Self {
        let mut this = Self {
            game,
            rng: Rng::with_seed(1),
            script: Vec::new(),
        };
        this.draw(SAVES);
        this.play();
        this
    }

    fn draw(&mut self, frames: usize) {
        let write = |_| (self.game.id_of(self.rng.usize(..MILLION)), self.rng.f32());
        self.script = (0..frames * WRITES_PER_FRAME).map(write).collect();
    }

    fn play(&mut self) {
        for frame in self.script.chunks(WRITES_PER_FRAME) {
            self.game.add(frame);
            self.game.save();
        }
    }
}

impl<G: Game> Workload for Rollback<G> {
    fn prepare(&mut self) {
        self.draw(1);
        self.play();
        self.draw(FRAMES);
    }

    fn run(&mut self) {
        self.game.load();
        self.play();
    }

    fn checksum(&mut self) -> u64 {
        self.game.digests().into_iter().fold(0, u64::wrapping_add)
    }
}

type Writer<const N: usize> = QueryState<&'static mut Vector<N>>;

/// Makes the writes to column `N`. `iter_many_mut` loads rows ahead, if it gets its ids as a slice.
fn add_to<const N: usize>(world: &mut World, query: &mut Writer<N>, writes: &[(Entity, f32)]) {
    let writes = writes[N..].iter().step_by(COLUMNS);
    let entities = Vec::from_iter(writes.clone().map(|&(entity, _)| entity));
    let mut vectors = query.iter_many_mut(world, &entities);
    for &(_, amount) in writes {
        let vector = vectors.fetch_next().expect("there is one for each write");
        vector.expect("it was spawned with one").0[0] += amount;
    }
}

struct Rewinding {
    world: World,
    writers: (Writer<0>, Writer<1>, Writer<2>),
    entities: Vec<Entity>,
    window: Window,
}

impl Rewinding {
    fn new() -> Self {
        let mut world = World::new();
        let bundles = (0..MILLION).map(|_| <(Vector<0>, Vector<1>, Vector<2>)>::default());
        Self {
            entities: world.spawn_batch(bundles).collect(),
            writers: (world.query(), world.query(), world.query()),
            world,
            window: Window::new(SAVES),
        }
    }

    fn digest_of<const N: usize>(&self) -> u64 {
        let mut vectors = self.world.query::<&Vector<N>>();
        digest(vectors.iter(&self.world).map(|vector| vector.0))
    }
}

impl Game for Rewinding {
    type Id = Entity;

    fn id_of(&self, row: usize) -> Entity {
        self.entities[row]
    }

    fn add(&mut self, writes: &[(Entity, f32)]) {
        add_to(&mut self.world, &mut self.writers.0, writes);
        add_to(&mut self.world, &mut self.writers.1, writes);
        add_to(&mut self.world, &mut self.writers.2, writes);
    }

    fn save(&mut self) {
        self.window.advance(&mut self.world);
    }

    fn load(&mut self) {
        self.window.rewind_to_oldest(&mut self.world);
    }

    fn digests(&self) -> [u64; COLUMNS] {
        [
            Self::digest_of::<0>,
            Self::digest_of::<1>,
            Self::digest_of::<2>,
        ]
        .map(|of| of(self))
    }
}

type State = [Vec<[f32; 3]>; COLUMNS];

/// Plain `Vec`s, and a ring of copies that is allocated once.
struct Copying {
    present: State,
    ring: [State; SAVES],
    /// The slot of the next save, which holds the oldest once the ring is full.
    next: usize,
}

impl Copying {
    fn new() -> Self {
        let column = |_| {
            let mut column = vec_on_huge_pages(MILLION);
            column.resize(MILLION, [0.0; 3]);
            column
        };
        let state = || array::from_fn(column);
        Self {
            present: state(),
            ring: array::from_fn(|_| state()),
            next: 0,
        }
    }
}

fn copy(from: &State, to: &mut State) {
    for (from, to) in from.iter().zip(to) {
        to.copy_from_slice(from);
    }
}

impl Game for Copying {
    type Id = usize;

    fn id_of(&self, row: usize) -> usize {
        row
    }

    fn add(&mut self, writes: &[(usize, f32)]) {
        for (write, &(row, amount)) in writes.iter().enumerate() {
            self.present[write % COLUMNS][row][0] += amount;
        }
    }

    fn save(&mut self) {
        copy(&self.present, &mut self.ring[self.next]);
        self.next = (self.next + 1) % SAVES;
    }

    fn load(&mut self) {
        copy(&self.ring[self.next], &mut self.present);
        self.next = (self.next + 1) % SAVES;
    }

    fn digests(&self) -> [u64; COLUMNS] {
        array::from_fn(|column| digest(self.present[column].iter().copied()))
    }
}
