//! Bounties buy towers.

use pagemark::prelude::*;

use crate::parts::{Dice, Gold, Position, ROAD, Slain, Tower};

const TOWER_PRICE: u32 = 10;

pub fn collect_bounties(mut slain: MessageReader<Slain>, mut gold: ResMut<Gold>) {
    for Slain { bounty } in slain.read() {
        gold.0 += bounty;
    }
}

pub fn build_tower(
    mut commands: Commands,
    towers: Query<&Position, With<Tower>>,
    mut gold: ResMut<Gold>,
    mut dice: ResMut<Dice>,
) {
    if gold.0 < TOWER_PRICE {
        return;
    }
    let free = (0..ROAD).filter(|&cell| towers.iter().all(|site| site.0 != cell));
    let free: Vec<_> = free.collect();
    if !free.is_empty() {
        // A `u32`, as random `usize`s differ between platforms.
        let site = free[dice.0.u32(..free.len() as u32) as usize];
        let tower = Tower {
            stuns: dice.0.u32(..3) == 0,
            reloading: 0,
        };
        commands.spawn((tower, Position(site)));
        gold.0 -= TOWER_PRICE;
    }
}
