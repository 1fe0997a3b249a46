//! Readers in simulated time, against the same readers in a world that never rewound.

use std::rc::Rc;

use pagemark::all::*;
use pagemark_tests::{for_each_seed, panic_message};

use crate::script::*;

struct Game {
    world: World,
    queries: Vec<Reader>,
    values: Vec<ValueReader>,
}

impl Game {
    fn new(entities: u32, new_schedule: fn() -> Schedule) -> Self {
        let mut world = World::new();
        populate(&mut world, entities);
        let (queries, values) = (readers(new_schedule), value_readers(new_schedule));
        Self {
            world,
            queries,
            values,
        }
    }

    /// Runs some of the readers between two batches of edits.
    fn frame(&mut self, seed: u64) -> (Vec<Heard>, Vec<Changes>) {
        let (world, mut rng) = (&mut self.world, fastrand::Rng::with_seed(seed));
        edit(world, rng.u64(..), |_, _| {});
        let queries = self.queries.iter_mut().filter(|_| rng.bool());
        let queries = queries.map(|it| it.run(world)).collect();
        let values = self.values.iter_mut().filter(|_| rng.bool());
        let values = values.map(|it| it.run(world).0).collect();
        if rng.bool() {
            edit(world, rng.u64(..), |_, _| {});
        }
        (queries, values)
    }
}

fn play(seeds: u64, entities: u32, steps: usize) {
    for_each_seed(seeds, |mut rng| {
        let mut game = Game::new(entities, Schedule::rewindable);
        let (mut frames, mut checkpoints) = (Vec::new(), Vec::new());
        // How many of the checkpoints are not ahead.
        let mut reached = 0;
        for _ in 0..steps {
            match rng.u8(..11) {
                0..4 => {
                    checkpoints.truncate(reached);
                    checkpoints.push((game.world.checkpoint(), frames.clone()));
                    reached += 1;
                }
                choice @ 4..9 if !checkpoints.is_empty() => {
                    reached = rng.usize(1..=checkpoints.len());
                    let checkpoint;
                    (checkpoint, frames) = checkpoints[reached - 1].clone();
                    if choice == 4 {
                        game.world.rewind(checkpoint).unwrap();
                        checkpoints.truncate(reached);
                    } else {
                        game.world.seek(checkpoint).unwrap();
                    }
                }
                9 if reached > 2 => {
                    checkpoints.remove(0);
                    game.world.forget_before(checkpoints[0].0).unwrap();
                    reached -= 1;
                }
                _ => {}
            }
            let seed = rng.u64(..);
            frames.push((seed, Rc::new(game.frame(seed))));
        }
        let mut straight = Game::new(entities, Schedule::default);
        for (number, (seed, heard)) in frames.into_iter().enumerate() {
            assert!(straight.frame(seed) == *heard, "frame {number} differs");
        }
    });
}

#[test]
fn small_games_hear_what_a_straight_run_does() {
    play(40, 20, 24);
}

#[test]
fn large_games_hear_what_a_straight_run_does() {
    play(2, 2_500, 6);
}

#[test]
fn what_a_reader_keeps_for_rewinds_is_counted_and_forgotten() {
    let history_with = |reads: bool| {
        let mut world = World::new();
        populate(&mut world, 1_000);
        let mut simulation = Schedule::rewindable();
        simulation.add_systems((|_: ValueChanges<A>| {}).run_if(move || reads));
        simulation.run(&mut world);
        world.checkpoint();
        (world.query::<&mut A>().iter_mut(&mut world)).for_each(|mut a| a.0 += 1);
        simulation.run(&mut world);
        let (last, before) = (world.checkpoint(), world.history_bytes());
        world.forget_before(last).unwrap();
        [before, world.history_bytes()]
    };
    let (with, without) = (history_with(true), history_with(false));
    assert!(with[0] >= without[0] + 1_000 * size_of::<A>());
    assert!(with[1] < without[1] + 1_000);
}

#[test]
fn a_reader_cannot_change_clocks() {
    let mut world = World::new();
    let id = world.register_system(|changes: QueryChanges<&A>| changes.entered().len());
    world.run_system(id).unwrap();
    let mut simulation = Schedule::rewindable();
    simulation.add_systems(move |world: &mut World| _ = world.run_system(id));
    let message = panic_message(|| simulation.run(&mut world));
    assert!(message.contains("`QueryChanges`") && message.contains("a second time"));
}
