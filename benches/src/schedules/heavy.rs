//! Work that is bound by arithmetic, on threads and off them.

use pagemark::{Threading, prelude::*};

use crate::harness::Workload;

#[derive(Clone, Copy)]
pub enum Kind {
    Systems,
    /// Each system holds `Commands`, and spawns nothing.
    SystemsWithCommands,
    Loop,
}

#[derive(Component)]
struct Cell<const N: u8>(u64);

struct Heavy(World, Schedule);

pub fn build(kind: Kind, rows: usize, threads: bool) -> Box<dyn Workload> {
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    world.spawn_batch((1..=rows as u64).map(|seed| (Cell::<0>(seed), Cell::<1>(!seed))));
    if !threads {
        schedule.set_threading(Threading::Never);
    }
    match kind {
        Kind::Systems => schedule.add_systems((churn::<0>, churn::<1>)),
        Kind::SystemsWithCommands => schedule.add_systems((holding::<0>, holding::<1>)),
        Kind::Loop if threads => schedule.add_systems(churn_on_threads),
        Kind::Loop => schedule.add_systems(churn::<0>),
    };
    Box::new(Heavy(world, schedule))
}

/// Out of line, so that every contender runs the same machine code.
#[inline(never)]
fn mix(state: u64) -> u64 {
    (0..64).fold(state, |state, _| {
        (state ^ state >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

fn churn<const N: u8>(mut cells: Query<&mut Cell<N>>) {
    cells.iter_mut().for_each(|mut cell| cell.0 = mix(cell.0));
}

fn holding<const N: u8>(cells: Query<&mut Cell<N>>, _: Commands) {
    churn(cells);
}

fn churn_on_threads(mut cells: Query<&mut Cell<0>>) {
    cells
        .par_iter_mut()
        .for_each(|mut cell| cell.0 = mix(cell.0));
}

impl Workload for Heavy {
    fn run(&mut self) {
        self.1.run(&mut self.0);
    }

    fn checksum(&mut self) -> u64 {
        let mut cells = self.0.query::<(&Cell<0>, &Cell<1>)>();
        let sum = |sum: u64, (a, b): (&Cell<0>, &Cell<1>)| sum.wrapping_add(a.0 ^ b.0);
        cells.iter(&self.0).fold(0, sum)
    }
}
