//! What a writer pays for being tracked.

use super::ecs::*;
use super::population::{populate, write_each};
use super::reading::changed;
use super::{Position, Velocity};
use crate::harness::Workload;
use crate::work::Picker;

type Movers = QueryState<(&'static mut Position, &'static Velocity)>;

#[inline]
fn advance(position: &mut Position, velocity: &Velocity) {
    for (coordinate, speed) in position.0.iter_mut().zip(velocity.0) {
        *coordinate += speed;
    }
}

pub fn in_loop(movers: &mut Movers, world: &mut World) {
    for (mut position, velocity) in movers.iter_mut(world) {
        advance(&mut position, velocity);
    }
}

pub fn in_for_each(movers: &mut Movers, world: &mut World) {
    movers
        .iter_mut(world)
        .for_each(|(mut position, velocity)| advance(&mut position, velocity));
}

/// Reads through `Changed`, so that a write counts only if it was tracked too.
pub fn digest_changes(world: &mut World) -> u64 {
    changed(world)(world).0
}

pub struct WriteAll {
    world: World,
    movers: Movers,
    write: fn(&mut Movers, &mut World),
}

impl WriteAll {
    pub fn new(rows: usize, write: fn(&mut Movers, &mut World)) -> Self {
        let mut world = populate(rows, 1).0;
        Self {
            movers: movers(&mut world),
            world,
            write,
        }
    }
}

/// Takes `&mut World` because bevy_ecs needs it.
fn movers(world: &mut World) -> Movers {
    world.query()
}

impl Workload for WriteAll {
    fn prepare(&mut self) {
        self.world.clear_trackers();
    }

    fn run(&mut self) {
        (self.write)(&mut self.movers, &mut self.world);
    }

    fn checksum(&mut self) -> u64 {
        digest_changes(&mut self.world)
    }
}

pub struct WriteAtRandom {
    world: World,
    picker: Picker<Entity>,
    writes: usize,
    picked: Vec<Entity>,
}

impl WriteAtRandom {
    pub fn new(rows: usize, writes: usize) -> Self {
        let (world, entities) = populate(rows, 1);
        Self {
            world,
            picker: Picker::new(entities),
            writes,
            picked: Vec::new(),
        }
    }
}

impl Workload for WriteAtRandom {
    fn prepare(&mut self) {
        self.world.clear_trackers();
        self.picked = self.picker.scattered(self.writes).to_vec();
    }

    fn run(&mut self) {
        write_each(&mut self.world, &self.picked);
    }

    fn checksum(&mut self) -> u64 {
        digest_changes(&mut self.world)
    }
}
