//! The workload that `benches/instructions.sh --wake-up-check` counts. With no argument it prints
//! its name; with one it runs and prints a checksum.

// By path, because the script builds this against pagemark alone.
#[path = "../src/busy.rs"]
mod busy;

use pagemark::prelude::*;

/// Callgrind counts what runs inside this function, which it finds by name.
#[inline(never)]
fn counted(world: &mut World) {
    assert_eq!(world.run_round(), busy::ACTORS);
}

fn main() {
    if std::env::args().len() == 1 {
        return println!("100k busy actors");
    }
    let (mut world, _) = busy::crowd();
    world.add_actor(busy::walk);
    // The first round also enlists the actors.
    world.run_round();
    counted(&mut world);
    println!("{}", busy::total_steps(&world));
}
