//! The work that is compiled for both crates.

use std::hint::black_box;

use super::ecs::*;
use crate::harness::Workload;
use crate::schedules::Shared;

const SYSTEMS: usize = 100;

#[derive(Component)]
struct Position([f32; 3]);

#[derive(Component)]
struct Serial(u64);

struct Running {
    work: Shared,
    world: World,
    schedule: Schedule,
}

pub fn build(work: Shared, configure: fn(&mut Schedule)) -> Box<dyn Workload> {
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    configure(&mut schedule);
    match work {
        Shared::Quiet(rows) => {
            world.spawn_batch((0..rows).map(|row| (Position([0.0; 3]), Serial(row as u64))));
            (0..SYSTEMS).for_each(|_| _ = schedule.add_systems(read_changed));
        }
        Shared::Empty => (0..SYSTEMS).for_each(|_| _ = schedule.add_systems(|| black_box(()))),
        Shared::Commands(rows) => {
            schedule.add_systems(move |mut commands: Commands| {
                for row in 0..rows as u64 {
                    commands.spawn(Position([0.0; 3])).insert(Serial(row));
                }
            });
        }
    }
    // Everything is new to the first run.
    schedule.run(&mut world);
    Box::new(Running {
        work,
        world,
        schedule,
    })
}

fn read_changed(changed: Query<&Position, Changed<Position>>) {
    black_box(changed.iter().map(|position| position.0[0]).sum::<f32>());
}

impl Workload for Running {
    fn prepare(&mut self) {
        if let Shared::Commands(_) = self.work {
            let mut all = self.world.query_filtered::<Entity, With<Position>>();
            for entity in all.iter(&self.world).collect::<Vec<_>>() {
                self.world.despawn(entity);
            }
            self.world.clear_trackers();
        }
    }

    fn run(&mut self) {
        self.schedule.run(&mut self.world);
    }

    fn checksum(&mut self) -> u64 {
        match self.work {
            // A pass over the rows would only empty the caches of the next contender.
            Shared::Quiet(_) | Shared::Empty => {
                self.world.query::<&Serial>().iter(&self.world).len() as u64
            }
            Shared::Commands(_) => {
                let mut all = self.world.query_filtered::<&Serial, With<Position>>();
                all.iter(&self.world).map(|serial| serial.0 + 1).sum()
            }
        }
    }

    fn repeatable(&self) -> bool {
        !matches!(self.work, Shared::Commands(_))
    }
}
