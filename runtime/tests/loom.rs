//! Every interleaving of the threads in small programs. It needs `RUSTFLAGS="--cfg loom"`.
#![cfg(loom)]
#![expect(unsafe_code, reason = "loom's cells, which report races")]

use std::sync::Arc;

use loom::{cell::UnsafeCell, thread};
use pagemark::{Threading, prelude::*};

fn spawn(work: impl FnOnce() + Send + 'static) -> thread::JoinHandle<()> {
    let roomy = thread::Builder::new().stack_size(1 << 16);
    roomy.spawn(work).unwrap()
}

fn check(program: fn()) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(3);
    model.check(move || spawn(program).join().unwrap());
}

/// A number that loom refuses to have touched by two threads in no order.
#[derive(Clone, Default)]
struct Racy(Arc<UnsafeCell<u32>>);

// SAFETY: loom panics before any access that is a race.
unsafe impl Send for Racy {}
// SAFETY: as above.
unsafe impl Sync for Racy {}

impl Racy {
    fn get(&self) -> u32 {
        // SAFETY: as above.
        self.0.with(|number| unsafe { *number })
    }

    fn push_digit(&self, digit: u32) {
        // SAFETY: as above.
        self.0
            .with_mut(|number| unsafe { *number = *number * 10 + digit });
    }
}

fn threaded<M>(systems: impl IntoScheduleConfigs<pagemark::ScheduleSystem, M>) -> Schedule {
    let mut schedule = Schedule::default();
    schedule
        .set_threading(Threading::Always)
        .add_systems(systems);
    schedule
}

#[test]
fn wait_reclaimed_follows_every_drop() {
    #[derive(Component)]
    #[component(reclaim)]
    struct Handle(Racy, u32);

    impl Drop for Handle {
        fn drop(&mut self) {
            self.0.push_digit(self.1);
        }
    }

    check(|| {
        let (mut world, dropped) = (World::new(), Racy::default());
        for digit in [1, 2] {
            world.spawn(Handle(dropped.clone(), digit)).despawn();
        }
        world.wait_reclaimed();
        assert_eq!(dropped.get(), 12);
        world.spawn(Handle(dropped.clone(), 3));
        drop(world);
        assert_eq!(dropped.get(), 123);
    });
}

#[test]
fn systems_that_conflict_keep_their_order() {
    #[derive(Resource, Default)]
    struct Digits<const WHICH: u8>(Racy);

    fn push<const WHICH: u8, const DIGIT: u32>(digits: ResMut<Digits<WHICH>>) {
        digits.0.push_digit(DIGIT);
    }

    fn join(first: Res<Digits<0>>, second: ResMut<Digits<1>>) {
        second.0.push_digit(first.0.get() % 10);
    }

    check(|| {
        let mut world = World::new();
        world.init_resource::<Digits<0>>();
        world.init_resource::<Digits<1>>();
        threaded((push::<0, 1>, push::<1, 2>, push::<0, 3>, join)).run(&mut world);
        assert_eq!(world.resource::<Digits<0>>().0.get(), 13);
        assert_eq!(world.resource::<Digits<1>>().0.get(), 23);
    });
}

#[test]
fn ids_are_those_of_the_serial_order() {
    #[derive(Component)]
    struct Maker(u8);

    fn make<const MAKER: u8>(mut commands: Commands, _: Local<u8>) {
        commands.spawn(Maker(MAKER));
        thread::yield_now();
        commands.spawn(Maker(MAKER));
    }

    check(|| {
        let mut world = World::new();
        threaded((make::<0>, make::<1>, make::<2>)).run(&mut world);
        let mut made = world.query::<(Entity, &Maker)>();
        let mut made = Vec::from_iter(made.iter(&world).map(|(id, maker)| (id, maker.0)));
        made.sort();
        assert!(made.iter().map(|it| it.1).eq([0, 0, 1, 1, 2, 2]));
    });
}

#[test]
fn readers_of_one_log_each_get_every_message_once() {
    #[derive(Message)]
    struct Digit(u32);

    check(|| {
        let (mut world, heard) = (World::new(), [(); 2].map(|()| Racy::default()));
        let [first, second] = heard.clone().map(|heard| {
            move |mut digits: MessageReader<Digit>| {
                digits.read().take(1).for_each(|it| heard.push_digit(it.0));
            }
        });
        let mut schedule = threaded((first, second));
        world.write_message(Digit(1));
        world.write_message(Digit(2));
        for _ in 0..2 {
            schedule.run(&mut world);
            (0..3).for_each(|_| world.clear_trackers());
        }
        assert_eq!(heard.map(|it| it.get()), [12, 12]);
    });
}

#[test]
fn an_index_catches_up_once_and_before_any_thread_reads_it() {
    #[derive(Component)]
    struct Counted(Racy);

    struct Counting;

    impl Indexer<Counted> for Counting {
        type Key = ();
        type Kind = Hashed;

        fn key(counted: &Counted) {
            counted.0.push_digit(1);
        }
    }

    check(|| {
        let (mut world, calls) = (World::new(), Racy::default());
        // An index is made under a `OnceLock`, whose ordering loom cannot see.
        _ = world.index_filtered::<Counted, (), Counting>();
        world.spawn(Counted(calls.clone()));
        let world = Arc::new(world);
        let look_up = move || {
            let index = world.index_filtered::<Counted, (), Counting>();
            assert_eq!((index.get(&()).len(), calls.get()), (1, 1));
        };
        let other = spawn(look_up.clone());
        look_up();
        other.join().unwrap();
    });
}

#[derive(Component)]
struct Row(Racy);

fn two_rows() -> (World, [Racy; 2]) {
    let (mut world, rows) = (World::new(), [(); 2].map(|()| Racy::default()));
    world.spawn_batch(rows.clone().map(Row));
    (world, rows)
}

/// The first loop's helper may come in time, during the second loop, or after both.
#[test]
fn a_parallel_loop_ends_after_its_helpers_however_late_they_start() {
    check(|| {
        let (world, rows) = two_rows();
        for (digit, expected) in [(1, 1), (2, 12)] {
            world.query::<&Row>().par_iter(&world).for_each(|row| {
                thread::yield_now();
                row.0.push_digit(digit);
            });
            assert_eq!(rows.each_ref().map(Racy::get), [expected; 2]);
        }
    });
}

#[test]
fn a_panic_leaves_a_parallel_loop_only_after_its_helpers() {
    check(|| {
        let (world, rows) = two_rows();
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            world.query::<&Row>().par_iter(&world).for_each(|row| {
                thread::yield_now();
                row.0.push_digit(1);
                std::panic::resume_unwind(Box::new("planted"));
            });
        }));
        assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"planted"));
        assert_eq!(rows[0].get(), 1);
        // Loom objects if a helper can still reach this row.
        rows[1].0.with_mut(|_| ());
    });
}
