//! Birds that steer by their neighbours, which the spatial index finds.
//!
//! They start in all directions and end up in flocks. Neighbours come in a fixed order, so the
//! result is the same on any number of threads.

use std::f32::consts::TAU;

use pagemark::prelude::*;

const BIRDS: usize = 400;
const FRAMES: usize = 200;
const SKY: Vector = [240.0, 120.0];
const SIGHT: f32 = 10.0;
const ELBOW_ROOM: f32 = 2.5;

type Vector = [f32; 2];

#[derive(Component)]
struct Position(#[index(spatial, cell = SIGHT)] Vector);

/// A unit vector.
#[derive(Component)]
struct Heading(Vector);

/// The next heading. It is kept apart, so that every bird steers by the same frame.
#[derive(Component)]
struct Intent(Vector);

fn plus(a: Vector, weight: f32, b: Vector) -> Vector {
    [a[0] + weight * b[0], a[1] + weight * b[1]]
}

fn steer(
    index: Index<Position>,
    birds: Query<(&Position, &Heading)>,
    mut intents: Query<(&Position, &mut Intent)>,
) {
    intents.par_iter_mut().for_each(|(position, mut intent)| {
        // The bird is among its own neighbours, which gives it inertia.
        let neighbours = birds.iter_many(index.by_0().within(position.0, SIGHT));
        let [x, y] = neighbours.unwrapped().fold([0.0; 2], |sum, (at, heading)| {
            let offset = plus(at.0, -1.0, position.0);
            let is_crowding = offset[0].hypot(offset[1]) < ELBOW_ROOM;
            let pull = if is_crowding { -0.3 } else { 0.01 };
            plus(plus(sum, 1.0, heading.0), pull, offset)
        });
        let length = x.hypot(y);
        if length > 0.0 {
            intent.0 = [x / length, y / length];
        }
    });
}

fn fly(mut birds: Query<(&mut Position, &mut Heading, &Intent)>) {
    for (mut position, mut heading, intent) in &mut birds {
        heading.0 = intent.0;
        position.0 = [0, 1].map(|axis| (position.0[axis] + intent.0[axis]).rem_euclid(SKY[axis]));
    }
}

/// The mean cosine between a bird's heading and its nearest neighbour's: 0 at random, 1 in flocks.
fn alignment(index: Index<Position>, birds: Query<(&Position, &Heading)>) -> f32 {
    let with_nearest = |(position, Heading(own)): (&Position, &Heading)| {
        let nearest = index.by_0().nearest(position.0, 2).next_back()?;
        let (_, Heading(other)) = birds.get(nearest).ok()?;
        Some(own[0] * other[0] + own[1] * other[1])
    };
    birds.iter().filter_map(with_nearest).sum::<f32>() / BIRDS as f32
}

fn draw(birds: Query<(&Position, &Heading)>) {
    const COLUMNS: usize = 80;
    const LINES: usize = 20;
    let mut screen = [[' '; COLUMNS]; LINES];
    for (Position([x, y]), Heading([dx, dy])) in &birds {
        let column = (x / SKY[0] * COLUMNS as f32) as usize % COLUMNS;
        let line = (y / SKY[1] * LINES as f32) as usize % LINES;
        let quarter = (dy.atan2(*dx) / TAU * 4.0).round().rem_euclid(4.0) as usize;
        screen[line][column] = ['>', 'v', '<', '^'][quarter];
    }
    for line in screen {
        println!("|{}|", String::from_iter(line));
    }
}

fn main() -> Result {
    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
    world.spawn_batch((0..BIRDS).map(|_| {
        let (dy, dx) = (random.f32() * TAU).sin_cos();
        let position = Position(SKY.map(|side| random.f32() * side));
        (position, Heading([dx, dy]), Intent([dx, dy]))
    }));
    let mut schedule = Schedule::default();
    schedule.add_systems((steer, fly).chain());

    let before = world.run_system_cached(alignment)?;
    for _ in 0..FRAMES {
        schedule.run(&mut world);
    }
    let after = world.run_system_cached(alignment)?;
    world.run_system_cached(draw)?;
    println!("alignment: {before:.2} at the start, {after:.2} after {FRAMES} frames");
    assert!(before < 0.2 && after > 0.8);
    Ok(())
}
