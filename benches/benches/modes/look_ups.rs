//! Finding one entity by its value, and one value by its entity and a time.

use std::{cell::LazyCell, hint::black_box};

use criterion::Criterion;
use fastrand::Rng;
use pagemark::prelude::*;

use crate::crowd::ROWS;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[index]
struct NetId(usize);

/// Each pass finds the entity of one random id.
pub fn by_value(criterion: &mut Criterion) {
    let world = LazyCell::new(|| {
        let mut world = World::new();
        world.spawn_batch((0..ROWS).map(NetId));
        // The first use builds the index.
        assert_eq!(world.index::<NetId>().get(&NetId(0)).len(), 1);
        world
    });
    let mut random = Rng::with_seed(1);
    let mut group = criterion.benchmark_group("look_up");
    group.bench_function("index", |bencher| {
        let world = &*world;
        bencher.iter(|| {
            let wanted = NetId(random.usize(..ROWS));
            let index = black_box(world).index::<NetId>();
            index.single(&wanted).expect("every id is there")
        });
    });
    group.bench_function("scan", |bencher| {
        let world = &*world;
        let mut all = world.query::<(Entity, &NetId)>();
        bencher.iter(|| {
            let wanted = NetId(random.usize(..ROWS));
            let found = all.iter(black_box(world)).find(|&(_, id)| *id == wanted);
            found.expect("every id is there").0
        });
    });
}

/// How many times it was written.
#[derive(Component, Clone, Copy)]
#[component(history)]
struct Version(usize);

/// Each pass reads one random entity, now or at a random checkpoint.
pub fn in_time(criterion: &mut Criterion) {
    const ENTITIES: usize = 10_000;
    const FRAMES: usize = 64;
    let scene = LazyCell::new(|| {
        let mut world = World::new();
        let versions = (0..ENTITIES).map(|_| Version(0));
        let entities: Vec<Entity> = world.spawn_batch(versions).collect();
        let mut checkpoints = Vec::new();
        for _ in 0..FRAMES {
            checkpoints.push(world.checkpoint());
            for &entity in &entities {
                world.get_mut::<Version>(entity).expect("all have one").0 += 1;
            }
        }
        (world, entities, checkpoints)
    });
    let mut random = Rng::with_seed(1);
    let mut group = criterion.benchmark_group("read");
    group.bench_function("present", |bencher| {
        let (world, entities, _) = &*scene;
        bencher.iter(|| {
            let entity = entities[random.usize(..ENTITIES)];
            let version = black_box(world).get::<Version>(entity);
            assert_eq!(version.expect("all have one").0, FRAMES);
        });
    });
    group.bench_function("past", |bencher| {
        let (world, entities, checkpoints) = &*scene;
        bencher.iter(|| {
            let (entity, frame) = (entities[random.usize(..ENTITIES)], random.usize(..FRAMES));
            let past = black_box(world).past(checkpoints[frame]);
            let past = past.expect("none is forgotten");
            assert_eq!(past.get::<Version>(entity).expect("all had one").0, frame);
        });
    });
}
