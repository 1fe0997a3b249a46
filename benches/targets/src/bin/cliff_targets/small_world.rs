//! The memory of one match on a server that has thousands.

use std::collections::VecDeque;

use pagemark::prelude::*;
use pagemark_harness::memory::bytes_freed_by;
use pagemark_harness::{Limit, Report};

const WORLDS: usize = 100;
const CHECKPOINTS: usize = 8;
const FRAMES: usize = 100;

#[derive(Component, Clone, Copy, Default)]
#[component(history)]
struct Stat<const N: u8>(u64);

pub fn report(report: &mut Report) {
    let name = "memory: kB for a world of 10 entities, 10 types with history and 8 checkpoints";
    report.figure(name, Limit::AtMost(40.0), || {
        let worlds: Vec<_> = (0..WORLDS).map(|_| played()).collect();
        bytes_freed_by(worlds) as f64 / WORLDS as f64 / 1e3
    });
}

/// Each frame writes every value.
fn played() -> World {
    let mut world = World::new();
    macro_rules! stats {
        ($($n:literal)*) => {{
            let players = (0..10).map(|_| ($(Stat::<$n>::default(),)*));
            (world.spawn_batch(players).collect::<Vec<_>>(), [$(raise::<$n>),*])
        }};
    }
    let (players, raises) = stats!(0 1 2 3 4 5 6 7 8 9);
    let mut window = VecDeque::new();
    for _ in 0..FRAMES {
        if window.len() == CHECKPOINTS {
            window.pop_front();
        }
        window.push_back(world.checkpoint());
        world.forget_before(window[0]).expect("it is kept");
        raises.iter().for_each(|raise| raise(&mut world, &players));
        world.clear_trackers();
    }
    world
}

fn raise<const N: u8>(world: &mut World, players: &[Entity]) {
    for &player in players {
        world.get_mut::<Stat<N>>(player).expect("it has one").0 += 1;
    }
}
