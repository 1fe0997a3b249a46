//! A frame in which 1% of the points move, and then some circles are searched.
//!
//! The trees have no ECS around them: they are told which points moved, and may give their results
//! in any order. Pagemark's time includes the writes, finding them, and sorting each result.

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_benches::harness::{Case, Report, Target, Workload};

use crate::{ENTITIES, PAGEMARK};

pub type Point = [f32; 2];

/// A circle holds about 50 points.
pub const RADIUS: f32 = 16.0;
const SIDE: f32 = 4_000.0;
const STEP: f32 = 4.0;

/// Coordinates are multiples of this, so that `f32` and `f64` agree on every circle's edge.
const GRAIN: f32 = 1.0 / 128.0;

pub const TREES: [&str; 4] = [
    "rstar updated",
    "rstar rebuilt",
    "kiddo updated",
    "kiddo rebuilt",
];

pub fn report(report: &mut Report) {
    for (name, searches) in [("100", 100), ("10k", 10_000), ("100k", 100_000)] {
        let case = Case::new(format!("1% move, then {name} `within`"))
            .contender(PAGEMARK, move || frames::<Ours>(searches));
        #[cfg(feature = "peers")]
        let case = super::trees::enter(case, searches);
        let targets = TREES.map(|tree| Target::speed_at_least(1.0, PAGEMARK, tree));
        report.time(&targets.into_iter().fold(case, Case::target));
    }
}

pub struct Move {
    pub serial: u32,
    #[cfg(feature = "peers")]
    pub from: Point,
    pub to: Point,
}

pub trait Space: 'static {
    fn new(points: &[Point]) -> Self;

    /// `points` are as the moves left them.
    fn update(&mut self, moves: &[Move], points: &[Point]);

    /// The sum of the serial numbers of the points in each circle.
    fn search(&self, centers: &[Point]) -> u64;
}

struct Frames<S> {
    space: S,
    random: Rng,
    points: Vec<Point>,
    moves: Vec<Move>,
    centers: Vec<Point>,
    sum: u64,
}

fn up_to(limit: f32, random: &mut Rng) -> f32 {
    (random.f32() * limit / GRAIN).round() * GRAIN
}

fn anywhere(random: &mut Rng) -> Point {
    [(); 2].map(|()| up_to(SIDE, random))
}

pub fn frames<S: Space>(searches: usize) -> Box<dyn Workload> {
    let mut random = Rng::with_seed(1);
    let points: Vec<_> = (0..ENTITIES).map(|_| anywhere(&mut random)).collect();
    Box::new(Frames {
        space: S::new(&points),
        random,
        points,
        moves: Vec::new(),
        centers: vec![[0.0; 2]; searches],
        sum: 0,
    })
}

impl<S: Space> Workload for Frames<S> {
    fn prepare(&mut self) {
        self.moves.clear();
        for _ in 0..ENTITIES / 100 {
            let serial = self.random.u32(..ENTITIES as u32);
            let from = self.points[serial as usize];
            let to = from.map(|at| at + up_to(2.0 * STEP, &mut self.random) - STEP);
            self.points[serial as usize] = to;
            self.moves.push(Move {
                serial,
                #[cfg(feature = "peers")]
                from,
                to,
            });
        }
        self.centers.fill_with(|| anywhere(&mut self.random));
    }

    fn run(&mut self) {
        self.space.update(&self.moves, &self.points);
        self.sum = self.space.search(&self.centers);
    }

    fn checksum(&mut self) -> u64 {
        self.sum
    }
}

#[derive(Component)]
struct Position(#[index(spatial, cell = RADIUS)] Point);

struct Ours(World, Vec<Entity>);

impl Space for Ours {
    fn new(points: &[Point]) -> Self {
        let mut world = World::new();
        let entities = world.spawn_batch(points.iter().copied().map(Position));
        let entities = entities.collect();
        Self(world, entities)
    }

    fn update(&mut self, moves: &[Move], _: &[Point]) {
        let Self(world, entities) = self;
        world.clear_trackers();
        for &Move { serial, to, .. } in moves {
            let entity = entities[serial as usize];
            world.get_mut::<Position>(entity).unwrap().0 = to;
        }
    }

    fn search(&self, centers: &[Point]) -> u64 {
        let index = self.0.index::<Position>().by_0();
        // A fresh world numbers its entities as they were spawned.
        let serial = |entity: Entity| entity.to_bits() >> 32;
        let in_circle = |&center| index.within(center, RADIUS).map(serial).sum::<u64>();
        centers.iter().map(in_circle).sum()
    }
}
