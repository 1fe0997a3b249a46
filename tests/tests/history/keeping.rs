//! History keeps no more than a rewind needs.

use std::collections::VecDeque;

use pagemark::prelude::*;
use pagemark_tests::ledger;

use crate::subjects::*;

#[test]
fn nothing_is_recorded_without_a_checkpoint() {
    let mut world = World::new();
    for _ in 0..2 {
        let entity = world.spawn((Owner::new(0), SplitOwner::new(0))).id();
        world.insert_resource(Rules::new(0));
        world.clear_trackers();
        let issued = ledger::issued();

        set::<Owner>(&mut world, entity, 1);
        world.get_mut::<SplitOwner>(entity).unwrap().fields().a().0 = 1;
        world.resource_mut::<Rules>().fields().a().0 = 1;
        world.resource_scope(|_, mut rules: Mut<Rules>| rules.b = 1);
        assert_eq!(world.versions::<Owner>(entity).count(), 0);
        world.entity_mut(entity).take::<Owner>().unwrap();
        world.remove_resource::<Rules>().unwrap();
        world.despawn(entity);

        assert_eq!(ledger::issued(), issued, "something was cloned");
        assert_eq!((ledger::live(), world.history_bytes()), (vec![], 0));
        world.checkpoint();
        world.forget_all();
    }
}

#[test]
fn only_the_first_write_after_a_checkpoint_clones() {
    let mut world = World::new();
    let entity = world.spawn(Owner::new(0)).id();
    for checkpoints in 1..4 {
        world.checkpoint();
        assert_eq!(world.get_mut::<Owner>(entity).unwrap().a.0, checkpoints - 1);
        assert_eq!(ledger::issued(), checkpoints as usize, "a read cloned");
        for _ in 0..3 {
            set::<Owner>(&mut world, entity, checkpoints);
            world.clear_trackers();
        }
        assert_eq!(ledger::issued(), checkpoints as usize + 1);
    }
}

#[test]
fn a_second_write_takes_no_memory() {
    let mut world = World::new();
    populate::<Small>(&mut world, 3_000);
    world.checkpoint();
    let bytes = [(); 4].map(|()| {
        let mut query = world.query::<&mut Small>();
        query
            .iter_mut(&mut world)
            .for_each(|mut small| small.a += 1);
        world.clear_trackers();
        world.history_bytes()
    });
    assert_eq!(bytes, [bytes[0]; 4]);
    let value = size_of::<Small>();
    assert!(
        (3_000 * value..=3_000 * (value + 24)).contains(&bytes[0]),
        "{bytes:?}"
    );
}

#[test]
fn a_value_added_since_the_checkpoint_is_not_kept() {
    let mut world = World::new();
    world.checkpoint();
    let entity = world.spawn(Owner::new(0)).id();
    set::<Owner>(&mut world, entity, 1);
    world.entity_mut(entity).insert(Owner::new(2));
    assert_eq!((ledger::issued(), ledger::live()), (2, vec![1]));
}

#[test]
fn a_field_is_kept_once_and_alone() {
    let mut world = World::new();
    let entity = world.spawn(SplitOwner::new(0)).id();
    world.checkpoint();
    let mut value = world.get_mut::<SplitOwner>(entity).unwrap();
    let mut clones_in = |write: fn(&mut Mut<SplitOwner>)| {
        let issued = ledger::issued();
        write(&mut value);
        ledger::issued() - issued
    };
    assert_eq!(clones_in(|value| _ = value.fields().b()), 0);
    assert_eq!(clones_in(|value| _ = value.fields().a()), 1);
    assert_eq!(clones_in(|value| _ = value.fields().a()), 0);
    assert_eq!(clones_in(|value| value.set_changed()), 2);
    assert_eq!(clones_in(|value| _ = value.fields().c()), 0);
}

#[test]
fn memory_is_flat_with_a_window() {
    let mut world = World::new();
    let all = Vec::from_iter(world.spawn_batch((0..60).map(|n| (Split::new(n), Owner::new(n)))));
    let mut window = VecDeque::new();
    let mut frame = |number: u32| {
        window.push_back(world.checkpoint());
        if window.len() > 12 {
            window.pop_front();
            world.forget_before(window[0]).unwrap();
        }
        for &entity in &all {
            *world.get_mut::<Split>(entity).unwrap().fields().a() = number;
        }
        let mut owners = world.query::<&mut Owner>();
        owners
            .iter_mut(&mut world)
            .for_each(|mut owner| owner.a.0 = number);
        world
            .spawn((Small::new(number), Sparse::new(number)))
            .despawn();
        // What the past caches counts too.
        let past = world.past(window[0]).unwrap();
        assert!(past.contains(all[0]) && past.get::<Split>(all[0]).is_some());
        world.history_bytes()
    };
    let [_, early, _, late] = [(); 4].map(|()| (0..300).map(&mut frame).max().unwrap());
    assert!(late <= early, "{early} bytes, and then {late}");
}
