//! `reclaim = path` gets whole batches, with no later call on the world.

use std::sync::mpsc::channel;

use pagemark::prelude::*;
use pagemark_tests::catch;

use super::{Handle, receive, with_reclaimer_stuck};
use crate::subjects::*;

#[test]
fn despawn_batch_hands_over_once_across_tables() {
    let mut world = World::new();
    let (all, batches) = Handle::spawn(&mut world, 2_048);
    for &entity in all.iter().step_by(3) {
        world.entity_mut(entity).insert(Small::new(0));
    }
    let with_repeats = all.iter().chain(&all[..5]).copied();
    assert_eq!(world.despawn_batch(with_repeats), 2_048);
    assert_eq!(receive(&batches), Vec::from_iter(0..2_048));
}

#[test]
fn each_single_edit_hands_over_at_once() {
    let mut world = World::new();
    let (all, batches) = Handle::spawn(&mut world, 3);
    world.despawn(all[0]);
    assert_eq!(receive(&batches), [0]);
    world.entity_mut(all[1]).remove::<Handle>();
    assert_eq!(receive(&batches), [1]);
    world.entity_mut(all[2]).insert(Handle(3, channel().0));
    assert_eq!(receive(&batches), [2]);
}

#[test]
fn a_taken_value_is_the_callers() {
    let mut world = World::new();
    let (all, batches) = Handle::spawn(&mut world, 2);
    assert_eq!(world.entity_mut(all[0]).take::<Handle>().unwrap().0, 0);
    drop(world);
    assert_eq!(Vec::from_iter(batches.try_iter()), [[1]]);
}

#[test]
fn no_clone_is_made_for_a_checkpoint_though_the_type_is_immutable() {
    #[derive(Component, Clone)]
    #[component(immutable, reclaim = release)]
    struct Fixed(Handle);

    fn release(all: Vec<Fixed>) {
        Handle::release(all.into_iter().map(|it| it.0).collect());
    }

    let (mut world, (sender, batches)) = (World::new(), channel());
    let entity = world.spawn(Fixed(Handle(7, sender))).id();
    world.checkpoint();
    let modified = catch(|| world.modify_component(entity, |_: &mut Fixed| ()));
    let taken = catch(|| world.entity_mut(entity).take::<Fixed>().is_some());
    drop(world);
    assert_eq!(Vec::from_iter(batches.try_iter().flatten()), [7]);
    assert!(modified.is_err() && taken.is_err());
}

#[test]
fn all_that_piles_up_is_one_batch() {
    let mut world = World::new();
    let (all, batches) = Handle::spawn(&mut world, 100);
    with_reclaimer_stuck(|| {
        all.iter()
            .for_each(|&entity| assert!(world.despawn(entity)))
    });
    assert_eq!(receive(&batches), Vec::from_iter(0..100));
}

#[test]
fn a_value_is_released_once_no_checkpoint_can_restore_it() {
    let mut world = World::new();
    let (all, batches) = Handle::spawn(&mut world, 6);
    let first = world.checkpoint();
    world.despawn_batch(all.clone());
    world.rewind(first).unwrap();
    for pair in all.chunks(2) {
        world.checkpoint();
        world.despawn_batch(pair.iter().copied());
    }
    world.wait_reclaimed();
    assert!(batches.try_recv().is_err());

    let last = world.checkpoint();
    world.forget_before(last).unwrap();
    assert_eq!(receive(&batches), Vec::from_iter(0..6));
}

#[test]
fn a_rewind_releases_the_undone_branch_together() {
    let mut world = World::new();
    let checkpoint = world.checkpoint();
    let (all, batches) = Handle::spawn(&mut world, 5);
    world.checkpoint();
    world.despawn(all[2]);
    world.rewind(checkpoint).unwrap();
    assert_eq!(receive(&batches), Vec::from_iter(0..5));
}

#[test]
fn dropping_the_world_releases_everything_together_before_it_returns() {
    let mut world = World::new();
    let (all, batches) = Handle::spawn(&mut world, 5);
    world.checkpoint();
    world.despawn(all[2]);
    drop(world);
    assert_eq!(Vec::from_iter(batches.try_iter()), [Vec::from_iter(0..5)]);
}

#[test]
fn a_kept_field_is_not_mistaken_for_a_component_of_its_type() {
    #[derive(Component, Clone)]
    #[component(history = "fields", reclaim)]
    struct Holder {
        handle: Handle,
    }

    let mut world = World::new();
    let (sender, batches) = channel();
    let holder = Holder {
        handle: Handle(0, sender.clone()),
    };
    let holder = world.spawn(holder).id();
    let checkpoint = world.checkpoint();
    world.get_mut::<Holder>(holder).unwrap().fields().handle().0 = 1;
    world.spawn(Handle(2, sender));
    world.rewind(checkpoint).unwrap();
    world.wait_reclaimed();
    assert_eq!(Vec::from_iter(batches.try_iter()), [[2]]);
}

#[test]
fn values_without_size_or_destructor_reach_their_function() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static RELEASED: AtomicUsize = AtomicUsize::new(0);

    #[derive(Component)]
    #[component(reclaim = release, change = "none", storage = "SparseSet")]
    struct Lease;

    fn release(leases: Vec<Lease>) {
        RELEASED.fetch_add(leases.len(), Relaxed);
    }

    let mut world = World::new();
    let all = Vec::from_iter(world.spawn_batch((0..10).map(|_| Lease)));
    world.despawn_batch(all[..3].iter().copied());
    world.wait_reclaimed();
    assert_eq!(RELEASED.load(Relaxed), 3);
    drop(world);
    assert_eq!(RELEASED.load(Relaxed), 10);
}
