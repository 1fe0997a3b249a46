//! Prints the target table of `pairs_within`, against grids that are rebuilt each frame, and of the
//! plain pass of indexes. The writes are not timed.

use std::{collections::HashMap, hint::black_box, process::ExitCode};

use pagemark::all::*;
use pagemark_harness::{Case, FLOOR, Report, Target, Workload};

const BODIES: usize = 50_000;
const INDEX: &str = "Index";
const GRID: &str = "a HashMap grid";

#[derive(Component)]
struct Body(#[index(spatial, cell = 1.0)] [f32; 2]);

type Located = ([f32; 2], Entity);

enum Finder {
    Index,
    /// A list for each cell.
    Hashed(HashMap<[i32; 2], Vec<Located>>),
    /// A counting sort into an array of all cells, which needs the world's bounds.
    Dense(Vec<u32>, Vec<Located>),
}

struct Bodies {
    world: World,
    bodies: Vec<Entity>,
    random: fastrand::Rng,
    side: usize,
    period: usize,
    finder: Finder,
    digest: u64,
}

fn bodies(side: usize, period: usize, finder: Finder) -> Box<dyn Workload> {
    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
    let bodies = (0..BODIES).map(|_| Body([(); 2].map(|()| random.f32() * side as f32)));
    let bodies = world.spawn_batch(bodies).collect();
    let mut bodies = Bodies {
        world,
        bodies,
        random,
        side,
        period,
        finder,
        digest: 0,
    };
    bodies.run();
    Box::new(bodies)
}

fn digest(a: Entity, b: Entity) -> u64 {
    (a.index() * b.index()) as u64
}

/// The digest of the pairs of `body` with `others`.
fn digest_near(body: &Located, others: &[Located]) -> u64 {
    let gap = |other: &Located, axis: usize| f64::from(body.0[axis]) - f64::from(other.0[axis]);
    let near = others
        .iter()
        .filter(|other| gap(other, 0).powi(2) + gap(other, 1).powi(2) <= 1.0);
    near.map(|other| digest(body.1, other.1)).sum()
}

impl Workload for Bodies {
    fn prepare(&mut self) {
        let first = self.random.usize(..self.period);
        for &body in self.bodies[first..].iter().step_by(self.period) {
            for at in &mut self.world.get_mut::<Body>(body).unwrap().0 {
                *at = (*at + (self.random.f32() - 0.5) / 2.0).rem_euclid(self.side as f32);
            }
        }
    }

    fn run(&mut self) {
        let (world, mut sum) = (&self.world, 0);
        let mut all = world.query::<(&Body, Entity)>();
        match &mut self.finder {
            Finder::Index => {
                let pairs = world.index::<Body>().by_0().pairs_within(1.0);
                sum = pairs.map(|(a, b)| digest(a, b)).sum();
            }
            Finder::Hashed(cells) => {
                cells.retain(|_, cell| cell.drain(..).count() != 0);
                for (body, entity) in all.iter(world) {
                    cells
                        .entry(body.0.map(|at| at as i32))
                        .or_default()
                        .push((body.0, entity));
                }
                for (&[x, y], cell) in cells.iter().filter(|(_, cell)| !cell.is_empty()) {
                    let later = [[x + 1, y], [x - 1, y + 1], [x, y + 1], [x + 1, y + 1]]
                        .map(|it| cells.get(&it));
                    for (place, body) in cell.iter().enumerate() {
                        sum += digest_near(body, &cell[place + 1..]);
                        sum += later
                            .iter()
                            .flatten()
                            .map(|others| digest_near(body, others))
                            .sum::<u64>();
                    }
                }
            }
            Finder::Dense(starts, sorted) => {
                let width = self.side + 3;
                let cell = |[x, y]: [f32; 2]| y as usize * width + x as usize + 1;
                starts.clear();
                starts.resize(width * width, 0);
                all.iter(world)
                    .for_each(|(body, _)| starts[cell(body.0)] += 1);
                (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
                sorted.resize(BODIES, ([0.0; 2], Entity::PLACEHOLDER));
                for (body, entity) in all.iter(world) {
                    starts[cell(body.0)] -= 1;
                    sorted[starts[cell(body.0)] as usize] = (body.0, entity);
                }
                for (place, body) in sorted.iter().enumerate() {
                    let start = |step: usize| starts[cell(body.0) + step] as usize;
                    sum += digest_near(body, &sorted[place + 1..start(2)]);
                    sum += digest_near(body, &sorted[start(width - 1)..start(width + 2)]);
                }
            }
        }
        self.digest = sum;
    }

    fn checksum(&mut self) -> u64 {
        self.digest
    }
}

const UNITS: usize = 200_000;

#[derive(Component)]
#[component(change = "indexed")]
struct Key(u32);

macro_rules! indexer {
    ($name:ident, $kind:ty, $key:ty, $make:expr) => {
        struct $name;

        impl Indexer<Key> for $name {
            type Key = $key;
            type Kind = $kind;
            const CELL: f32 = 16.0;

            fn key(key: &Key) -> $key {
                $make(key.0)
            }
        }
    };
}

indexer!(Unique, Hashed, u32, |key| key);
indexer!(Teams, Hashed, u32, |key| key % 100);
indexer!(Ranks, Ordered, u32, |key| key);
indexer!(Places, Spatial, [i32; 2], |key| [
    key as i32 & 2_047,
    (key >> 21) as i32
]);

/// One look-up, whose answer is a number of entities.
type LookUp = fn(&World) -> usize;

/// Gives `changes` entities a new key before each look-up.
struct Rekeyed {
    world: World,
    units: Vec<Entity>,
    random: fastrand::Rng,
    changes: usize,
    starts_again: bool,
    look_up: LookUp,
}

fn rekeyed(look_up: LookUp, changes: usize, starts_again: bool) -> Box<dyn Workload> {
    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
    let units = world
        .spawn_batch((0..UNITS).map(|_| Key(random.u32(..))))
        .collect();
    look_up(&world);
    Box::new(Rekeyed {
        world,
        units,
        random,
        changes,
        starts_again,
        look_up,
    })
}

impl Workload for Rekeyed {
    fn prepare(&mut self) {
        for &unit in self.units.iter().step_by(UNITS / self.changes) {
            self.world.get_mut::<Key>(unit).unwrap().0 = self.random.u32(..);
        }
        if self.starts_again {
            self.world.shrink_to_fit();
        }
    }

    fn run(&mut self) {
        black_box((self.look_up)(&self.world));
    }

    fn checksum(&mut self) -> u64 {
        (self.look_up)(&self.world) as u64
    }
}

fn main() -> ExitCode {
    let mut report = Report::from_args();
    for (side, neighbours) in [(400, 1), (140, 8)] {
        for (period, share, factor) in [(100, "1%", 1.5), (1, "all", 0.8)] {
            let case = Case::new(format!(
                "pairs of 50k with {neighbours} near each, {share} move"
            ))
            .contender(INDEX, move || bodies(side, period, Finder::Index))
            .contender(GRID, move || {
                bodies(side, period, Finder::Hashed(HashMap::new()))
            })
            .contender(FLOOR, move || {
                bodies(side, period, Finder::Dense(Vec::new(), Vec::new()))
            })
            .target(Target::speed_at_least(factor, INDEX, GRID));
            report.time(&case.target(Target::speed_at_least(factor, INDEX, FLOOR)));
        }
    }
    let kinds: [(_, LookUp); 4] = [
        ("hashed, unique keys", |world| {
            world.index_filtered::<Key, (), Unique>().get(&7).len()
        }),
        ("hashed, 100 keys", |world| {
            world.index_filtered::<Key, (), Teams>().get(&7).len()
        }),
        ("ordered", |world| {
            world
                .index_filtered::<Key, (), Ranks>()
                .range(..1 << 20)
                .count()
        }),
        ("spatial", |world| {
            world
                .index_filtered::<Key, (), Places>()
                .within([9, 9], 30.0)
                .len()
        }),
    ];
    for (kind, look_up) in kinds {
        for percent in [10, 50, 100] {
            let changes = UNITS / 100 * percent;
            let case = Case::new(format!("index of 200k, {kind}, {percent}% new keys"))
                .contender(INDEX, move || rekeyed(look_up, changes, false))
                .contender("built afresh", move || rekeyed(look_up, changes, true));
            report.time(&case.target(Target::time_at_most(1.3, INDEX, "built afresh")));
        }
    }
    report.finish()
}
