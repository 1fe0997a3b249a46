//! The memory of one match on a server that has thousands.

use std::{collections::VecDeque, ops::RangeInclusive};

use pagemark::prelude::*;
use pagemark_harness::memory::bytes_freed_by;
use pagemark_harness::{Limit, Report};

const WORLDS: usize = 100;
const CHECKPOINTS: usize = 8;
/// The worst frame counts. In these, the old values pass the end of a page, and take the most.
const FRAMES: RangeInclusive<usize> = 96..=116;

#[derive(Component, Clone, Copy, Default)]
#[component(history)]
struct Stat<const N: u8>(u64);

pub fn report(report: &mut Report) {
    let name = "memory: kB for a world of 10 entities, 10 types with history and 8 checkpoints";
    report.figure(name, Limit::AtMost(40.0), || {
        let bytes_after =
            |frames| bytes_freed_by(Vec::from_iter((0..WORLDS).map(|_| played(frames))));
        FRAMES.map(bytes_after).max().unwrap_or(0) as f64 / WORLDS as f64 / 1e3
    });
}

/// Each frame writes every value.
fn played(frames: usize) -> World {
    let mut world = World::new();
    macro_rules! stats {
        ($($n:literal)*) => {{
            let players = (0..10).map(|_| ($(Stat::<$n>::default(),)*));
            (world.spawn_batch(players).collect::<Vec<_>>(), [$(raise::<$n>),*])
        }};
    }
    let (players, raises) = stats!(0 1 2 3 4 5 6 7 8 9);
    let mut window = VecDeque::new();
    for _ in 0..frames {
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
