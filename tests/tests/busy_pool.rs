//! A pool that is busy with other jobs holds nobody up. This blocks the global pool and needs it
//! not to have started, so one test alone uses that pool.

use pagemark::{Threading, prelude::*};
use pagemark_tests::{heap, panic_message};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Barrier, mpsc};
use std::{thread, time::Duration};

pagemark_tests::check_layouts!();

#[derive(Component)]
struct Count<const WHICH: u8>(usize);

fn world(rows: usize) -> World {
    let mut world = World::new();
    world.spawn_batch((0..rows).map(|_| (Count::<0>(0), Count::<1>(0))));
    world
}

fn pool(threads: usize) -> ThreadPool {
    let builder = ThreadPoolBuilder::new().num_threads(threads);
    builder.build().unwrap()
}

/// Turns a hang into a failure.
fn must_end(test: fn()) {
    let (running, ended) = mpsc::channel::<()>();
    let test = thread::spawn(move || {
        let _running = running;
        test();
    });
    let outcome = ended.recv_timeout(Duration::from_secs(120));
    assert_eq!(outcome, Err(mpsc::RecvTimeoutError::Disconnected));
    test.join().unwrap();
}

/// Keeps `threads` threads of the current pool busy until the result is dropped.
fn occupy(threads: usize) -> Vec<mpsc::Sender<()>> {
    let occupy_one = |_| {
        let ((hold, released), (start, started)) = (mpsc::channel(), mpsc::channel());
        rayon::spawn(move || {
            start.send(()).unwrap();
            _ = released.recv();
        });
        started.recv().unwrap();
        hold
    };
    (0..threads).map(occupy_one).collect()
}

fn raise<const WHICH: u8>(mut counts: Query<&mut Count<WHICH>>, _: Commands) {
    counts.par_iter_mut().for_each(|mut count| count.0 += 1);
}

/// Runs loops and schedules while `others`, which are all other threads of the pool, are busy.
fn work_beside_busy_threads(others: usize) {
    const FRAMES: usize = 200;
    let (mut world, mut schedule) = (world(20), Schedule::default());
    schedule.set_threading(Threading::Always);
    schedule.add_systems((raise::<0>, raise::<1>));
    let mut counts = world.query::<(&Count<0>, &Count<1>)>();
    let busy = occupy(others);
    for frame in 1..=FRAMES {
        schedule.run(&mut world);
        let right = AtomicUsize::new(0);
        counts.par_iter(&world).for_each(|(first, second)| {
            right.fetch_add(usize::from([first.0, second.0] == [frame; 2]), Relaxed);
        });
        assert_eq!(right.into_inner(), 20);
    }

    // Each task left in the pool's queue would be on the heap.
    let before = heap::held();
    (0..FRAMES).for_each(|_| counts.par_iter(&world).for_each(|_| ()));
    assert_eq!(heap::held(), before);

    let message = panic_message(|| counts.par_iter(&world).for_each(|_| panic!("planted")));
    assert_eq!(message, "planted");

    // The tasks of earlier loops join this one, which cannot end without them.
    let (world, busy) = (self::world(2), std::sync::Mutex::new(busy));
    let both = Barrier::new(2);
    world.query::<&Count<0>>().par_iter(&world).for_each(|_| {
        busy.lock().unwrap().clear();
        both.wait();
    });
}

#[test]
fn the_global_pool_starts_only_for_work_and_is_not_waited_for() {
    must_end(|| {
        for rows in [0, 1] {
            let (world, visits) = (world(rows), AtomicUsize::new(0));
            let mut counts = world.query::<&Count<0>>();
            (counts.par_iter(&world)).for_each(|_| _ = visits.fetch_add(1, Relaxed));
            assert_eq!(visits.into_inner(), rows);
        }
        let started = ThreadPoolBuilder::new().num_threads(3).build_global();
        started.expect("nothing has started the global pool");
        work_beside_busy_threads(3);
    });
}

#[test]
fn a_caller_inside_a_busy_pool_works_alone() {
    must_end(|| pool(3).install(|| work_beside_busy_threads(2)));
}

#[test]
fn tasks_that_are_stuck_in_one_pool_keep_no_help_from_another() {
    must_end(|| {
        let (world, both) = (world(2), Barrier::new(2));
        let counts = || world.query::<&Count<0>>();
        pool(2).install(|| {
            let _busy = occupy(1);
            counts().par_iter(&world).for_each(|_| ());
            let meet = || counts().par_iter(&world).for_each(|_| _ = both.wait());
            // From another thread, as this one would run its own queue while it waits.
            thread::scope(|scope| _ = scope.spawn(|| pool(2).install(meet)));
        });
    });
}

/// Runs a loop of two rows in a pool, and `help` on the thread that is not the caller's.
fn with_a_helper(help: impl Fn() + Sync) {
    let (world, both) = (world(2), Barrier::new(2));
    pool(2).install(|| {
        let caller = thread::current().id();
        world.query::<&Count<0>>().par_iter(&world).for_each(|_| {
            both.wait();
            if thread::current().id() != caller {
                help();
            }
        });
    });
}

#[test]
fn a_waiting_caller_serves_a_helper_that_needs_its_thread() {
    must_end(|| {
        let reached = AtomicUsize::new(0);
        with_a_helper(|| _ = rayon::broadcast(|_| reached.fetch_add(1, Relaxed)));
        assert_eq!(reached.load(Relaxed), 2);
    });
}

#[test]
fn the_panic_of_a_helper_reaches_the_caller() {
    must_end(|| {
        let message = panic_message(|| with_a_helper(|| panic!("planted")));
        assert_eq!(message, "planted");
    });
}
