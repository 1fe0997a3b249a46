//! When creeps come, and when the game ends.

use pagemark::prelude::*;

use crate::parts::{Clock, Creep, Dice, Health, Lives, Outcome, Position};

const WAVES: u32 = 5;
const TURNS_PER_WAVE: u32 = 40;

pub fn advance_clock(mut clock: ResMut<Clock>) {
    clock.0 += 1;
}

/// Creeps come at every third turn of the first half of a wave.
pub fn creep_is_due(clock: Res<Clock>) -> bool {
    let (wave, turn) = (clock.0 / TURNS_PER_WAVE, clock.0 % TURNS_PER_WAVE);
    wave < WAVES && turn < TURNS_PER_WAVE / 2 && turn.is_multiple_of(3)
}

pub fn send_creep(mut commands: Commands, clock: Res<Clock>, mut dice: ResMut<Dice>) {
    let wave = clock.0 / TURNS_PER_WAVE;
    let health = dice.0.u32(4..10) + wave * 7;
    commands.spawn((Creep { bounty: 4 }, Position(0), Health(health)));
}

pub fn judge(mut commands: Commands, clock: Res<Clock>, lives: Res<Lives>, creeps: Query<&Creep>) {
    if lives.0 == 0 {
        commands.insert_resource(Outcome::Lost);
    } else if clock.0 >= WAVES * TURNS_PER_WAVE && creeps.is_empty() {
        commands.insert_resource(Outcome::Won);
    }
}
