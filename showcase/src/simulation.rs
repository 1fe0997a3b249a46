//! One tick: vehicles drive, and a few buildings gain or lose a floor.
//!
//! The schedule is rewindable, and chance comes from the clock. So after a seek or a load, the
//! same ticks give the same city again.

use std::{collections::HashSet, f32::consts::FRAC_PI_2};

use fastrand::Rng;
use pagemark::all::*;

use crate::{
    components::{Building, Clock, Lot, Offset, Pose, Route},
    geometry::{Cell, towards},
    terrain::{BLOCK, Terrain},
};

/// The speed at which the city is meant to run.
pub const TICKS_PER_SECOND: u32 = 60;

/// The time to drive the length of a block.
const ROUTE_TICKS: u16 = 140;

/// Vehicles reach junctions in waves, so only those of one wave could meet there.
pub const WAVES: u8 = 4;

/// How far from the middle of a junction a turn begins.
const TURN_REACH: f32 = 1.4;

/// How far to the right of the middle of the road vehicles keep.
const LANE: f32 = 0.46;

pub fn schedule() -> Schedule {
    let mut schedule = Schedule::rewindable();
    schedule.add_systems((keep_time, drive, rebuild).chain());
    schedule
}

fn keep_time(mut clock: ResMut<Clock>) {
    clock.tick += 1;
}

fn drive(clock: Res<Clock>, terrain: Res<Terrain>, mut vehicles: Query<(&mut Route, &mut Offset)>) {
    let mut rng = clock.chance(1);
    let mut claimed = HashSet::new();
    for (mut route, mut offset) in &mut vehicles {
        // Reading through a `Mut` is no write, so history keeps only the routes that end.
        if route.progress(clock.tick) == 0 {
            route.heading = turned(route.heading, route.turn);
            route.junction = next(route.junction, route.heading);
            route.choose_turn(&terrain, &mut claimed, &mut rng);
        }
        *offset = route.offset(clock.tick);
    }
}

fn rebuild(
    clock: Res<Clock>,
    terrain: Res<Terrain>,
    lots: Index<Lot>,
    mut buildings: Query<&mut Building>,
) {
    let mut rng = clock.chance(2);
    for _ in 0..terrain.blocks / 4 {
        let at = [(); 2].map(|()| rng.i32(0..terrain.side()));
        let found = lots.by_at().in_rect(at, at).next();
        if let Some(mut building) = found.and_then(|it| buildings.get_mut(it).ok()) {
            let floors = building
                .floors
                .saturating_add_signed(if rng.bool() { 1 } else { -1 });
            if building.kind.floors().contains(&floors) {
                building.floors = floors;
            }
        }
    }
}

fn next(junction: Cell, heading: Cell) -> Cell {
    [0, 1].map(|axis| junction[axis] + heading[axis])
}

fn turned(heading: Cell, turn: i8) -> Cell {
    (0..turn.rem_euclid(4)).fold(heading, |[x, y], _| [-y, x])
}

impl Clock {
    /// Random numbers for this tick, which differ for each `purpose`.
    pub(crate) fn chance(&self, purpose: u64) -> Rng {
        Rng::with_seed(Rng::with_seed(self.seed ^ purpose).u64(..) ^ self.tick).fork()
    }
}

impl Route {
    /// Mostly straight on, and if it can, to a junction that no other of its wave has claimed.
    pub(crate) fn choose_turn(
        &mut self,
        terrain: &Terrain,
        claimed: &mut HashSet<(Cell, u8)>,
        rng: &mut Rng,
    ) {
        let mut turns = [0, 0, 0, -1, 1, -2];
        turns[..5].rotate_left(rng.u8(..5).into());
        let exit = |turn| turned(self.heading, turn);
        let mut open = turns
            .into_iter()
            .filter(|&turn| terrain.has_road(self.junction, exit(turn)));
        let free = open.find(|&turn| claimed.insert((next(self.junction, exit(turn)), self.wave)));
        self.turn = free.unwrap_or(-2);
    }

    fn progress(&self, tick: u64) -> u64 {
        let ticks = u64::from(ROUTE_TICKS);
        (tick + u64::from(self.wave) * ticks / u64::from(WAVES)) % ticks
    }

    /// Where its vehicle is at a tick.
    pub(crate) fn offset(&self, tick: u64) -> Offset {
        let share = self.progress(tick) as f32 / f32::from(ROUTE_TICKS);
        let past_junction = (share - 0.5) * BLOCK as f32;
        let junction = self.junction.map(|it| (it * BLOCK) as f32);
        let [from, to] = [0, self.turn].map(|turn| turned(self.heading, turn).map(|it| it as f32));
        let middle = if self.turn == 0 || past_junction.abs() >= TURN_REACH {
            let facing = if past_junction < 0.0 { from } else { to };
            let at = towards(junction, facing, past_junction);
            Pose { at, facing }
        } else {
            // A Bézier curve, whose control point is the junction.
            let t = (past_junction / TURN_REACH + 1.0) / 2.0;
            let before = towards(junction, from, -TURN_REACH * (1.0 - t) * (1.0 - t));
            let (sin, cos) = (t * f32::from(self.turn) * FRAC_PI_2).sin_cos();
            Pose {
                at: towards(before, to, TURN_REACH * t * t),
                facing: [from[0] * cos - from[1] * sin, from[0] * sin + from[1] * cos],
            }
        };
        Offset {
            at: middle.locate([0.0, LANE]),
            facing: middle.facing,
        }
    }
}
