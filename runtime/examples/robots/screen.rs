//! Draws the grid.

use pagemark::prelude::*;

use crate::actors::{Cell, Player, Sentinel, Vault};

const WIDTH: usize = 16;
const HEIGHT: usize = 7;

pub const LEGEND: &str = "@ player   S sentinel   R robot   # shut vault   / open vault";

pub fn glyph(world: &World, entity: Entity) -> char {
    let entity = world.entity(entity);
    match entity.get::<Vault>() {
        Some(Vault { open: true }) => '/',
        Some(Vault { open: false }) => '#',
        None if entity.contains::<Player>() => '@',
        None if entity.contains::<Sentinel>() => 'S',
        None => 'R',
    }
}

pub fn draw(world: &World) {
    let mut grid = [['.'; WIDTH]; HEIGHT];
    for (entity, &Cell(x, y)) in world.query::<(Entity, &Cell)>().iter(world) {
        grid[y as usize][x as usize] = glyph(world, entity);
    }
    for row in grid {
        println!("  {}", String::from_iter(row));
    }
}
