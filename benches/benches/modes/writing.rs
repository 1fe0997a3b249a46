//! What tracking adds to writes, and whether a whole frame wins that back.
//!
//! Each pass is a frame of its own, and random writes go to other rows than in the pass before.

use std::cell::LazyCell;

use pagemark::prelude::*;

use crate::crowd::{Crowd, Group, Position, STEP, Velocity, WRITES, move_each};

pub fn every_row<P: Position>(group: &mut Group<'_>, crowd: &mut LazyCell<Crowd<P>>) {
    group.bench_function(P::MODE, |bencher| {
        let world = &mut crowd.world;
        let mut movers = world.query::<(&mut P, &Velocity)>();
        bencher.iter(|| {
            (movers.iter_mut(world)).for_each(|(mut position, velocity)| position.step(velocity.0));
            world.clear_trackers();
        });
    });
}

pub fn get_mut<P: Position>(group: &mut Group<'_>, crowd: &mut LazyCell<Crowd<P>>) {
    let mut pass = 0;
    group.bench_function(P::MODE, |bencher| {
        let crowd = &mut **crowd;
        bencher.iter(|| {
            move_each::<P>(&mut crowd.world, next_rows(&crowd.shuffled, &mut pass));
            crowd.world.clear_trackers();
        });
    });
}

fn next_rows<'a>(shuffled: &'a [Entity], pass: &mut usize) -> &'a [Entity] {
    *pass = (*pass + 1) % (shuffled.len() / WRITES);
    &shuffled[*pass * WRITES..][..WRITES]
}

#[derive(Resource)]
struct Movers(Vec<Entity>);

#[derive(Resource, Default)]
struct Drawn {
    rows: usize,
    sum: f32,
}

fn walk<P: Position>(movers: Res<Movers>, mut pass: Local<usize>, mut all: Query<&mut P>) {
    for &entity in next_rows(&movers.0, &mut pass) {
        all.get_mut(entity).expect("all have one").step(STEP);
    }
}

fn draw<P: Position + Tracked>(moved: Query<&P, Changed<P>>, mut drawn: ResMut<Drawn>) {
    let (rows, sum) = (moved.iter()).fold((0, 0.0), |(rows, sum), at| (rows + 1, sum + at.x()));
    *drawn = Drawn { rows, sum };
}

/// A schedule in which one system writes random rows and the next reads what changed.
pub fn frame<P: Position + Tracked>(group: &mut Group<'_>, crowd: &mut LazyCell<Crowd<P>>) {
    let mut schedule = None;
    group.bench_function(P::MODE, |bencher| {
        let Crowd {
            world, shuffled, ..
        } = &mut **crowd;
        let schedule = schedule.get_or_insert_with(|| {
            world.insert_resource(Movers(shuffled.clone()));
            world.insert_resource(Drawn::default());
            let mut schedule = Schedule::default();
            schedule.add_systems((walk::<P>, draw::<P>).chain());
            // To a system's first run, every row is new.
            schedule.run(world);
            schedule
        });
        bencher.iter(|| {
            schedule.run(world);
            world.clear_trackers();
            world.resource::<Drawn>().sum
        });
        assert_eq!(world.resource::<Drawn>().rows, WRITES);
    });
}
