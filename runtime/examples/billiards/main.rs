//! Billiards with thousands of balls, where a cue strike arrives late.
//!
//! `cargo run --example billiards [picture.svg]` repairs the table, checks it against a run that
//! knew of the strike all along, and draws which balls the repair reached.

mod physics;
mod picture;

use std::{env, error::Error, fs, path::PathBuf};

use pagemark::{
    prelude::*,
    timeline::{EventId, Timeline, TimelineError},
};

use physics::{Ball, Plan, SIDE, SQUARES, Square, Strike, Table, Wake};
use picture::Fate;

const STRIKE: u64 = 500;
const CUE: [i64; 2] = [400, 130];
const END: u64 = 1_500;

struct Game {
    timeline: Timeline,
    table: Table,
    balls: Vec<Entity>,
}

impl Game {
    /// Puts a ball in three squares out of five.
    fn new() -> Result<Self, TimelineError> {
        let (mut world, mut rng) = (World::new(), fastrand::Rng::with_seed(8));
        let squares = (0..SQUARES[0] * SQUARES[1]).map(|_| Square::default());
        let table = Table(world.spawn_batch(squares).collect::<Vec<_>>().leak());
        let mut balls = Vec::new();
        for square in (0..SQUARES[1]).flat_map(|y| (0..SQUARES[0]).map(move |x| [x, y])) {
            if rng.u32(..5) < 3 {
                let ball = Ball {
                    at: square.map(|along| along * SIDE + SIDE / 2 + rng.i64(-3_000..3_000)),
                    velocity: [(); 2].map(|()| rng.i64(-40..=40)),
                    since: 0,
                };
                let next = EventId::PLACEHOLDER;
                let entity = world.spawn((ball, Plan { next, square })).id();
                (world.entity_mut(table.square(square))).insert(Square(vec![entity]));
                balls.push(entity);
            }
        }
        let mut timeline = Timeline::new(world);
        for (&ball, key) in balls.iter().zip(0..) {
            timeline.insert(0, key, Wake(table, ball))?;
        }
        Ok(Self {
            timeline,
            table,
            balls,
        })
    }

    fn strike(&mut self, ball: Entity) -> Result<EventId, TimelineError> {
        let strike = Strike(Wake(self.table, ball), CUE);
        self.timeline.insert(STRIKE, 0, strike)
    }

    fn central_ball(&self) -> Entity {
        let from_centre = |&&ball: &&Entity| {
            let at = self.ball(ball).at;
            let offsets = [0, 1].map(|axis| at[axis] - SQUARES[axis] * SIDE / 2);
            offsets[0].abs() + offsets[1].abs()
        };
        *self.balls.iter().min_by_key(from_centre).unwrap()
    }

    fn ball(&self, entity: Entity) -> Ball {
        *self.timeline.world().get(entity).unwrap()
    }

    fn all(&self) -> Vec<Ball> {
        self.balls.iter().map(|&ball| self.ball(ball)).collect()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let default = || env::temp_dir().join("pagemark-billiards.svg");
    let path = env::args_os().nth(1).map_or_else(default, PathBuf::from);

    let mut informed = Game::new()?;
    let struck = informed.central_ball();
    informed.strike(struck)?;
    let whole = informed.timeline.run_until(END)?;

    let mut game = Game::new()?;
    game.timeline.run_until(END)?;
    let unstruck = game.all();
    game.timeline.clear_trackers();
    game.strike(struck)?;
    let rerun = game.timeline.run_until(END)?;
    assert!(game.all() == informed.all(), "the repair is not exact");

    let world = game.timeline.world();
    let fates = game.balls.iter().zip(unstruck).map(|(&entity, unstruck)| {
        let ball = world.entity(entity).get_ref::<Ball>().unwrap();
        let fate = match ball.at_time(END) {
            _ if entity == struck => Fate::Struck,
            at if at != unstruck.at_time(END) => Fate::Moved,
            _ if ball.is_changed() => Fate::Rerun,
            _ => Fate::Untouched,
        };
        (ball.at_time(END), fate)
    });
    let fates: Vec<_> = fates.collect();
    let reached = fates.iter().filter(|ball| ball.1 != Fate::Untouched);
    println!("{} balls, {whole} events until tick {END}", fates.len());
    println!(
        "a late strike at tick {STRIKE} re-ran {rerun} events, and reached {} balls",
        reached.count()
    );
    println!("the table is exactly that of a run from the start");
    fs::write(&path, picture::draw(&fates)?)
        .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}
