//! What history holds on the heap, and what `history_bytes` says of it.

use std::collections::VecDeque;

use pagemark::prelude::*;
use pagemark_tests::{heap, ledger};

use crate::subjects::*;

/// The size of a page of `Large`, which holds 16 of them.
const PAGE: usize = 64 << 10;

/// Requires that `history_bytes` grows by at least `share` of what `work` leaves on the heap, and
/// by no more than all of it.
#[track_caller]
fn assert_counted(world: &mut World, share: f64, work: impl FnOnce(&mut World)) {
    let before = (world.history_bytes(), heap::held());
    work(world);
    let counted = world.history_bytes() as f64 - before.0 as f64;
    let held = (heap::held() - before.1) as f64;
    assert!(
        held > 4_000.0 && (share * held..=held).contains(&counted),
        "{counted} bytes were counted of {held}"
    );
}

fn write_all(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        set::<Small>(world, entity, 1);
    }
}

#[test]
fn history_bytes_counts_old_values_and_edits() {
    let mut world = World::new();
    let all = populate::<Small>(&mut world, 4_000);
    // From here on, neither the table nor the list of free ids has to grow.
    let spare = populate::<Small>(&mut world, 4_000);
    world.despawn_batch(spare);
    world.checkpoint();

    assert_counted(&mut world, 0.98, |world| write_all(world, &all));
    assert_counted(&mut world, 0.98, |world| {
        for _ in 0..500 {
            world.checkpoint();
            write_all(world, &all[..1]);
        }
    });
    for ends_the_interval in [true, false] {
        assert_counted(&mut world, 0.98, |world| {
            (0..1_000).for_each(|number| _ = world.spawn(Small::new(number)));
            if ends_the_interval {
                world.checkpoint();
            }
        });
    }
    for per_checkpoint in [1, 500] {
        let doomed = &all[per_checkpoint..][..per_checkpoint.max(50)];
        assert_counted(&mut world, 0.98, |world| {
            for entities in doomed.chunks(per_checkpoint) {
                world.checkpoint();
                world.despawn_batch(entities.iter().copied());
            }
        });
    }
}

/// It does not know the spare room of a hash table, so the share is lower.
#[test]
fn history_bytes_counts_what_reads_of_the_past_keep() {
    let mut world = World::new();
    let all = populate::<Small>(&mut world, 200);
    let first = world.checkpoint();
    for _ in 0..60 {
        write_all(&mut world, &all[..10]);
        world.checkpoint();
    }
    assert_counted(&mut world, 0.8, |world| {
        let past = world.past(first).unwrap();
        assert!((all[..10].iter()).all(|&entity| past.get::<Small>(entity).is_some()));
    });

    let catch_up = |world: &mut World| assert!(world.past(first).unwrap().contains(all[0]));
    populate::<Latest>(&mut world, 200);
    assert_counted(&mut world, 0.8, catch_up);
    for &entity in &all {
        world.entity_mut(entity).remove::<Small>();
    }
    assert_counted(&mut world, 0.8, catch_up);
}

#[test]
fn a_second_read_of_a_long_chain_does_not_walk_it() {
    let mut world = World::new();
    // After a rewind, the first read has an outdated index to discard.
    let undone = world.checkpoint();
    world.rewind(undone).unwrap();
    let entity = world.spawn(Small::new(7)).id();
    let first = world.checkpoint();
    let checkpoints = Vec::from_iter((0..500).map(|number| {
        set::<Small>(&mut world, entity, number);
        world.checkpoint()
    }));
    let read = |world: &World, checkpoint| {
        heap::bytes_asked(|| {
            world
                .past(checkpoint)
                .unwrap()
                .get::<Small>(entity)
                .unwrap()
                .a
        })
    };

    let before = world.history_bytes();
    assert_eq!(read(&world, checkpoints[497]).0, 497);
    assert_eq!(world.history_bytes(), before, "a short walk was indexed");

    let (found, to_index) = read(&world, first);
    assert_eq!(found, 7);
    world.forget_before(checkpoints[0]).unwrap();
    let (found, to_look_up) = read(&world, checkpoints[0]);
    assert_eq!(found, 0);
    assert!(to_look_up * 20 < to_index, "{to_look_up} of {to_index}");
}

/// Makes a checkpoint, and forgets all but the last three.
fn slide(world: &mut World, window: &mut VecDeque<Checkpoint>) {
    window.push_back(world.checkpoint());
    if window.len() > 3 {
        window.pop_front();
        world.forget_before(window[0]).unwrap();
    }
}

#[test]
fn a_window_reuses_its_pages_and_gives_them_back_after_a_burst() {
    let (mut world, mut window) = (World::new(), VecDeque::new());
    // Each frame of the burst fills 25 pages.
    let all = populate::<Large>(&mut world, 400);
    let mut query = world.query::<&mut Large>();
    let before = heap::held();
    let mut burst = || {
        slide(&mut world, &mut window);
        (query.iter_mut(&mut world)).for_each(|mut large| large.set_changed());
    };
    let asked = [(); 8].map(|()| heap::bytes_asked(&mut burst).1);
    assert!(asked[6] + asked[7] < PAGE / 2, "{asked:?}");

    for _ in 0..8 {
        slide(&mut world, &mut window);
        for &entity in &all[..32] {
            set::<Large>(&mut world, entity, 1);
        }
    }
    let held = heap::held() - before;
    assert!(held < 32 * PAGE as isize, "{held}");
}

#[test]
fn room_reserved_for_writes_that_never_came_is_used_again() {
    let mut world = World::new();
    let all = populate::<Large>(&mut world, 200);
    let mut query = world.query::<&mut Large>();
    world.checkpoint();
    let before = heap::held();
    for &pair in all.as_chunks::<2>().0 {
        assert!(query.get_many_mut(&mut world, pair).is_ok());
        world.clear_trackers();
    }
    let held = heap::held() - before;
    assert!(held < 2 * PAGE as isize, "{held}");
}

#[test]
fn forgotten_pages_with_destructors_are_no_longer_counted() {
    let mut world = World::new();
    let all = populate::<Owner>(&mut world, 4_096);
    world.checkpoint();
    for &entity in &all {
        set::<Owner>(&mut world, entity, 1);
    }
    let newest = world.checkpoint();
    let before = world.history_bytes();
    world.forget_before(newest).unwrap();
    assert!(world.history_bytes() < before / 10);
}

#[test]
fn dropping_a_world_drops_its_old_values() {
    let mut world = World::new();
    let entity = world.spawn((Owner::new(0), SplitOwner::new(0))).id();
    world.checkpoint();
    set::<Owner>(&mut world, entity, 1);
    world.get_mut::<SplitOwner>(entity).unwrap().fields().a().0 = 1;
    drop(world);
    assert_eq!(ledger::live(), []);
}
