//! For each feature, `history_bytes` is what checkpoints hold on the heap, and drives a budget.

use std::collections::VecDeque;

use pagemark::{Threading, prelude::*};
use pagemark_tests::heap;

use crate::subjects::*;

#[derive(Message)]
struct Note(#[expect(dead_code, reason = "it only takes room")] [u64; 4]);

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(history)]
struct Room([u64; 4]);

/// `step` must leave the world no larger, apart from its history.
#[track_caller]
fn assert_budget_works(mut world: World, steps: usize, mut step: impl FnMut(&mut World)) {
    let mut step = |world: &mut World| {
        step(world);
        world.clear_trackers();
    };
    (0..4).for_each(|_| step(&mut world));
    let mut kept = VecDeque::with_capacity(2 * steps + 1);
    world.shrink_to_fit();
    let before = heap::held();
    let held = || (heap::held() - before) as f64;
    let assert_all_counted = |world: &mut World| {
        world.shrink_to_fit();
        let share = world.history_bytes() as f64 / held();
        assert!((0.85..1.05).contains(&share), "{share} of {}", held());
    };

    for _ in 0..steps {
        kept.push_back(world.checkpoint());
        step(&mut world);
    }
    let full = world.history_bytes();
    assert!(held() < 2.5 * full as f64, "{full} of {}", held());
    assert_all_counted(&mut world);

    let budget = world.history_bytes() / 2;
    for _ in 0..steps {
        kept.push_back(world.checkpoint());
        step(&mut world);
        while world.history_bytes() > budget && kept.len() > 1 {
            kept.pop_front();
            world.forget_before(kept[0]).unwrap();
        }
        assert!(
            (steps / 4..=steps * 2 / 3).contains(&kept.len()),
            "{}",
            kept.len()
        );
    }
    assert_all_counted(&mut world);

    world.forget_all();
    assert_eq!(world.history_bytes(), 0);
    assert!(held() < full as f64 / 10.0, "{} stay of {full}", held());
}

fn writes<T: Subject>(rows: u32, write: impl Fn(&mut World, Entity)) {
    let mut world = World::new();
    let all = populate::<T>(&mut world, rows);
    assert_budget_works(world, 40, |world| {
        all.iter().for_each(|&it| write(world, it))
    });
}

#[test]
fn old_values() {
    writes::<Small>(1_000, |world, it| set::<Small>(world, it, 1));
    writes::<Sparse>(1_000, |world, it| set::<Sparse>(world, it, 1));
    writes::<Large>(20, |world, it| set::<Large>(world, it, 1));
    writes::<Split>(1_000, |world, it| {
        *world.get_mut::<Split>(it).unwrap().fields().b() = 1
    });
}

#[test]
fn edits_and_removed_values() {
    assert_budget_works(World::new(), 40, |world| {
        for n in 0..200 {
            let mut entity = world.spawn((Paged::new(n), Latest::new(n)));
            entity.insert(Sparse::new(n)).remove::<Latest>();
            entity.despawn();
        }
    });
}

#[test]
fn checkpoints_with_nothing_between() {
    assert_budget_works(World::new(), 2_000, |_| {});
}

#[test]
fn messages() {
    assert_budget_works(World::new(), 80, |world| {
        (0..200).for_each(|_| _ = world.write_message(Note([0; 4])));
    });
}

#[test]
fn unread_removals() {
    let mut schedule = Schedule::rewindable();
    schedule.add_systems(|mut removed: RemovedComponents<Small>| removed.clear());
    assert_budget_works(World::new(), 40, |world| {
        schedule.run(world);
        (0..256).for_each(|n| world.spawn(Small::new(n)).despawn());
    });
}

#[test]
fn the_places_of_systems() {
    let mut schedule = Schedule::rewindable();
    schedule.set_threading(Threading::Never);
    for _ in 0..50 {
        schedule.add_systems(|_: Query<&Small, Changed<Small>>| {});
    }
    assert_budget_works(World::new(), 256, |world| schedule.run(world));
}

#[test]
fn actors_and_their_waits() {
    let waits: [fn(Entity) -> Wait; 3] = [
        |_| Wait::forever(),
        |me| Wait::changed::<Latest>(me).or(Wait::changed::<Small>(me)),
        |_| Wait::key(Room([1; 4])),
    ];
    for wait in waits {
        let mut world = World::new();
        populate::<Latest>(&mut world, 100);
        world.add_actor(move |turn: Turn<Latest>| wait(turn.entity()).or(Wait::rounds(2)));
        assert_budget_works(world, 40, |world| {
            assert_eq!(world.run_round() + world.run_round(), 100)
        });
    }
}

#[test]
fn the_keys_that_actors_watch() {
    let mut world = World::new();
    let all = Vec::from_iter(world.spawn_batch((0..300).map(|_| Room([0; 4]))));
    world.spawn(Latest::new(0));
    world.add_actor(|_: Turn<Latest>| Wait::key(Room([1; 4])));
    assert_budget_works(world, 40, |world| {
        (all.iter()).for_each(|&it| world.get_mut::<Room>(it).unwrap().0[0] += 1);
        world.run_round();
    });
}

#[test]
fn forgetting_gives_the_heap_back_at_once() {
    let mut world = World::new();
    let all = populate::<Large>(&mut world, 16);
    populate::<Latest>(&mut world, 200);
    world.add_actor(|_: Turn<Latest>| Wait::rounds(2));
    let before = heap::held();
    for _ in 0..300 {
        world.checkpoint();
        all.iter().for_each(|&it| set::<Large>(&mut world, it, 1));
        (0..400).for_each(|_| _ = world.write_message(Note([0; 4])));
        world.run_round();
        world.clear_trackers();
    }
    let (newest, full) = (world.checkpoint(), heap::held() - before);
    world.forget_before(newest).unwrap();
    let left = heap::held() - before;
    assert!(left < full / 15, "{left} of {full}");
    assert!(world.history_bytes() < 10_000, "{}", world.history_bytes());
}

#[test]
fn a_rewind_lowers_the_count() {
    let mut world = World::new();
    let all = populate::<Small>(&mut world, 1_000);
    let first = world.checkpoint();
    for _ in 0..20 {
        all.iter().for_each(|&it| set::<Small>(&mut world, it, 1));
        world.checkpoint();
    }
    assert_eq!(world.past(first).unwrap().iter::<Small>().count(), 1_000);
    let full = world.history_bytes();
    world.rewind(first).unwrap();
    assert!(world.history_bytes() < full / 50);
}
