//! Which thread drops what.

use std::thread;

use pagemark::prelude::*;
use pagemark_tests::ledger;

use super::{is_reclaimer, with_reclaimer_stuck};
use crate::subjects::*;

/// Requires that every token so far but `live` has been dropped, and by the reclaimer.
#[track_caller]
fn assert_reclaimed_all_but(live: usize) {
    assert_eq!(ledger::live().len(), live);
    let droppers = ledger::droppers();
    assert!(droppers.iter().all(is_reclaimer), "{droppers:?}");
    assert!(droppers.iter().all(|one| one.id() == droppers[0].id()));
}

fn every_way_out<T: Subject>() {
    let edits: [fn(&mut World, &[Entity]); 5] = [
        |world, all| assert!(world.despawn(all[0])),
        |world, all| assert_eq!(world.despawn_batch([all[1], all[2]]), 2),
        |world, all| _ = world.entity_mut(all[3]).remove::<T>(),
        |world, all| _ = world.entity_mut(all[4]).insert(T::new(0)).insert(T::new(1)),
        |world, all| {
            for field in 0..3 {
                let write = Write {
                    field,
                    by_field: true,
                    number: 0,
                };
                T::write(&mut world.get_mut(all[5]).unwrap(), write);
            }
        },
    ];
    let endings: [fn(&mut World, Checkpoint); 4] = [
        |world, first| world.rewind(first).unwrap(),
        |world, _| {
            let last = world.checkpoint();
            world.forget_before(last).unwrap();
        },
        |world, _| world.forget_all(),
        |world, _| *world = World::new(),
    ];
    for ending in endings.map(Some).into_iter().chain([None]) {
        ledger::reset();
        let mut world = World::new();
        let all = populate::<T>(&mut world, 6);
        let tokens_each = ledger::issued() / 6;
        let first = ending.map(|_| world.checkpoint());
        edits.iter().for_each(|edit| edit(&mut world, &all));
        world.spawn(T::new(0));
        if let Some((ending, first)) = ending.zip(first) {
            ending(&mut world, first);
        }
        world.wait_reclaimed();
        assert_reclaimed_all_but(tokens_each * world.query::<&T>().iter(&world).count());
        drop(world);
        assert_reclaimed_all_but(0);
    }
}

#[test]
fn only_the_reclaimer_drops_reclaim_values() {
    every_way_out::<LatestReclaimed>();
    every_way_out::<Reclaimed>();
    every_way_out::<SplitReclaimed>();
}

#[test]
fn all_worlds_share_one_reclaimer() {
    for value in [Reclaimed::new(0), Reclaimed::new(1)] {
        thread::spawn(|| World::new().spawn(value).despawn())
            .join()
            .unwrap();
    }
    assert_reclaimed_all_but(0);
}

#[test]
fn forgotten_values_are_dropped_by_the_reclaimer() {
    let mut world = World::new();
    let all = populate::<Owner>(&mut world, 2_500);
    world.checkpoint();
    all.iter()
        .for_each(|&entity| set::<Owner>(&mut world, entity, 0));
    world.despawn(all[0]);
    let last = world.checkpoint();
    world.forget_before(last).unwrap();
    world.wait_reclaimed();
    assert_reclaimed_all_but(2_499);
}

/// Forgets 100 MB of old values while the reclaimer is stuck. Returns how many bytes then wait.
fn backlog<T: Subject>(tokens_each: usize) -> usize {
    let mut world = World::new();
    let all = populate::<T>(&mut world, (1_000_000 / size_of::<T>()) as u32);
    let in_world = ledger::live().len();
    let waiting = with_reclaimer_stuck(|| {
        for _ in 0..100 {
            world.checkpoint();
            all.iter()
                .for_each(|&entity| set::<T>(&mut world, entity, 0));
            world.forget_all();
        }
        ledger::live().len() - in_world
    });
    world.wait_reclaimed();
    assert_eq!(ledger::live().len(), in_world);
    waiting / tokens_each * size_of::<T>()
}

#[test]
fn a_world_drops_its_own_history_once_64_mib_are_waiting() {
    let waiting = backlog::<LargerThanAPage>(1);
    assert!((63 << 20..65 << 20).contains(&waiting), "{waiting}");
}

#[test]
fn reclaim_values_wait_however_many_there_are() {
    assert!(backlog::<SplitReclaimed>(2) > 90 << 20);
    assert_reclaimed_all_but(0);
}

#[test]
fn a_reclaimed_value_can_own_a_world() {
    #[derive(Component)]
    #[component(reclaim)]
    struct Nested(#[expect(dead_code, reason = "it is only dropped")] World);

    let mut world = World::new();
    for _ in 0..3 {
        let all = populate::<Reclaimed>(&mut world, 3);
        world.checkpoint();
        world.despawn(all[0]);
        let inner = std::mem::take(&mut world);
        world.spawn(Nested(inner));
    }
    let outermost = world.query::<Entity>().single(&world).unwrap();
    world.despawn(outermost);
    world.wait_reclaimed();
    assert_reclaimed_all_but(0);
}
