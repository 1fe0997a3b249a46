//! The simulation: two ships on a line shoot at each other. It knows nothing of the network.

use pagemark::{checksum::Checksums, prelude::*};
use serde::{Deserialize, Serialize};

pub const WIDTH: i32 = 60;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    step: i8,
    fire: bool,
}

/// What `player` presses at `frame`. It changes often, so that predictions fail.
pub fn script(player: usize, frame: i32) -> Input {
    let mut random = fastrand::Rng::with_seed((frame / 4) as u64 * 2 + player as u64);
    Input {
        step: random.i8(-1..=1),
        fire: random.u8(..3) == 0,
    }
}

#[derive(Component, Clone, PartialEq, Serialize)]
#[component(change = "indexed", history)]
pub struct Position(pub i32);

#[derive(Component, Clone, Serialize)]
#[component(history)]
pub struct Ship {
    pub player: usize,
    hits_taken: u32,
    reload: u8,
}

#[derive(Component, Serialize)]
struct Shot {
    speed: i32,
}

/// It is set before each run, so it needs no history.
#[derive(Resource)]
pub struct Inputs(pub [Input; 2]);

#[derive(Message)]
struct Hit(Entity);

pub fn start() -> (World, Schedule, Checksums) {
    let mut world = World::new();
    for (player, x) in [WIDTH / 4, WIDTH * 3 / 4].into_iter().enumerate() {
        let ship = Ship {
            player,
            hits_taken: 0,
            reload: 0,
        };
        world.spawn((ship, Position(x)));
    }
    let mut schedule = Schedule::rewindable();
    schedule.add_systems((steer, fly, count_hits).chain());
    let checksums = (Checksums::new().component::<Position>("position"))
        .component::<Ship>("ship")
        .component::<Shot>("shot");
    (world, schedule, checksums)
}

fn steer(
    inputs: Res<Inputs>,
    mut ships: Query<(&mut Ship, &mut Position)>,
    mut commands: Commands,
) {
    for (mut ship, mut at) in &mut ships {
        let input = inputs.0[ship.player];
        at.set_if_neq(Position((at.0 + i32::from(input.step)).clamp(0, WIDTH - 1)));
        if ship.reload > 0 {
            ship.reload -= 1;
        } else if input.fire {
            ship.reload = 5;
            let speed = [1, -1][ship.player];
            commands.spawn((Shot { speed }, Position(at.0 + speed)));
        }
    }
}

fn fly(
    mut shots: Query<(Entity, &Shot, &mut Position), Without<Ship>>,
    ships: Query<(Entity, &Position), With<Ship>>,
    mut hits: MessageWriter<Hit>,
    mut commands: Commands,
) {
    for (id, shot, mut at) in &mut shots {
        at.0 += shot.speed;
        if let Some((ship, _)) = ships.iter().find(|(_, ship)| ship.0 == at.0) {
            hits.write(Hit(ship));
        } else if (0..WIDTH).contains(&at.0) {
            continue;
        }
        commands.entity(id).despawn();
    }
}

fn count_hits(mut hits: MessageReader<Hit>, mut ships: Query<&mut Ship>) -> Result {
    for &Hit(ship) in hits.read() {
        ships.get_mut(ship)?.hits_taken += 1;
    }
    Ok(())
}
