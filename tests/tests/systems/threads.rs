//! Any number of threads gives the serial result, and never deadlocks.

use crate::support::*;
use fastrand::Rng;
use pagemark::{Threading, prelude::*};
use pagemark_tests::for_each_seed;
use std::sync::{Arc, Barrier, mpsc};
use std::time::Duration;

fn mix(a: u64, b: u64) -> u64 {
    (a ^ b).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23)
}

fn stir<F: QueryFilter + 'static>(salt: u64) -> impl FnMut(Query<&mut A, F>, Commands) {
    move |mut rows, _| {
        rows.par_iter_mut().batch_size(8).for_each(|mut a| {
            if mix(a.0, salt).is_multiple_of(3) {
                a.0 = mix(a.0, salt + 1);
            }
        });
    }
}

fn random_schedule(rng: &mut Rng) -> Schedule {
    let mut schedule = Schedule::default();
    for _ in 0..rng.usize(2..30) {
        let salt = rng.u64(..1 << 60);
        let mut own = Rng::with_seed(salt);
        let mut system = match rng.u8(..11) {
            0 => stir::<With<B>>(salt).into_configs(),
            1 => stir::<Without<B>>(salt).into_configs(),
            2 => stir::<With<Sparse>>(salt).into_configs(),
            // It spawns seldom, so that its first spawn comes while others are running.
            3 | 4 => (move |mut commands: Commands| {
                if own.u8(..6) == 0 {
                    let id = commands.spawn(A(salt)).id();
                    commands.spawn((A(id.to_bits()), B(salt)));
                }
            })
            .into_configs(),
            5 => (move |mut commands: Commands, rows: Query<(Entity, &A), Changed<A>>| {
                for (entity, a) in &rows {
                    match mix(a.0, salt) % 16 {
                        0 => commands.entity(entity).try_despawn(),
                        1 => _ = commands.entity(entity).try_insert(Sparse(a.0)),
                        2 => _ = commands.entity(entity).try_remove::<(B, Sparse)>(),
                        _ => {}
                    }
                }
            })
            .into_configs(),
            6 => (|mut rows: Query<(&mut B, &A), Changed<A>>| {
                rows.iter_mut().for_each(|(mut b, a)| b.0 = mix(b.0, a.0));
            })
            .into_configs(),
            7 => (move |mut rows: Query<&mut Sparse, With<B>>, mut pings: MessageWriter<Ping>| {
                for mut sparse in &mut rows {
                    sparse.0 = mix(sparse.0, salt);
                    pings.write(Ping(sparse.0));
                }
            })
            .into_configs(),
            8 => (|mut pings: MessageReader<Ping>,
                   mut gone: RemovedComponents<B>,
                   mut score: ResMut<Score>| {
                let news = pings
                    .read()
                    .map(|ping| ping.0)
                    .chain(gone.read().map(Entity::to_bits));
                score.0 = news.fold(score.0, mix);
            })
            .into_configs(),
            9 => (|_: Commands| _ = rayon::broadcast(|_| ())).into_configs(),
            _ => (move |world: &mut World| _ = world.spawn(A(salt))).run_if(run_once),
        };
        if rng.u8(..4) == 0 {
            system = system.run_if(move |score: Res<Score>| !mix(score.0, salt).is_multiple_of(3));
        }
        schedule.add_systems(system.in_set(Set(rng.u8(..8))));
    }
    schedule.configure_sets((Set(0), Set(1), Set(2)).chain());
    schedule.configure_sets(Set(3).run_if(any_match_filter::<Changed<B>>));
    schedule
}

/// Every id and value in row order, after each frame.
fn history(mut rng: Rng, threading: Threading) -> Vec<String> {
    let mut world = World::new();
    world.init_resource::<Score>();
    world.spawn_batch((0..100).map(A));
    world.spawn_batch((0..100).map(|n| (A(n), B(n), Sparse(n))));
    let mut schedule = random_schedule(&mut rng);
    schedule.set_threading(threading);
    let mut rows = world.query::<(Entity, &A, Option<&B>, Option<&Sparse>)>();
    let frame = |_| {
        schedule.run(&mut world);
        world.clear_trackers();
        let rows: Vec<_> = rows.iter(&world).collect();
        format!("{:?} {rows:?}", world.resource::<Score>())
    };
    (0..10).map(frame).collect()
}

#[test]
fn one_two_and_eight_threads_give_identical_worlds() {
    for_each_seed(40, |rng| {
        let serial = history(rng.clone(), Threading::Never);
        for threading in [Threading::Always, Threading::Measured] {
            assert!(
                history(rng.clone(), threading) == serial,
                "from outside a pool"
            );
            for threads in [1, 2, 8] {
                let rng = rng.clone();
                assert!(
                    on_threads(threads, || history(rng, threading)) == serial,
                    "{threads} threads"
                );
            }
        }
    });
}

#[test]
fn systems_that_do_not_conflict_run_at_once() {
    fn meet<F: QueryFilter>(barrier: Arc<Barrier>) -> impl FnMut(Query<&mut A, F>) {
        move |mut rows| {
            barrier.wait();
            rows.iter_mut().for_each(|mut a| a.0 += 1);
        }
    }
    let barrier = Arc::new(Barrier::new(2));
    let mut schedule = threaded((
        meet::<With<B>>(barrier.clone()),
        meet::<Without<B>>(barrier),
    ));
    let mut world = World::new();
    let both = [world.spawn(A(0)).id(), world.spawn((A(0), B(0))).id()];
    on_threads(2, || schedule.run(&mut world));
    assert_eq!(both.map(|entity| world.get::<A>(entity).unwrap().0), [1, 1]);
}

#[test]
fn a_later_system_that_spawns_first_still_gets_the_later_id() {
    // Whether the helper starts in time is up to the machine, so this tries until it has.
    let overlapped = (0..500).any(|_| {
        let (started, has_started) = mpsc::channel();
        let (overlap, notes) = Notes::pair();
        let mut schedule = threaded((
            move |mut commands: Commands| {
                notes.push(has_started.recv_timeout(Duration::from_millis(50)).is_ok());
                commands.spawn(A(0));
            },
            move |mut commands: Commands| {
                started.send(()).unwrap();
                commands.spawn(A(1));
            },
        ));
        let mut world = World::new();
        on_threads(2, || schedule.run(&mut world));
        let mut rows = world.query::<(Entity, &A)>();
        let rows: Vec<_> = rows.iter(&world).collect();
        assert!(rows[0].0 < rows[1].0 && rows[0].1 == &A(0));
        overlap.take()[0]
    });
    assert!(overlapped);
}

#[test]
fn get_entity_knows_the_ids_that_slower_earlier_systems_take() {
    let foreseen = World::new().spawn_empty().id();
    let mut schedule = Schedule::default();
    schedule.set_threading(Threading::Always).add_systems((
        |mut commands: Commands| {
            std::thread::sleep(Duration::from_millis(30));
            commands.spawn(A(1));
        },
        move |mut commands: Commands| {
            if let Ok(mut entity) = commands.get_entity(foreseen) {
                entity.insert(B(2));
            }
        },
    ));
    let mut world = World::new();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build();
    pool.unwrap().install(|| schedule.run(&mut world));
    assert!(world.entity(foreseen).contains::<B>());
}
