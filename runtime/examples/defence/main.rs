//! A small tower defence that plays itself. A seed gives the same game on any number of threads.

mod board;
mod combat;
mod economy;
mod parts;
mod waves;

use argh::FromArgs;
use pagemark::prelude::*;

use parts::{Clock, Dice, Gold, Lives, Outcome};

/// Plays a game of tower defence, and draws the board whenever the gold or the lives change.
#[derive(FromArgs)]
struct Options {
    /// decides the waves and where towers go (default 1)
    #[argh(option, default = "1")]
    seed: u64,
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Phase {
    Prepare,
    Fight,
    Settle,
}

fn new_game(seed: u64) -> (World, Schedule) {
    let mut world = World::new();
    world.insert_resource(Dice(fastrand::Rng::with_seed(seed)));
    world.insert_resource(Gold(30));
    world.insert_resource(Lives(5));
    world.init_resource::<Clock>();

    let mut schedule = Schedule::default();
    schedule.configure_sets((Phase::Prepare, Phase::Fight, Phase::Settle).chain());
    schedule.add_systems((
        (
            waves::advance_clock,
            waves::send_creep.run_if(waves::creep_is_due),
            economy::build_tower.run_if(resource_changed::<Gold>),
        )
            .in_set(Phase::Prepare),
        (combat::march, combat::shoot, combat::take_hits, combat::die)
            .chain()
            .in_set(Phase::Fight),
        (economy::collect_bounties, combat::breach, waves::judge)
            .chain()
            .in_set(Phase::Settle),
    ));
    (world, schedule)
}

fn play(world: &mut World, schedule: &mut Schedule) -> Outcome {
    loop {
        schedule.run(world);
        world.clear_trackers();
        if let Some(&outcome) = world.get_resource() {
            return outcome;
        }
    }
}

fn main() {
    let options: Options = argh::from_env();
    let (mut world, mut schedule) = new_game(options.seed);
    let news = resource_changed::<Gold>.or_eager(resource_changed::<Lives>);
    schedule.add_systems(board::draw.after(Phase::Settle).run_if(news));
    let outcome = play(&mut world, &mut schedule);
    println!("{outcome:?} after {} turns.", world.resource::<Clock>().0);
}

#[cfg(test)]
mod tests {
    use pagemark::Threading;

    use super::*;

    #[test]
    fn a_seed_decides_the_game_and_both_outcomes_occur() {
        let game = |seed, threading| {
            let (mut world, mut schedule) = new_game(seed);
            let outcome = play(&mut world, schedule.set_threading(threading));
            let board = world.run_system_cached(board::render).unwrap();
            (outcome, board, world.spawn_empty().id())
        };
        let mut outcomes = Vec::new();
        for seed in 0..20 {
            let serial = game(seed, Threading::Never);
            assert_eq!(game(seed, Threading::Always), serial);
            outcomes.push(serial.0);
        }
        assert!(outcomes.contains(&Outcome::Won) && outcomes.contains(&Outcome::Lost));
    }
}
