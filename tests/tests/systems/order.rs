//! The serial order, conditions, and where commands apply.

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::{for_each_seed, panic_message};

fn spawn(mut commands: Commands) {
    commands.spawn(A(0));
}

/// A system that notes how many `A`s there are.
fn counter(notes: &Notes<usize>) -> impl FnMut(Query<&A>) + use<> {
    let notes = notes.share();
    move |all| notes.push(all.iter().len())
}

#[test]
fn the_earliest_added_system_that_may_run_goes_next() {
    for_each_seed(200, |mut rng| {
        let count = rng.u8(1..12);
        let mut ranks: Vec<u8> = (0..count).collect();
        rng.shuffle(&mut ranks);
        let pairs = (0..count * 2).map(|_| (rng.u8(..count), rng.u8(..count)));
        let edges: Vec<_> = pairs
            .filter(|&(a, b)| ranks[a as usize] < ranks[b as usize])
            .collect();

        let (order, notes) = Notes::pair();
        let mut schedule = Schedule::default();
        for system in 0..count {
            schedule.add_systems(notes.system(system).in_set(Set(system)));
        }
        for &(first, second) in &edges {
            schedule.configure_sets(Set(first).before(Set(second)));
        }
        schedule.run(&mut World::new());

        let mut expected = Vec::new();
        while let Some(next) = (0..count).find(|system| {
            let waits = |(first, second): &(u8, u8)| second == system && !expected.contains(first);
            !expected.contains(system) && !edges.iter().any(waits)
        }) {
            expected.push(next);
        }
        assert_eq!(order.take(), expected);
    });
}

#[test]
fn commands_apply_at_edges_before_exclusive_systems_and_at_the_end() {
    let (seen, notes) = Notes::pair();
    let (shared, exclusive) = (notes.share(), notes.share());
    let mut schedule = schedule((
        spawn,
        counter(&notes),
        move |world: &World| shared.push(count::<A>(world)),
        counter(&notes).after(Set(1)),
        |commands: Commands| spawn(commands),
        (move |world: &mut World| exclusive.push(count::<A>(world)))
            .run_if(|all: Query<&A>| all.iter().len() == 2),
        |commands: Commands| spawn(commands),
        counter(&notes),
    ));
    // The edge runs through a set that has no system.
    schedule.configure_sets(Set(1).after(spawn));
    let mut world = World::new();
    schedule.run(&mut world);
    assert_eq!((seen.take(), count::<A>(&world)), (vec![0, 0, 1, 2, 2], 3));
}

#[test]
fn a_condition_sees_the_commands_of_what_its_system_follows() {
    let (seen, notes) = Notes::pair();
    schedule((spawn, counter(&notes).run_if(any_with_component::<A>)).chain())
        .run(&mut World::new());
    assert_eq!(seen.take(), [1]);
}

#[test]
fn a_shared_condition_is_checked_once_before_its_first_system() {
    let close = |mut commands: Commands| commands.remove_resource::<Open>();
    let (seen, notes) = Notes::pair();
    let mut schedule = schedule((close, counter(&notes)).chain().in_set(Set(0)));
    schedule.configure_sets((
        Set(0).in_set(Set(1)),
        Set(1).run_if(resource_exists::<Open>),
    ));
    schedule.configure_sets(Set(9).run_if(|| -> bool { panic!("it guards nothing") }));
    let mut world = World::new();
    world.insert_resource(Open);
    (0..2).for_each(|_| schedule.run(&mut world));
    assert_eq!(seen.take(), [0]);
}

#[test]
fn the_resource_conditions_follow_its_life() {
    let (seen, notes) = Notes::pair();
    let mut schedule = schedule((
        notes.system("added").run_if(resource_added::<Score>),
        notes
            .system("changed")
            .run_if(resource_exists_and_changed::<Score>),
        notes
            .system("one")
            .run_if(resource_exists_and_equals(Score(1))),
        notes
            .system("two")
            .run_if(resource_exists::<Score>.and_then(resource_equals(Score(2)))),
        notes.system("removed").run_if(resource_removed::<Score>),
        notes.system("never").run_if(|_: Single<&A>| true),
    ));
    let mut world = World::new();
    let mut after = |edit: fn(&mut World)| {
        edit(&mut world);
        schedule.run(&mut world);
        seen.take().join(" ")
    };
    assert_eq!(after(|_| {}), "");
    assert_eq!(
        after(|world| world.insert_resource(Score(1))),
        "added changed one"
    );
    assert_eq!(
        after(|world| world.insert_resource(Score(2))),
        "changed two"
    );
    assert_eq!(after(|_| {}), "two");
    assert_eq!(
        after(|world| _ = world.remove_resource::<Score>()),
        "removed"
    );
    assert_eq!(after(|_| {}), "");
}

#[test]
fn systems_added_later_leave_the_state_of_the_others() {
    let (seen, notes) = Notes::pair();
    let late = counter(&notes);
    let mut schedule = schedule(
        (move |mut runs: Local<usize>| {
            *runs += 10;
            notes.push(*runs);
        })
        .in_set(Set(0)),
    );
    let mut world = World::new();
    schedule.run(&mut world);
    schedule.add_systems(late.before(Set(0))).run(&mut world);
    schedule.add_systems(|| {}).run(&mut world);
    assert_eq!(seen.take(), [10, 0, 20, 0, 30]);
}

#[test]
fn a_cycle_is_named_without_the_bystanders() {
    fn egg() {}
    fn hen() {}
    let mut cyclic = schedule((
        spawn.after(hen),
        egg.in_set(Set(1)).after(hen),
        hen.after(Set(1)),
    ));
    let message = panic_message(|| cyclic.run(&mut World::new()));
    assert_mentions(
        &message,
        &[
            "cycle",
            "egg` -> set `Set(1)` -> `",
            "hen` -> `",
            "remove one",
        ],
    );
    assert!(!message.contains("spawn"));

    let error = schedule(egg.before(egg)).initialize(&mut World::new());
    assert_mentions(&error.unwrap_err().to_string(), &["egg` -> `"]);
    let mut nested = Schedule::default();
    nested.configure_sets((Set(0).in_set(Set(1)), Set(1).in_set(Set(0))));
    let error = nested.initialize(&mut World::new()).unwrap_err();
    assert_mentions(&error.to_string(), &["`Set(0)` -> set `Set(1)`"]);
}

#[test]
fn a_schedule_can_be_a_resource_that_a_system_runs() {
    #[derive(Resource)]
    struct Inner(Schedule);

    let mut world = World::new();
    world.insert_resource(Inner(schedule(spawn)));
    let thrice = |world: &mut World| {
        world
            .resource_scope(|world, mut inner: Mut<Inner>| (0..3).for_each(|_| inner.0.run(world)));
    };
    schedule((spawn, thrice)).run(&mut world);
    assert_eq!(count::<A>(&world), 4);
}
