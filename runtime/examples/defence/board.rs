//! Draws the game as text: towers (`T`, or `*` if they stun) above the road.

use pagemark::prelude::*;

use crate::parts::{Clock, Creep, Gold, Lives, Position, ROAD, Stunned, Tower};

#[derive(SystemParam)]
pub struct Board<'w, 's> {
    towers: Query<'w, 's, (&'static Position, &'static Tower)>,
    creeps: Query<'w, 's, (&'static Position, Has<Stunned>), With<Creep>>,
    clock: Res<'w, Clock>,
    gold: Res<'w, Gold>,
    lives: Res<'w, Lives>,
}

pub fn render(board: Board) -> String {
    let (mut verge, mut road) = ([' '; ROAD], ['.'; ROAD]);
    for (site, tower) in &board.towers {
        verge[site.0] = if tower.stuns { '*' } else { 'T' };
    }
    for (at, stunned) in &board.creeps {
        road[at.0] = if stunned { 'z' } else { 'o' };
    }
    let [verge, road] = [verge, road].map(String::from_iter);
    let (turn, gold, lives) = (board.clock.0, board.gold.0, board.lives.0);
    format!("{verge}  turn {turn}\n{road}  gold {gold}, lives {lives}\n")
}

pub fn draw(board: Board) {
    println!("{}", render(board));
}
