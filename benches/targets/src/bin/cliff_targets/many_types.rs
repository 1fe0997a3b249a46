//! What types cost a job that does not touch them.

use pagemark::prelude::*;
use pagemark_harness::memory::bytes_freed_by;
use pagemark_harness::{Case, Limit, Report, Target, Workload};

use crate::{EASY, HARD, SAME};

const TYPES: usize = 500;
/// How many times one run does its job.
const STEPS: usize = 100;

#[derive(Component, Clone, Copy)]
#[component(history)]
struct Score(u64);

/// Sparse and with history, so that one set of types shows the costs of both.
#[derive(Component, Clone, Copy, Default)]
#[component(history, storage = "SparseSet")]
struct Bystander<const A: u8, const B: u8, const C: u8> {
    _value: u64,
}

type Insert = fn(&mut World, Entity);

/// Returns a function for each of the [`TYPES`] that gives it to an entity.
fn inserts() -> impl Iterator<Item = Insert> {
    fn one<const A: u8, const B: u8, const C: u8>(world: &mut World, entity: Entity) {
        world
            .entity_mut(entity)
            .insert(Bystander::<A, B, C>::default());
    }
    macro_rules! digits {
        ($f:ident $(, $known:ident)*) => {
            [
                $f::<$($known,)* 0>, $f::<$($known,)* 1>, $f::<$($known,)* 2>, $f::<$($known,)* 3>,
                $f::<$($known,)* 4>, $f::<$($known,)* 5>, $f::<$($known,)* 6>, $f::<$($known,)* 7>,
                $f::<$($known,)* 8>, $f::<$($known,)* 9>,
            ]
        };
    }
    fn ten<const A: u8, const B: u8>() -> [Insert; 10] {
        digits!(one, A, B)
    }
    fn hundred<const A: u8>() -> [[Insert; 10]; 10] {
        digits!(ten, A).map(|ten| ten())
    }
    let hundreds = [
        hundred::<0>,
        hundred::<1>,
        hundred::<2>,
        hundred::<3>,
        hundred::<4>,
    ];
    hundreds.into_iter().flat_map(|hundred| hundred()).flatten()
}

/// Makes a world whose last entities each hold a type of their own.
fn world_with(entities: usize, types: usize) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities: Vec<_> = world.spawn_batch((0..entities).map(|_| Score(0))).collect();
    for (insert, &holder) in inserts().take(types).zip(entities.iter().rev()) {
        insert(&mut world, holder);
    }
    (world, entities)
}

pub fn report(report: &mut Report) {
    for (name, job) in [
        ("checkpoint", Job::Checkpoint),
        ("rewind", Job::Rewind),
        ("despawn", Job::Despawn),
    ] {
        let case = Case::new(format!("{STEPS} × {name}, beside 500 types and beside 1"))
            .contender(HARD, move || Box::new(Steps::new(job, TYPES)))
            .contender(EASY, move || Box::new(Steps::new(job, 1)))
            .target(Target::time_at_most(SAME, HARD, EASY));
        report.time(&case);
    }

    const ENTITIES: usize = 200_000;
    let a_bit_for_each_entity = Limit::AtMost((TYPES * ENTITIES / 8) as f64 / 1e6);
    let name = "memory: MB for 500 sparse types with one holder each, among 200,000";
    report.figure(name, a_bit_for_each_entity, || {
        let bytes = |types| bytes_freed_by(world_with(ENTITIES, types)) as f64;
        (bytes(TYPES) - bytes(0)) / 1e6
    });
}

/// Each checkpoint and each rewind follows one write.
#[derive(Clone, Copy)]
enum Job {
    Checkpoint,
    Rewind,
    Despawn,
}

struct Steps {
    job: Job,
    world: World,
    written: Entity,
    doomed: Vec<Entity>,
    start: Option<Checkpoint>,
}

impl Steps {
    fn new(job: Job, types: usize) -> Self {
        let (world, entities) = world_with(2 * TYPES, types);
        Self {
            job,
            world,
            written: entities[0],
            doomed: Vec::new(),
            start: None,
        }
    }

    fn write(&mut self) {
        self.world
            .get_mut::<Score>(self.written)
            .expect("it has one")
            .0 += 1;
    }
}

impl Workload for Steps {
    fn prepare(&mut self) {
        self.world.clear_trackers();
        match self.job {
            Job::Despawn => self.doomed = self.world.spawn_batch([Score(1); STEPS]).collect(),
            Job::Checkpoint | Job::Rewind => {
                let start = *self.start.insert(self.world.checkpoint());
                self.world.forget_before(start).expect("it is kept");
            }
        }
    }

    fn run(&mut self) {
        for step in 0..STEPS {
            match self.job {
                Job::Checkpoint => {
                    self.write();
                    self.start = Some(self.world.checkpoint());
                }
                Job::Rewind => {
                    self.write();
                    let start = self.start.expect("it was prepared");
                    self.world.rewind(start).expect("it is kept");
                }
                Job::Despawn => assert!(self.world.despawn(self.doomed[step])),
            }
        }
    }

    fn checksum(&mut self) -> u64 {
        let mut scores = self.world.query::<&Score>();
        scores.iter(&self.world).map(|score| score.0 + 1).sum()
    }
}
