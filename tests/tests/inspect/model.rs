//! Random runs, against a plain record of who has what and what was done to it.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use pagemark::{inspect::Inspector, prelude::*};
use pagemark_tests::for_each_seed;

use crate::support::*;

struct Kind {
    name: &'static str,
    insert: fn(&mut World, Entity),
    remove: fn(&mut World, Entity, bool),
    /// Writes the value, or only borrows it for writing.
    borrow: fn(&mut World, Entity, bool),
    write_in_loop: fn(&mut World, &BTreeSet<Entity>),
}

fn kind<T: Number>() -> Kind {
    Kind {
        name: std::any::type_name::<T>(),
        insert: |world, entity| _ = world.entity_mut(entity).insert(T::default()),
        remove: |world, entity, take| match take {
            true => drop(world.entity_mut(entity).take::<T>()),
            false => _ = world.entity_mut(entity).remove::<T>(),
        },
        borrow: |world, entity, write| {
            if let Some(mut value) = world.get_mut::<T>(entity).filter(|_| write) {
                value.bump();
            }
        },
        write_in_loop: |world, chosen| {
            for (entity, mut value) in world.query::<(Entity, &mut T)>().iter_mut(world) {
                if chosen.contains(&entity) {
                    value.bump();
                }
            }
        },
    }
}

const UNTRACKED: usize = 0;
const SPARSE: usize = 4;

#[derive(Default)]
struct Model {
    /// For each entity and kind that it has, whether that was written in this frame.
    entities: BTreeMap<Entity, [Option<bool>; 5]>,
    rows: [usize; 5],
    written: [usize; 5],
    moves: [usize; 5],
}

impl Model {
    fn set(&mut self, entity: Entity, kind: usize, new: Option<bool>) {
        let has = self.entities.get_mut(&entity).unwrap();
        if kind != SPARSE && has[kind].is_some() != new.is_some() {
            for other in (0..SPARSE).filter(|&other| other != kind) {
                self.moves[other] += usize::from(has[other].is_some());
            }
        }
        has[kind] = new;
    }

    fn write(&mut self, entity: Entity, kind: usize) {
        self.set(entity, kind, self.entities[&entity][kind].map(|_| true));
    }

    fn end_frame(&mut self) {
        for (kind, written) in self
            .entities
            .values_mut()
            .flat_map(|has| has.iter_mut().enumerate())
        {
            self.rows[kind] += usize::from(written.is_some());
            self.written[kind] += usize::from(written.as_mut().is_some_and(std::mem::take));
        }
    }
}

fn step(world: &mut World, model: &mut Model, kinds: &[Kind], random: &mut Rng) {
    let entity = *random.choice(model.entities.keys()).unwrap();
    let place = random.usize(..kinds.len());
    let kind = &kinds[place];
    match random.u32(..40) {
        0..8 => {
            (kind.insert)(world, entity);
            model.set(entity, place, Some(true));
        }
        8..14 => {
            (kind.remove)(world, entity, random.bool());
            model.set(entity, place, None);
        }
        14..26 => {
            (kind.borrow)(world, entity, true);
            model.write(entity, place);
        }
        26..30 => (kind.borrow)(world, entity, false),
        30 => {
            let chosen = model.entities.keys().filter(|_| random.u32(..20) == 0);
            let chosen: BTreeSet<_> = chosen.copied().collect();
            (kind.write_in_loop)(world, &chosen);
            chosen
                .into_iter()
                .for_each(|entity| model.write(entity, place));
        }
        31..34 => {
            world.despawn(entity);
            model.entities.remove(&entity);
            let born = world.spawn(Paged(0)).id();
            model
                .entities
                .insert(born, [None, None, Some(true), None, None]);
        }
        34..39 => world.clear_trackers(),
        _ => pagemark::__private::skip_ticks(world, 1 << 31),
    }
}

#[test]
fn rows_writes_and_moves_are_counted_exactly() {
    const FRAMES: usize = 6;
    let kinds = [
        kind::<Untracked>(),
        kind::<Plain>(),
        kind::<Paged>(),
        kind::<Coarse>(),
        kind::<Sparse>(),
    ];
    for_each_seed(12, |mut random| {
        let (mut world, mut model) = (World::new(), Model::default());
        let all = |_| (Untracked(0), Plain(0), Paged(0), Coarse(0), Sparse(0));
        // The larger columns have journals.
        let rows = random.choice([30, 1_500]).unwrap();
        let entities = world.spawn_batch((0..rows).map(all));
        model
            .entities
            .extend(entities.map(|entity| (entity, [Some(false); 5])));

        let report = watch(&mut world, FRAMES, |world| {
            (0..random.usize(..60)).for_each(|_| step(world, &mut model, &kinds, &mut random));
            model.end_frame();
        });

        for (place, kind) in kinds.iter().enumerate() {
            let seen = report
                .components()
                .iter()
                .find(|it| it.name() == kind.name)
                .unwrap();
            let rows = model.entities.values().filter(|has| has[place].is_some());
            let share = model.written[place] as f64 / model.rows[place] as f64;
            assert_eq!(seen.rows(), rows.count());
            assert_eq!(seen.written_share(), (place != UNTRACKED).then_some(share));
            assert_eq!(
                seen.moves_per_frame(),
                model.moves[place] as f64 / FRAMES as f64
            );
        }
    });
}

#[test]
fn clustering_runs_from_random_rows_to_one_block() {
    let score = |rows: &mut dyn FnMut() -> Vec<usize>| {
        let (mut world, entities) = crowd::<Plain>(16_000);
        let report = watch(&mut world, 5, |world| {
            for row in rows() {
                world.get_mut::<Plain>(entities[row]).unwrap().bump();
            }
        });
        report.component::<Plain>().unwrap().clustering()
    };
    let mut random = Rng::with_seed(3);
    for count in [100, 4_000] {
        let scattered = score(&mut || (0..count).map(|_| random.usize(..16_000)).collect());
        assert!(scattered.unwrap() < 0.05, "{scattered:?}");
        assert_eq!(score(&mut || (640..640 + count).collect()), Some(1.0));
    }
    for count in [0, 1, 16_000] {
        assert_eq!(score(&mut || (0..count).collect()), None);
    }
}

#[test]
fn inspectors_count_apart_and_leave_other_readers_be() {
    let (mut world, entities) = crowd::<Paged>(100);
    world.clear_trackers();
    let frame = |world: &mut World, row: usize| {
        world.entity_mut(entities[row]).insert((Paged(1), Plain(0)));
    };
    let mut early = Inspector::new(&mut world);
    frame(&mut world, 0);
    let mut late = Inspector::new(&mut world);
    frame(&mut world, 1);
    let figures = |inspector: &mut Inspector, world: &World| {
        inspector.sample(world);
        let report = inspector.report(world);
        let paged = report.component::<Paged>().unwrap();
        (paged.written_share().unwrap(), paged.moves_per_frame())
    };
    assert_eq!(figures(&mut early, &world), (0.02, 2.0));
    assert_eq!(figures(&mut late, &world), (0.01, 1.0));

    drop(late);
    frame(&mut world, 2);
    assert_eq!(figures(&mut early, &world), (0.015, 1.5));
    let mut changed = world.query_filtered::<(), Changed<Paged>>();
    assert_eq!(changed.iter(&world).count(), 3);
}

#[test]
fn a_system_can_keep_the_inspector() {
    fn write(mut all: Query<&mut Plain>) {
        all.iter_mut().take(5).for_each(|mut value| value.bump());
    }

    let (mut world, _) = crowd::<Plain>(100);
    let (sender, shares) = std::sync::mpsc::channel();
    let inspect = move |world: &World, mut inspector: Local<Inspector>| {
        inspector.sample(world);
        let share = inspector
            .report(world)
            .component::<Plain>()
            .unwrap()
            .written_share();
        sender.send(share).unwrap();
    };
    let mut schedule = Schedule::default();
    schedule.add_systems((write, inspect).chain());
    (0..3).for_each(|_| schedule.run(&mut world));
    assert_eq!(Vec::from_iter(shares.try_iter()), [Some(0.05); 3]);
}
