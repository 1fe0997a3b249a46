//! Robots on a grid. The player opens a vault and shuts it on the next turn, so a sentinel that
//! woke one round late would find nothing wrong.

mod actors;
mod screen;

use std::io::stdin;

use actors::{Alarm, Cell, Player, Robot, Sentinel, Theft, Vault};
use argh::FromArgs;
use pagemark::prelude::*;

/// Shows a sentinel catching a change that lasts for one turn.
#[derive(FromArgs)]
struct Options {
    /// show each turn, and wait for Enter after it
    #[argh(switch)]
    step: bool,
}

fn level() -> World {
    let mut world = World::new();
    world.init_resource::<Theft>();
    world.init_resource::<Alarm>();
    let vault = world.spawn((Vault { open: false }, Cell(8, 3))).id();
    // Turns go in this order, so the sentinel and the robots react within the player's round.
    world.spawn((Player, Cell(3, 3)));
    world.spawn((Sentinel { vault }, Cell(11, 3)));
    world.spawn_batch([Cell(0, 0), Cell(10, 0), Cell(9, 6)].map(|cell| (Robot, cell)));
    world.add_actor(actors::player);
    world.add_actor(actors::sentinel);
    world.add_actor(actors::robot);
    world
}

/// Each way to play a round returns the turns taken.
fn show_round(world: &mut World) -> usize {
    let turns = world.run_round();
    println!("  turns: {turns}");
    screen::draw(world);
    turns
}

fn show_each_turn(world: &mut World) -> usize {
    let mut turns = 0;
    while let Some(actor) = world.step_turn() {
        turns += 1;
        let wait = world.waiting_for(actor).expect("it is still an actor");
        let glyph = screen::glyph(world, actor);
        println!("  {glyph} {actor} acted, and waits for {wait:?}");
        screen::draw(world);
        // Without input, the game plays on.
        _ = stdin().read_line(&mut String::new());
    }
    turns
}

fn main() {
    let Options { step } = argh::from_env();
    let play_round = if step { show_each_turn } else { show_round };
    let mut world = level();
    println!("{}", screen::LEGEND);
    loop {
        println!("round {}", world.round());
        if play_round(&mut world) == 0 {
            break;
        }
    }

    let theft = world.resource::<Theft>().0.expect("the vault was opened");
    assert_eq!(world.resource::<Alarm>().0, Some(theft));
    assert!(
        world
            .query::<&Vault>()
            .iter(&world)
            .all(|vault| !vault.open)
    );
    assert!(actors::player_is_surrounded(&world));
    println!("the vault was open for one turn, in round {theft}, and the sentinel saw it");
}
