//! Creeps march, and towers shoot them.

use pagemark::prelude::*;

use crate::parts::{Creep, Health, Hit, Lives, Position, ROAD, Slain, Stunned, Tower};

const RANGE: usize = 4;

pub fn march(
    mut commands: Commands,
    mut creeps: Query<(Entity, &mut Position, Has<Stunned>), With<Creep>>,
) {
    for (creep, mut position, stunned) in &mut creeps {
        if stunned {
            commands.entity(creep).remove::<Stunned>();
        } else {
            position.0 += 1;
        }
    }
}

/// Each loaded tower shoots the creep in its range that has come farthest.
pub fn shoot(
    mut commands: Commands,
    mut towers: Query<(&mut Tower, &Position)>,
    creeps: Query<(Entity, &Position), With<Creep>>,
    mut hits: MessageWriter<Hit>,
) {
    for (mut tower, site) in &mut towers {
        if tower.reloading != 0 {
            tower.reloading -= 1;
            continue;
        }
        let in_range = creeps
            .iter()
            .filter(|(_, at)| at.0.abs_diff(site.0) <= RANGE);
        let Some((target, _)) = in_range.max_by_key(|(_, at)| at.0) else {
            continue;
        };
        tower.reloading = 2;
        let damage = if tower.stuns { 1 } else { 3 };
        hits.write(Hit { target, damage });
        if tower.stuns {
            commands.entity(target).insert(Stunned);
        }
    }
}

pub fn take_hits(mut hits: MessageReader<Hit>, mut healths: Query<&mut Health>) -> Result {
    for hit in hits.read() {
        let mut health = healths.get_mut(hit.target)?;
        health.0 = health.0.saturating_sub(hit.damage);
    }
    Ok(())
}

/// Only a creep that was just hit can have died.
pub fn die(
    mut commands: Commands,
    hurt: Query<(Entity, &Health, &Creep), Changed<Health>>,
    mut slain: MessageWriter<Slain>,
) {
    for (entity, health, &Creep { bounty }) in &hurt {
        if health.0 == 0 {
            commands.entity(entity).despawn();
            slain.write(Slain { bounty });
        }
    }
}

pub fn breach(
    mut commands: Commands,
    creeps: Query<(Entity, &Position), With<Creep>>,
    mut lives: ResMut<Lives>,
) {
    for (creep, _) in creeps.iter().filter(|(_, at)| at.0 == ROAD) {
        commands.entity(creep).despawn();
        lives.0 = lives.0.saturating_sub(1);
    }
}
