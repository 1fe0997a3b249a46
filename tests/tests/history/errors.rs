//! A checkpoint that cannot be used is refused with the reason, and nothing changes.

use pagemark::prelude::*;
use pagemark_tests::{catch, panic_message};

use crate::subjects::*;
use crate::support::*;

/// A world with three checkpoints, at which its entity has 0, 1 and 2. Now it has 3.
fn counted() -> (World, Entity, [Checkpoint; 3]) {
    let mut world = World::new();
    let entity = world.spawn(Small::new(0)).id();
    world.insert_resource(Score::new(0));
    let checkpoints = [1, 2, 3].map(|number| {
        let checkpoint = world.checkpoint();
        set::<Small>(&mut world, entity, number);
        checkpoint
    });
    (world, entity, checkpoints)
}

#[track_caller]
fn assert_refused(world: &mut World, entity: Entity, checkpoint: Checkpoint, why: HistoryError) {
    let state = |world: &World| {
        let versions = world.versions::<Small>(entity);
        let versions = Vec::from_iter(versions.map(|(last, value)| (last, value.a)));
        (
            read::<Small>(world, entity),
            versions,
            world.history_bytes(),
        )
    };
    world.clear_trackers();
    let before = state(world);
    assert_eq!(world.past(checkpoint).err(), Some(why));
    assert_eq!(world.rewind(checkpoint), Err(why));
    assert_eq!(world.forget_before(checkpoint), Err(why));
    assert_eq!(state(world), before);
    assert_eq!(matching::<Changed<Small>>(world), []);
}

#[test]
fn forgotten() {
    let (mut world, entity, [first, second, third]) = counted();
    world.forget_before(second).unwrap();
    assert_refused(&mut world, entity, first, HistoryError::Forgotten);
    world.rewind(second).unwrap();
    assert_refused(&mut world, entity, first, HistoryError::Forgotten);

    let newest = world.checkpoint();
    world.forget_all();
    assert_refused(&mut world, entity, newest, HistoryError::Forgotten);
    world.checkpoint();
    for ended in [first, second, third, newest] {
        assert_refused(&mut world, entity, ended, HistoryError::Forgotten);
    }
}

#[test]
fn undone() {
    let (mut world, entity, [first, second, third]) = counted();
    world.rewind(first).unwrap();
    assert_refused(&mut world, entity, second, HistoryError::Undone);
    // New checkpoints take the places of the undone ones, but not their names.
    assert_ne!([world.checkpoint(), world.checkpoint()], [second, third]);
    for ended in [second, third] {
        assert_refused(&mut world, entity, ended, HistoryError::Undone);
    }
}

#[test]
fn other_world() {
    let (mut world, entity, [own, ..]) = counted();
    let (mut other, _, [foreign, ..]) = counted();
    assert_ne!(own, foreign);
    assert_refused(&mut world, entity, foreign, HistoryError::OtherWorld);
    assert_refused(&mut World::new(), entity, own, HistoryError::OtherWorld);

    std::mem::swap(&mut world, &mut other);
    assert_refused(&mut world, entity, own, HistoryError::OtherWorld);
    assert_eq!(other.rewind(own), Ok(()));
}

#[test]
fn busy() {
    let (mut world, entity, [_, second, _]) = counted();
    world.resource_scope(|world, _: Mut<Score>| {
        assert_refused(world, entity, second, HistoryError::Busy);
        assert_mentions(&panic_message(|| world.checkpoint()), "resource_scope");
    });
    let unwound = catch(|| world.resource_scope(|_, _: Mut<Score>| panic!("in the scope")));
    assert!(unwound.is_err());
    assert_eq!(world.rewind(second), Ok(()));
    assert_eq!(read::<Small>(&world, entity), Some(vec![1]));
}

#[test]
fn the_scope_of_a_resource_without_history_is_not_busy() {
    let (mut world, entity, [first, ..]) = counted();
    world.insert_resource(Settings::new(0));
    world.resource_scope(|world, mut settings: Mut<Settings>| {
        settings.a.0 = 7;
        world.checkpoint();
        world.rewind(first).unwrap();
    });
    assert_eq!(read::<Small>(&world, entity), Some(vec![0]));
    assert_eq!(world.resource::<Settings>().read(), [7]);
}

#[test]
fn history_can_be_forgotten_inside_a_scope() {
    let (mut world, ..) = counted();
    world.resource_scope(|world, mut score: Mut<Score>| {
        score.a = 1;
        world.forget_all();
    });
    let checkpoint = world.checkpoint();
    world.resource_mut::<Score>().a = 2;
    world.rewind(checkpoint).unwrap();
    assert_eq!(world.resource::<Score>().a, 1);
}

#[test]
fn each_error_says_what_happened() {
    for (error, words) in [
        (HistoryError::Forgotten, "forget_before"),
        (HistoryError::Undone, "rewind"),
        (HistoryError::OtherWorld, "another world"),
        (HistoryError::Busy, "resource_scope"),
    ] {
        assert_mentions(&(&error as &dyn std::error::Error).to_string(), words);
    }
}
