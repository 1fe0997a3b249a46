//! A player who opens the vault for a single turn, a sentinel who notices, and robots who respond.

use pagemark::prelude::*;

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Cell(pub i32, pub i32);

impl Cell {
    fn is_beside(self, other: Self) -> bool {
        (self.0 - other.0).abs().max((self.1 - other.1).abs()) <= 1
    }

    fn step_towards(&mut self, goal: Self) {
        self.0 += (goal.0 - self.0).signum();
        self.1 += (goal.1 - self.1).signum();
    }
}

#[derive(Component)]
#[component(change = "indexed")]
pub struct Vault {
    pub open: bool,
}

#[derive(Component)]
pub struct Player;

#[derive(Component)]
pub struct Sentinel {
    pub vault: Entity,
}

#[derive(Component)]
pub struct Robot;

/// The round in which the vault was opened.
#[derive(Resource, Default)]
pub struct Theft(pub Option<u64>);

/// The round in which the vault was seen open.
#[derive(Resource, Default)]
pub struct Alarm(pub Option<u64>);

/// Walks to the vault, opens it, and shuts it on the very next turn.
pub fn player(
    turn: Turn<Player>,
    mut cell: Single<&mut Cell, With<Player>>,
    vault: Single<(&Cell, &mut Vault), Without<Player>>,
    mut theft: ResMut<Theft>,
) -> Wait {
    let (&goal, mut vault) = vault.into_inner();
    if vault.open {
        vault.open = false;
        return Wait::forever();
    }
    if cell.is_beside(goal) {
        vault.open = true;
        theft.0 = Some(turn.round());
    } else {
        cell.step_towards(goal);
    }
    Wait::next_round()
}

pub fn sentinel(
    turn: Turn<Sentinel>,
    sentinels: Query<&Sentinel>,
    vaults: Query<&Vault>,
    mut alarm: ResMut<Alarm>,
) -> Result<Wait> {
    let vault = sentinels.get(turn.entity())?.vault;
    if vaults.get(vault)?.open {
        alarm.0 = Some(turn.round());
    }
    Ok(Wait::changed::<Vault>(vault))
}

/// Sleeps until the alarm, then closes in on the player.
pub fn robot(
    turn: Turn<Robot>,
    mut cells: Query<&mut Cell, With<Robot>>,
    player: Single<&Cell, (With<Player>, Without<Robot>)>,
    alarm: Res<Alarm>,
) -> Result<Wait> {
    if alarm.0.is_none() {
        return Ok(Wait::resource::<Alarm>());
    }
    let mut cell = cells.get_mut(turn.entity())?;
    if cell.is_beside(**player) {
        return Ok(Wait::forever());
    }
    cell.step_towards(**player);
    Ok(Wait::next_round())
}

pub fn player_is_surrounded(world: &World) -> bool {
    let mut players = world.query_filtered::<&Cell, With<Player>>();
    let player = *players.single(world).expect("there is one");
    let mut robots = world.query_filtered::<&Cell, With<Robot>>();
    robots.iter(world).all(|robot| robot.is_beside(player))
}
