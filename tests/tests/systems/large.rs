//! Schedules of thousands of systems, in every shape.

use pagemark::{ScheduleConfigs, ScheduleSystem, Threading, prelude::*};
use pagemark_tests::heap;

#[derive(Resource, Default)]
struct Runs(usize);

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Set(usize);

type Systems = ScheduleConfigs<ScheduleSystem>;

fn read(_: Res<Runs>) {}

fn count(mut runs: ResMut<Runs>) {
    runs.0 += 1;
}

fn folded(systems: usize, step: impl Fn(Systems, usize) -> Systems) -> Systems {
    (1..systems).fold(count.into_configs(), step)
}

/// Adds a number of systems that is proportional to its second argument.
type Shape = fn(&mut Schedule, usize);

const SHAPES: [(&str, Shape); 6] = [
    ("a folded chain", |schedule, systems| {
        schedule.add_systems(folded(systems, |all, _| (all, count).chain()));
    }),
    ("nested conditions", |schedule, systems| {
        schedule.add_systems(folded(systems, |all, _| (all, count).run_if(|| true)));
    }),
    ("one set after another", |schedule, systems| {
        for _ in 0..systems {
            schedule.add_systems((read.in_set(Set(0)), read.after(Set(0))));
        }
    }),
    ("nested sets", |schedule, systems| {
        for depth in 0..systems {
            schedule.configure_sets(Set(depth + 1).in_set(Set(depth)));
            schedule.add_systems(read.in_set(Set(depth)));
        }
    }),
    ("a set with many conditions", |schedule, systems| {
        for _ in 0..systems {
            schedule.configure_sets(Set(0).run_if(|| true));
            schedule.add_systems(read.in_set(Set(0)));
        }
    }),
    ("readers and then writers", |schedule, systems| {
        (0..systems).for_each(|_| _ = schedule.add_systems(read));
        (0..systems).for_each(|_| _ = schedule.add_systems(count));
    }),
];

fn world() -> World {
    let mut world = World::new();
    world.init_resource::<Runs>();
    world
}

#[test]
fn the_bytes_of_building_and_rebuilding_grow_as_the_systems_do() {
    for (name, shape) in SHAPES {
        let [few, many] = [500, 4_000].map(|systems| {
            let (mut world, mut schedule) = (world(), Schedule::default());
            let build_twice = || {
                shape(schedule.set_threading(Threading::Always), systems);
                schedule.run(&mut world);
                schedule.add_systems(read).run(&mut world);
            };
            heap::bytes_asked(build_twice).1
        });
        assert!(many < few * 10, "{name}: {few} and {many} bytes");
    }
}

#[test]
fn deep_tuples_do_not_overflow_the_stack() {
    let deep = || folded(30_000, |all, _| (all, count).chain());
    drop(deep());
    let mut world = world();
    Schedule::default().add_systems(deep()).run(&mut world);
    assert_eq!(world.resource::<Runs>().0, 30_000);
}

#[test]
fn any_one_of_many_nested_conditions_stops_the_systems_inside_it() {
    #[derive(Resource)]
    struct Closed(usize);

    for threading in [Threading::Never, Threading::Always] {
        let (mut world, mut schedule) = (world(), Schedule::default());
        let nest = |all, depth| (all, count).run_if(move |it: Res<Closed>| it.0 != depth);
        schedule
            .set_threading(threading)
            .add_systems(folded(40, nest));
        for closed in (1..40).chain((1..40).rev()) {
            world.insert_resource(Closed(closed));
            world.insert_resource(Runs(0));
            if closed % 10 == 0 {
                schedule.add_systems(read);
            }
            schedule.run(&mut world);
            assert_eq!(world.resource::<Runs>().0, 39 - closed);
        }
    }
}
