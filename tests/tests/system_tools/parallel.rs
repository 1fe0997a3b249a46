//! `ParallelCommands`, against `Commands` in a serial loop.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use pagemark::all::*;
use pagemark_tests::{for_each_seed, panic_message};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Health, Seen, new_world, seen};

#[derive(Component)]
struct Row(u32);

#[derive(Component)]
struct Follows(Entity);

fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
}

/// A world with some ids to reuse.
fn world_of(rows: u32) -> World {
    let mut world = new_world();
    let spare: Vec<_> = world.spawn_batch((0..9).map(Health)).collect();
    world.spawn_batch((0..rows).map(Row));
    world.despawn_batch(spare);
    world
}

type Outcome = (Vec<(Entity, u32, Option<Entity>)>, Vec<u32>);

fn outcome(world: &World) -> Outcome {
    let mut all = world.query::<(Entity, &Health, Option<&Follows>)>();
    let rows = all
        .iter(world)
        .map(|(id, health, to)| (id, health.0, to.map(|it| it.0)));
    (rows.collect(), seen(world).to_vec())
}

fn act(commands: &mut Commands, seed: u64, key: u32) {
    let mut rng = fastrand::Rng::with_seed(seed << 32 | u64::from(key));
    if rng.u8(..4) == 0 {
        thread::yield_now();
    }
    match rng.u8(..8) {
        0 => _ = commands.spawn(Health(key)),
        1 => _ = commands.spawn_empty().reborrow().insert(Health(key)),
        2 => commands.spawn(Health(key)).despawn(),
        3 => {
            let leader = commands.spawn(Health(key)).id();
            commands.spawn((Health(key), Follows(leader)));
            commands.get_entity(leader).unwrap().insert(Follows(leader));
        }
        4 => commands.entity(Entity::PLACEHOLDER).try_despawn(),
        5 => commands.queue(move |world: &mut World| world.resource_mut::<Seen>().0.push(key)),
        _ => {}
    }
}

#[test]
fn commands_and_ids_are_those_of_a_serial_loop_on_any_threads() {
    let pools = [1, 2, 5].map(pool);
    for_each_seed(20, |mut rng| {
        let (seed, size) = (rng.u64(..1 << 30), rng.usize(1..6));
        let serial = move |rows: Query<&Row>, mut commands: Commands| {
            for pass in [1000, 2000] {
                act(&mut commands, seed, pass);
                for Row(outer) in &rows {
                    act(&mut commands, seed, pass + outer);
                    for Row(inner) in rows.iter().filter(|_| outer % 7 == 3) {
                        act(&mut commands, seed, pass * outer + inner);
                    }
                    act(&mut commands, seed, pass + outer + 500);
                }
            }
        };
        let parallel = move |rows: Query<&Row>, commands: ParallelCommands| {
            let act = |key| commands.command_scope(|mut commands| act(&mut commands, seed, key));
            for pass in [1000, 2000] {
                act(pass);
                rows.par_iter().batch_size(size).for_each(|Row(outer)| {
                    act(pass + outer);
                    if outer % 7 == 3 {
                        rows.par_iter()
                            .for_each(|Row(inner)| act(pass * outer + inner));
                    }
                    act(pass + outer + 500);
                });
            }
        };
        let run = |middle: ScheduleConfigs<ScheduleSystem>| {
            let (mut world, mut schedule) = (world_of(24), Schedule::default());
            let other = |mut commands: Commands| _ = commands.spawn(Health(0));
            schedule
                .add_systems((other, middle, other))
                .set_threading(Threading::Always);
            (0..2).for_each(|_| schedule.run(&mut world));
            outcome(&world)
        };
        let expected = run(serial.into_configs());
        assert_eq!(run(parallel.into_configs()), expected);
        for pool in &pools {
            assert_eq!(pool.install(|| run(parallel.into_configs())), expected);
        }
    });
}

#[test]
fn the_parameters_of_one_system_take_ids_in_the_serial_order() {
    let serial = |rows: Query<&Row>, mut a: Commands, mut b: Commands, mut plain: Commands| {
        let first = plain.spawn(Health(0)).id();
        for Row(row) in &rows {
            a.spawn((Health(*row), Follows(first)));
            b.spawn(Health(row + 100));
        }
        plain.spawn(Health(1));
    };
    let parallel =
        |rows: Query<&Row>, a: ParallelCommands, b: ParallelCommands, mut plain: Commands| {
            let first = plain.spawn(Health(0)).id();
            let last = Mutex::new(first);
            rows.par_iter().for_each(|Row(row)| {
                a.command_scope(|mut a| {
                    assert!(a.get_entity(first).is_ok());
                    a.spawn((Health(*row), Follows(first)));
                });
                let id = b.command_scope(|mut b| b.spawn(Health(row + 100)).id());
                *last.lock().unwrap() = id;
            });
            assert!(plain.get_entity(last.into_inner().unwrap()).is_ok());
            plain.spawn(Health(1));
        };
    let [mut expected, mut found] = [200; 2].map(world_of);
    expected.run_system_once(serial).unwrap();
    pool(3).install(|| found.run_system_once(parallel)).unwrap();
    assert_eq!(outcome(&found), outcome(&expected));
}

#[test]
fn a_spawn_whose_id_nobody_asks_for_does_not_wait_for_other_threads() {
    let system = |rows: Query<&Row>, commands: ParallelCommands| {
        let (later_is_done, began) = (AtomicBool::new(false), Instant::now());
        rows.par_iter().batch_size(1).for_each(|&Row(row)| {
            while row == 0 && !later_is_done.load(SeqCst) {
                assert!(
                    began.elapsed() < Duration::from_secs(60),
                    "the later row waits"
                );
                thread::yield_now();
            }
            commands.command_scope(|mut it| _ = it.spawn_empty().insert(Health(row)));
            later_is_done.store(true, SeqCst);
        });
    };
    let mut world = world_of(2);
    pool(2).install(|| world.run_system_once(system)).unwrap();
    assert_eq!(
        Vec::from_iter(outcome(&world).0.iter().map(|it| it.1)),
        [0, 1]
    );
}

fn spawn_with_ids(rows: Query<&Row>, commands: ParallelCommands) {
    rows.par_iter().for_each(|&Row(row)| {
        commands.command_scope(|mut it| it.spawn(Health(row)).id());
    });
}

#[test]
fn a_busy_pool_leaves_the_loop_to_the_calling_thread() {
    let (pool, (release, released)) = (pool(2), mpsc::channel::<()>());
    let (started, has_started) = mpsc::channel();
    pool.spawn(move || {
        started.send(()).unwrap();
        released.recv().unwrap();
    });
    has_started.recv().unwrap();
    let mut world = world_of(50);
    pool.install(|| world.run_system_once(spawn_with_ids))
        .unwrap();
    release.send(()).unwrap();
    assert_eq!(world.entity_count(), 100);
}

#[test]
fn an_earlier_row_can_use_the_threads_that_wait_for_it() {
    let system = |rows: Query<&Row>, commands: ParallelCommands| {
        rows.par_iter().for_each(|&Row(row)| {
            rayon::broadcast(|_| thread::yield_now());
            commands.command_scope(|mut it| it.spawn(Health(row)).id());
        });
    };
    let [mut expected, mut found] = [20; 2].map(world_of);
    pool(1)
        .install(|| expected.run_system_once(spawn_with_ids))
        .unwrap();
    pool(3).install(|| found.run_system_once(system)).unwrap();
    assert_eq!(outcome(&found), outcome(&expected));
}

#[test]
fn a_row_that_panics_frees_the_waiting_threads_and_no_command_applies() {
    let system = |rows: Query<&Row>, commands: ParallelCommands, mut runs: Local<u32>| {
        *runs += 1;
        rows.par_iter().for_each(|&Row(row)| {
            commands.command_scope(|mut it| {
                _ = it.spawn(Health(row)).id();
                assert!(row != 5 || *runs != 1, "bad row");
            });
        });
    };
    let (mut world, mut schedule) = (world_of(50), Schedule::default());
    schedule.add_systems(system);
    pool(3).install(|| {
        assert_eq!(panic_message(|| schedule.run(&mut world)), "bad row");
        assert_eq!(world.entity_count(), 50);
        schedule.run(&mut world);
    });
    assert_eq!(world.entity_count(), 100);
}

#[test]
fn a_replay_on_threads_spawns_the_same_ids() {
    let (mut world, mut schedule) = (world_of(50), Schedule::rewindable());
    schedule.add_systems(spawn_with_ids);
    let before = world.checkpoint();
    pool(3).install(|| schedule.run(&mut world));
    let first = outcome(&world);
    world.rewind(before).unwrap();
    pool(2).install(|| schedule.run(&mut world));
    assert_eq!(outcome(&world), first);
}
