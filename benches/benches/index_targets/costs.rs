//! What an index costs beside its look-ups: memory, needless work, and being declared at all.

use std::{
    hash::{Hash, Hasher},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_benches::harness::{Case, CountingAllocator, Limit, Report, Target, Workload};

use crate::{ENTITIES, NetId, PAGEMARK, key, world_of_ids};

const INDEXED: &str = "indexed";

pub fn report(report: &mut Report, heap: &CountingAllocator) {
    // The two run the same code, so the margin is for noise.
    let case = Case::new("never asked for: write, despawn and spawn 100k")
        .contender(PAGEMARK, || Box::new(Churn::new(NetId)))
        .contender(INDEXED, || Box::new(Churn::new(Summarised)));
    report.time(&case.target(Target::time_at_most(1.05, PAGEMARK, INDEXED)));

    let per_entity = |more: usize, less: usize| (more as f64 - less as f64) / ENTITIES as f64;
    report.figure(
        "never asked for: bytes an entity",
        Limit::AtMost(0.0),
        || {
            per_entity(
                heap.bytes_held_by(|| Churn::new(NetId).after_one_run()),
                heap.bytes_held_by(|| Churn::new(Summarised).after_one_run()),
            )
        },
    );
    report.figure(
        "unique `u64` keys: bytes an entity",
        Limit::AtMost(64.0),
        || {
            per_entity(
                heap.bytes_held_by(|| rekeyed(|world| _ = world.index::<NetId>())),
                heap.bytes_held_by(|| rekeyed(|_| {})),
            )
        },
    );
    report.figure(
        "1M writes that leave the key: hashes",
        Limit::AtMost(0.0),
        hashes_for_idle_writes,
    );
}

/// A world in which every key has been replaced three times, as tables grow with use.
fn rekeyed(each_frame: fn(&World)) -> World {
    let (mut world, entities) = world_of_ids();
    for (step, &entity) in entities.iter().cycle().take(3 * ENTITIES).enumerate() {
        if step % 10_000 == 0 {
            each_frame(&world);
        }
        world.get_mut::<NetId>(entity).unwrap().0 = key(ENTITIES + step);
    }
    each_frame(&world);
    world
}

/// A hashed map cannot change without hashing a key.
fn hashes_for_idle_writes() -> f64 {
    static HASHES: AtomicUsize = AtomicUsize::new(0);

    #[derive(Clone, PartialEq, Eq)]
    struct Counted(u64);

    impl Hash for Counted {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            HASHES.fetch_add(1, Relaxed);
            self.0.hash(hasher);
        }
    }

    #[derive(Component)]
    struct Unit(#[index] Counted, u32);

    let mut world = World::new();
    world.spawn_batch((0..ENTITIES).map(|serial| Unit(Counted(key(serial)), 0)));
    _ = world.index::<Unit>();
    let before = HASHES.load(Relaxed);
    for mut unit in world.query::<&mut Unit>().iter_mut(&mut world) {
        unit.1 += 1;
    }
    _ = world.index::<Unit>();
    (HASHES.load(Relaxed) - before) as f64
}

#[derive(Component)]
#[component(change = "indexed")]
struct Summarised(#[expect(dead_code, reason = "it is only written")] u64);

struct Churn<M> {
    make: M,
    world: World,
    entities: Vec<Entity>,
    random: Rng,
}

impl<T: Component, M: Fn(u64) -> T> Churn<M> {
    fn new(make: M) -> Self {
        let mut world = World::new();
        let entities = world
            .spawn_batch((0..ENTITIES).map(key).map(&make))
            .collect();
        Self {
            make,
            world,
            entities,
            random: Rng::with_seed(1),
        }
    }

    fn after_one_run(mut self) -> Self {
        self.run();
        self
    }
}

impl<T: Component, M: Fn(u64) -> T> Workload for Churn<M> {
    fn run(&mut self) {
        self.world.clear_trackers();
        for serial in 0..100_000 {
            let [written, replaced] = [(); 2].map(|()| self.random.usize(..ENTITIES));
            *self.world.get_mut(self.entities[written]).unwrap() = (self.make)(serial);
            self.world.despawn(self.entities[replaced]);
            self.entities[replaced] = self.world.spawn((self.make)(serial)).id();
        }
    }

    fn checksum(&mut self) -> u64 {
        let ids = self.entities.iter().map(|entity| entity.to_bits());
        ids.fold(0, u64::wrapping_add)
    }
}
