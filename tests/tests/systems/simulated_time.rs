//! Systems that begin outside simulated time, and later run inside it.

use crate::support::*;
use pagemark::{all::ScheduleLabel, prelude::*};
use pagemark_tests::panic_message;

/// Runs `work` in simulated time.
fn inside<T: Send + 'static>(
    world: &mut World,
    work: impl Fn(&mut World) -> T + Send + 'static,
) -> T {
    let (results, notes) = Notes::pair();
    let system = move |world: &mut World| notes.push(work(world));
    Schedule::rewindable().add_systems(system).run(world);
    results.take().remove(0)
}

fn news(mut pings: MessageReader<Ping>, added: Query<&A, Added<A>>) -> (Vec<u64>, Vec<u64>) {
    let pings = pings.read().map(|ping| ping.0).collect();
    (pings, added.iter().map(|a| a.0).collect())
}

fn announce(world: &mut World, number: u64) {
    world.write_message(Ping(number));
    world.spawn(A(number));
}

#[test]
fn a_registered_system_is_rewound_from_its_first_run_inside() {
    let mut world = World::new();
    let id = world.register_system(news);
    announce(&mut world, 1);
    assert_eq!(world.run_system(id).unwrap(), (vec![1], vec![1]));
    announce(&mut world, 2);
    let first = world.checkpoint();
    let run = |world: &mut World| inside(world, move |world| world.run_system(id).unwrap());

    for _ in 0..3 {
        assert_eq!(run(&mut world), (vec![2], vec![2]));
        announce(&mut world, 3);
        let second = world.checkpoint();
        for _ in 0..2 {
            assert_eq!(run(&mut world), (vec![3], vec![3]));
            (0..3).for_each(|_| world.clear_trackers());
            world.rewind(second).unwrap();
        }
        world.rewind(first).unwrap();
    }
}

#[test]
fn a_reader_that_came_in_from_an_undone_branch_misses_nothing() {
    let mut world = World::new();
    let id = world.register_system(news);
    announce(&mut world, 1);
    let before = world.checkpoint();
    announce(&mut world, 2);
    world.run_system(id).unwrap();
    let run = |world: &mut World| inside(world, move |world| world.run_system(id).unwrap());
    assert_eq!(run(&mut world), (vec![], vec![]));

    world.rewind(before).unwrap();
    announce(&mut world, 3);
    assert_eq!(run(&mut world), (vec![3], vec![3]));
}

#[test]
fn so_is_a_nested_schedule_with_its_conditions() {
    #[derive(Resource)]
    struct Inner(Schedule);

    fn run_inner(world: &mut World) {
        world.resource_scope(|world, mut inner: Mut<Inner>| inner.0.run(world));
    }

    let (seen, notes) = Notes::pair();
    let read = move |mut pings: MessageReader<Ping>| notes.push(pings.read().count());
    let mut world = World::new();
    world.insert_resource(Inner(schedule(read.run_if(resource_removed::<Open>))));
    world.insert_resource(Open);
    run_inner(&mut world);
    world.remove_resource::<Open>();
    world.write_message(Ping(0));

    let before = world.checkpoint();
    for _ in 0..2 {
        inside(&mut world, run_inner);
        inside(&mut world, run_inner);
        assert_eq!(seen.take(), [1]);
        world.rewind(before).unwrap();
    }
}

#[test]
fn a_system_whose_first_run_was_undone_starts_afresh_outside() {
    for is_resumed in [false, true] {
        let mut world = World::new();
        announce(&mut world, 1);
        if is_resumed {
            world.resume_simulation();
        }
        let id = world.register_system(news);
        let before = world.checkpoint();
        inside(&mut world, move |world| world.run_system(id).unwrap());
        world.rewind(before).unwrap();

        assert_eq!(world.run_system(id).unwrap(), (vec![1], vec![1]));
        announce(&mut world, 2);
        assert_eq!(world.run_system(id).unwrap(), (vec![2], vec![2]));
    }
}

#[test]
fn a_nested_schedule_whose_first_run_was_undone_hears_of_removals_outside() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Inner;

    for is_rebuilt_outside in [false, true] {
        let (seen, notes) = Notes::pair();
        let (mut world, mut inner) = (World::new(), Schedule::new(Inner));
        inner.add_systems(move |mut gone: RemovedComponents<A>| notes.push(gone.read().count()));
        world.add_schedule(inner);
        let before = world.checkpoint();
        inside(&mut world, |world| world.run_schedule(Inner));
        if is_rebuilt_outside {
            world.schedule_scope(Inner, |world, inner| {
                inner.add_systems(|| {}).initialize(world).unwrap();
            });
        }
        world.rewind(before).unwrap();

        world.run_schedule(Inner);
        world.spawn(A(0)).despawn();
        world.run_schedule(Inner);
        assert_eq!(seen.take(), [0, 0, 1]);
    }
}

#[test]
fn a_reader_of_removals_is_refused_inside_and_loses_nothing() {
    let mut world = World::new();
    let id = world.register_system(|mut gone: RemovedComponents<A>| gone.read().count());
    world.run_system(id).unwrap();
    world.spawn(A(0)).despawn();
    let message = panic_message(|| inside(&mut world, move |world| world.run_system(id).is_ok()));
    assert_mentions(&message, &["`RemovedComponents`", "a second time"]);
    assert_eq!(world.run_system(id).unwrap(), 1);
}

#[test]
fn the_conditions_of_a_resumed_simulation_go_on_as_if_they_had_been_checked() {
    let (seen, notes) = Notes::pair();
    let mut world = World::new();
    world.insert_resource(Open);
    world.resume_simulation();
    let mut simulation = Schedule::rewindable();
    simulation.add_systems((
        |world: &mut World| _ = world.remove_resource::<Open>(),
        notes.system("set up").run_if(run_once),
        notes.system("closed").run_if(resource_removed::<Open>),
        notes
            .system("never there")
            .run_if(resource_changed_or_removed::<Score>),
    ));

    let before = world.checkpoint();
    for _ in 0..2 {
        simulation.run(&mut world);
        assert_eq!(seen.take(), ["closed"]);
        world.rewind(before).unwrap();
        world.insert_resource(Open);
    }
    schedule(notes.system("drawn").run_if(run_once)).run(&mut world);
    assert_eq!(seen.take(), ["drawn"]);
}
