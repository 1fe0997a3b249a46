//! `Changed` in a system that also writes other entities of the same type.

use pagemark::prelude::*;
use pagemark_harness::{Case, Report, Target, Workload};

use crate::{EASY, HARD, SAME};

const ROWS: usize = 1_000_000;
const WRITES: usize = 100;

#[derive(Component, Clone, Copy)]
#[component(history, change = "indexed")]
struct Health(u64);

#[derive(Component)]
struct Player;

type Hurt<'w, 's> = Query<'w, 's, &'static Health, (Changed<Health>, Without<Player>)>;

fn alone(hurt: Hurt) -> u64 {
    hurt.iter().map(|health| health.0).sum()
}

fn beside_writer(mut players: Query<&mut Health, With<Player>>, hurt: Hurt) -> u64 {
    players.iter_mut().for_each(|mut health| health.0 += 1);
    alone(hurt)
}

pub fn report(report: &mut Report) {
    let case = Case::new("100 changed of 1M, beside a disjoint writer and alone")
        .contender(HARD, || Box::new(Reader::new(true)))
        .contender(EASY, || Box::new(Reader::new(false)))
        .target(Target::time_at_most(SAME, HARD, EASY));
    report.time(&case);
}

struct Reader {
    world: World,
    entities: Vec<Entity>,
    system: Box<dyn Fn(&mut World) -> u64>,
    cursor: usize,
    seen: u64,
}

impl Reader {
    fn new(writes_too: bool) -> Self {
        let mut world = World::new();
        let entities = world.spawn_batch((0..ROWS as u64).map(Health)).collect();
        world.spawn((Health(0), Player));
        let id = if writes_too {
            world.register_system(beside_writer)
        } else {
            world.register_system(alone)
        };
        Self {
            world,
            entities,
            system: Box::new(move |world| world.run_system(id).expect("it is registered")),
            cursor: 0,
            seen: 0,
        }
    }
}

impl Workload for Reader {
    fn prepare(&mut self) {
        const PRIME_STRIDE: usize = 9_973;
        self.world.clear_trackers();
        for _ in 0..WRITES {
            self.cursor = (self.cursor + PRIME_STRIDE) % ROWS;
            let health = self.world.get_mut::<Health>(self.entities[self.cursor]);
            health.expect("it has one").0 += 1;
        }
    }

    fn run(&mut self) {
        self.seen = (self.system)(&mut self.world);
    }

    fn checksum(&mut self) -> u64 {
        self.seen
    }
}
