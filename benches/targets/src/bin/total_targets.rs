//! Prints the target table of `Totals`, against refilling a map. The writes are not timed.

use std::{collections::HashMap, process::ExitCode};

use pagemark::all::*;
use pagemark_harness::{Case, FLOOR, Report, Target, Workload};

const UNITS: usize = 1_000_000;
const TOTALS: &str = "Totals";
const REFILL: &str = "a refilled HashMap";

#[derive(Component)]
#[component(change = "indexed")]
struct Team(u32);

/// A small whole number, so that every order of adding gives the same sum.
#[derive(Component)]
#[component(change = "indexed")]
struct Health(f32);

struct Strength;

impl Total for Strength {
    type Data = (&'static Team, &'static Health);
    type Filter = ();
    type Key = u32;
    type Value = f32;

    fn part((team, health): (&Team, &Health)) -> (u32, f32) {
        (team.0, health.0)
    }

    fn combine(a: &f32, b: &f32) -> f32 {
        a + b
    }
}

#[derive(Clone, Copy)]
struct Work {
    keys: u32,
    changes: usize,
    changes_keys: bool,
}

/// Where a contender keeps its sums.
enum Sums {
    Totals,
    Map(HashMap<u32, f32>),
    Array(Vec<f32>),
}

struct Army {
    world: World,
    units: Vec<Entity>,
    random: fastrand::Rng,
    work: Work,
    sums: Sums,
}

fn army(work: Work, sums: Sums) -> Box<dyn Workload> {
    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
    let units = (0..UNITS).map(|_| (Team(random.u32(..work.keys)), Health(1.0)));
    let units = world.spawn_batch(units).collect();
    let mut army = Army {
        world,
        units,
        random,
        work,
        sums,
    };
    army.run();
    Box::new(army)
}

impl Workload for Army {
    fn prepare(&mut self) {
        let Self {
            world,
            units,
            random,
            work,
            ..
        } = self;
        for serial in 0..work.changes {
            let unit = units[if work.changes == UNITS {
                serial
            } else {
                random.usize(..UNITS)
            }];
            world.get_mut::<Health>(unit).unwrap().0 = random.u8(..8).into();
            if work.changes_keys {
                world.get_mut::<Team>(unit).unwrap().0 = random.u32(..work.keys);
            }
        }
    }

    fn run(&mut self) {
        let all = || self.world.query::<(&Team, &Health)>();
        match &mut self.sums {
            Sums::Totals => _ = self.world.totals::<Strength>(),
            Sums::Map(map) => {
                map.clear();
                (all().iter(&self.world))
                    .for_each(|(team, health)| *map.entry(team.0).or_default() += health.0);
            }
            Sums::Array(array) => {
                array.fill(0.0);
                (all().iter(&self.world))
                    .for_each(|(team, health)| array[team.0 as usize] += health.0);
            }
        }
    }

    fn checksum(&mut self) -> u64 {
        let weigh = |(&key, &sum): (&u32, &f32)| u64::from(key + 1) * sum as u64;
        match &self.sums {
            Sums::Totals => self.world.totals::<Strength>().iter().map(weigh).sum(),
            Sums::Map(map) => map.iter().map(weigh).sum(),
            Sums::Array(array) => (0..).zip(array).map(|(key, sum)| weigh((&key, sum))).sum(),
        }
    }
}

fn main() -> ExitCode {
    let mut report = Report::from_args();
    for keys in [1_000, 1, 200_000] {
        for (what, changes, changes_keys, factor) in [
            ("100 values", 100, false, 30.0),
            ("3% of the values", UNITS / 100 * 3, false, 0.5),
            ("all values", UNITS, false, 0.5),
            ("all keys", UNITS, true, 0.5),
        ] {
            let work = Work {
                keys,
                changes,
                changes_keys,
            };
            let case = Case::new(format!("1M in {keys} groups, {what} change"))
                .contender(TOTALS, move || army(work, Sums::Totals))
                .contender(REFILL, move || army(work, Sums::Map(HashMap::new())))
                .contender(FLOOR, move || {
                    army(work, Sums::Array(vec![0.0; keys as usize]))
                });
            report.time(&case.target(Target::speed_at_least(factor, TOTALS, REFILL)));
        }
    }
    report.finish()
}
