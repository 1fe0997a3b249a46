//! One simulation, on a timeline and on a plain heap. Each trader wakes four times in a run,
//! reads a partner's wealth, changes its own, and schedules its next turn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pagemark::prelude::*;
use pagemark::timeline::{Accessor, Event, Timeline};

pub const TRADERS: u32 = 100_000;
pub const TURNS: u64 = 4;
/// Every trader has one turn in each period, and no two at one time.
pub const PERIOD: u64 = 1 << 20;
pub const END: u64 = TURNS * PERIOD;

#[derive(Component, Clone, Copy)]
#[component(history)]
pub struct Wealth(pub u64);

fn scramble(trader: u32, period: u64) -> u64 {
    let bits = (u64::from(trader) ^ period << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (bits ^ bits >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
}

/// A permutation of the traders, never at the very start of the run.
fn time_of(trader: u32, period: u64) -> u64 {
    let step = scramble(1, period) | 1;
    period * PERIOD + 1 + (u64::from(trader) + 1).wrapping_mul(step) % PERIOD
}

fn partner(trader: u32, period: u64) -> u32 {
    (scramble(trader, period) % u64::from(TRADERS)) as u32
}

fn trade(own: u64, partner: u64) -> u64 {
    own.wrapping_mul(3).wrapping_add(partner)
}

/// A fresh world hands out ascending ids, so an event can name a trader as the heap's does.
pub fn entity(trader: u32) -> Entity {
    Entity::from_bits(u64::from(trader) << 32 | 1)
}

struct Turn(u32);

impl Event for Turn {
    fn run(&self, at: &mut impl Accessor) {
        let (trader, period) = (self.0, (at.now() - 1) / PERIOD);
        let other = at.get::<Wealth>(entity(partner(trader, period)));
        let other = other.expect("it has one").0;
        let mut own = at.get_mut::<Wealth>(entity(trader)).expect("it has one");
        own.0 = trade(own.0, other);
        at.schedule(time_of(trader, period + 1), Turn(trader));
    }
}

/// Gives the first so many traders one coin each.
pub struct Gift(pub u32);

impl Event for Gift {
    fn run(&self, at: &mut impl Accessor) {
        for trader in 0..self.0 {
            at.get_mut::<Wealth>(entity(trader)).expect("it has one").0 += 1;
        }
    }
}

pub fn timeline() -> Timeline {
    let mut world = World::new();
    world.spawn_batch((0..TRADERS.into()).map(Wealth));
    let mut timeline = Timeline::new(world);
    for trader in 0..TRADERS {
        let inserted = timeline.insert(time_of(trader, 0), trader.into(), Turn(trader));
        inserted.expect("the keys differ");
    }
    timeline
}

pub fn wealth(timeline: &Timeline) -> impl Iterator<Item = u64> {
    let get = |trader| timeline.world().get::<Wealth>(entity(trader));
    (0..TRADERS).map(move |trader| get(trader).expect("it has one").0)
}

/// The baseline: 16-byte entries, one type of event, and no history.
pub struct Heap {
    pub wealth: Vec<u64>,
    queue: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Heap {
    pub fn new() -> Self {
        let turns = (0..TRADERS).map(|trader| Reverse((time_of(trader, 0), trader)));
        Self {
            wealth: (0..TRADERS.into()).collect(),
            queue: turns.collect(),
        }
    }

    pub fn run_until(&mut self, end: u64) {
        while self.queue.peek().is_some_and(|first| first.0.0 <= end) {
            let Reverse((time, trader)) = self.queue.pop().expect("it was there");
            let period = (time - 1) / PERIOD;
            let other = self.wealth[partner(trader, period) as usize];
            let own = &mut self.wealth[trader as usize];
            *own = trade(*own, other);
            (self.queue).push(Reverse((time_of(trader, period + 1), trader)));
        }
    }
}
