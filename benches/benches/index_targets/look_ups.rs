//! Look-ups with nothing changed, of keys drawn anew for each sample.

use std::{collections::HashMap, hint::black_box};

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_benches::harness::{Case, Report, Target, Workload};

use crate::{ENTITIES, NetId, PAGEMARK, key, world_of_ids};

const LOOK_UPS: usize = 100_000;
const STD: &str = "HashMap";

pub fn report(report: &mut Report) {
    let in_a_map = || {
        let map: HashMap<_, _> = (0..).map(key).zip(world_of_ids().1).collect();
        look_ups(move |keys| sum(keys, |key| map[&key]))
    };
    let asking_once = || {
        let (world, _) = world_of_ids();
        look_ups(move |keys| {
            let index = world.index::<NetId>();
            sum(keys, |key| index.single(&NetId(key)).unwrap())
        })
    };
    let asking_each_time = || {
        let (world, _) = world_of_ids();
        look_ups(move |keys| {
            sum(keys, |key| {
                let index = black_box(&world).index::<NetId>();
                index.single(&NetId(key)).unwrap()
            })
        })
    };
    for case in [
        Case::new("100k look-ups in one `Index`").contender(PAGEMARK, asking_once),
        Case::new("100k look-ups, each by `world.index`").contender(PAGEMARK, asking_each_time),
    ] {
        let case = case.contender(STD, in_a_map);
        report.time(&case.target(Target::time_at_most(1.5, PAGEMARK, STD)));
    }
}

#[inline]
fn sum(keys: &[u64], find: impl Fn(u64) -> Entity) -> u64 {
    let found = keys.iter().map(|&key| find(key).to_bits());
    found.fold(0, u64::wrapping_add)
}

struct LookUps<F> {
    find_all: F,
    random: Rng,
    keys: Vec<u64>,
    sum: u64,
}

fn look_ups(find_all: impl Fn(&[u64]) -> u64 + 'static) -> Box<dyn Workload> {
    Box::new(LookUps {
        find_all,
        random: Rng::with_seed(1),
        keys: vec![0; LOOK_UPS],
        sum: 0,
    })
}

impl<F: Fn(&[u64]) -> u64> Workload for LookUps<F> {
    fn prepare(&mut self) {
        self.keys.fill_with(|| key(self.random.usize(..ENTITIES)));
    }

    fn run(&mut self) {
        self.sum = (self.find_all)(&self.keys);
    }

    fn checksum(&mut self) -> u64 {
        self.sum
    }
}
