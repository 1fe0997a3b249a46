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

#[test]
fn a_loop_allocates_only_for_the_large_values_that_it_writes() {
    let mut world = World::new();
    populate::<Large>(&mut world, 1_000);
    let mut query = world.query::<&mut Large>();
    world.checkpoint();
    let ((), asked) = heap::bytes_asked(|| {
        let all = Vec::from_iter(query.iter_mut(&mut world));
        (all.into_iter().step_by(50)).for_each(|mut large| large.set_changed());
    });
    assert!(asked < 5 * PAGE, "{asked}");
}

#[test]
fn a_few_old_values_take_a_few_bytes_in_every_frame() {
    fn check<T: Subject>(write: impl Fn(&mut World, Entity)) {
        let (mut world, mut window) = (World::new(), VecDeque::new());
        let all = populate::<T>(&mut world, 7);
        let before = heap::held();
        // Enough to pass the end of a page twice.
        for frame in 0..300 {
            slide(&mut world, &mut window);
            all.iter().for_each(|&entity| write(&mut world, entity));
            let held = heap::held() - before;
            assert!(held < 3_600, "{held} in frame {frame}");
        }
    }
    check::<Small>(|world, it| set::<Small>(world, it, 1));
    check::<Paged>(|world, it| set::<Paged>(world, it, 1));
    check::<Split>(|world, it| *world.get_mut::<Split>(it).unwrap().fields().b() = 1);
}

#[test]
fn a_small_world_with_many_types_stays_small_in_every_frame() {
    #[derive(Component, Clone, Copy, Default)]
    #[component(history)]
    struct Stat<const N: u8>(u64);

    let mut window = VecDeque::with_capacity(8);
    let before = heap::held();
    let mut world = Box::new(World::new());
    macro_rules! play {
        ($($n:literal)*) => {
            let all = Vec::from_iter(world.spawn_batch([($(Stat::<$n>::default(),)*); 10]));
            // Enough to pass the end of a page five times.
            for frame in 0..520 {
                window.drain(..window.len() / 8);
                window.push_back(world.checkpoint());
                world.forget_before(window[0]).unwrap();
                for &entity in &all {
                    $(world.get_mut::<Stat<$n>>(entity).unwrap().0 += 1;)*
                }
                world.clear_trackers();
                let held = heap::held() - before;
                assert!(held < 40_000, "{held} in frame {frame}");
            }
        };
    }
    play!(0 1 2 3 4 5 6 7 8 9);
}

#[test]
fn a_short_window_keeps_its_values_while_it_slides_and_swells() {
    fn check<T: Subject>() {
        let (mut world, mut window) = (World::new(), VecDeque::new());
        let all = populate::<T>(&mut world, 400);
        let (mut random, mut model) = (fastrand::Rng::with_seed(1), vec![None; all.len()]);
        for frame in 0..1_500 {
            window.push_back((world.checkpoint(), model.clone()));
            window.drain(..window.len().saturating_sub(random.usize(2..6)));
            world.forget_before(window[0].0).unwrap();
            let most = if frame % 500 == 499 { all.len() } else { 12 };
            for row in 0..random.usize(..most) {
                set::<T>(&mut world, all[row], frame);
                model[row] = Some(frame);
            }
            if random.u8(..) < 40 {
                window.truncate(random.usize(1..=window.len()));
                let (checkpoint, then) = window.back().unwrap();
                world.rewind(*checkpoint).unwrap();
                model.clone_from(then);
                for (row, &entity) in (0..).zip(&all) {
                    let expected = model[row as usize].unwrap_or(row);
                    assert_eq!(world.get::<T>(entity).unwrap().read()[0], expected);
                }
            }
        }
    }
    check::<Small>();
    check::<Owner>();
}

#[test]
fn the_changes_of_a_type_do_not_collect_the_edits_of_others() {
    let asked_beside = |spawns| {
        let mut world = World::new();
        let kept = populate::<Small>(&mut world, 10);
        let before = world.checkpoint();
        populate::<Small>(&mut world, 1);
        populate::<Latest>(&mut world, spawns);
        for _ in 0..spawns {
            (world.entity_mut(kept[0]).insert(Latest::new(0))).remove::<Latest>();
        }
        let past = world.past(before).unwrap();
        let (found, asked) = heap::bytes_asked(|| past.changes::<Small>().count());
        assert_eq!(found, 1);
        asked
    };
    assert_eq!(asked_beside(5_000), asked_beside(50));
}

#[test]
fn a_read_indexes_no_edit_before_its_checkpoint_and_none_again_after_a_rewind() {
    let mut world = World::new();
    let hero = world.spawn(Small::new(7)).id();
    let first = world.checkpoint();
    let crowd = populate::<Small>(&mut world, 5_000);
    world.despawn_batch(crowd[1..].iter().copied());
    for number in 0..2_000 {
        set::<Small>(&mut world, hero, number);
        world.checkpoint();
    }
    let last = world.checkpoint();
    let read = |world: &World, checkpoint| {
        let past = world.past(checkpoint).unwrap();
        let had = |entity| past.get::<Small>(entity).map(|small| small.read()[0]);
        heap::bytes_asked(|| (had(hero), had(crowd[0]), past.contains(crowd[0])))
    };
    for round in 0..3 {
        set::<Small>(&mut world, hero, 1);
        world.despawn(crowd[0]);
        let (found, recent) = read(&world, last);
        assert_eq!(found, (Some(1_999), Some(0), true));
        let (found, old) = read(&world, first);
        assert_eq!(found, (Some(7), None, false));
        assert!(recent < 5_000, "{recent}");
        assert!(round == 0 || old < 5_000, "{old}");
        world.rewind(last).unwrap();
    }
}
