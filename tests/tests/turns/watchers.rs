//! Who wakes, and when.

use crate::{puppets::*, values::*};
use pagemark::prelude::*;

fn touch(world: &mut World, entity: Entity) {
    world.get_mut::<Kept>(entity).unwrap().set_changed();
}

#[test]
fn a_despawned_actor_takes_no_turn_and_its_watchers_wake() {
    let (mut world, [early, killer, victim, late]) = stage(Kept::new(0));
    for watcher in [early, late] {
        world.entity_mut(watcher).insert(Puppet::waiting(
            Wait::changed::<Loose>(victim).or(Wait::rounds(9)),
        ));
    }
    world
        .entity_mut(victim)
        .insert(Puppet::waiting(Wait::next_round()));
    assert_eq!(round(&mut world), [early, victim, late]);

    world
        .entity_mut(killer)
        .insert(Puppet::new(move |world, _| {
            world.despawn(victim);
            Wait::forever()
        }));
    assert_eq!(round(&mut world), [killer, late]);
    assert_eq!(world.waiting_for(victim), None);
    // From now on they wait on a dead entity.
    assert_eq!(round(&mut world), [early, late]);
    assert_eq!(world.waiting_for(early), Some(Wait::next_round()));
}

#[test]
fn two_actors_that_wake_each_other_have_one_turn_a_round() {
    let (mut world, [a, b]) = stage(Kept::new(0));
    for (actor, other) in [(a, b), (b, a)] {
        world
            .entity_mut(actor)
            .insert(Puppet::new(move |world, me| {
                touch(world, other);
                Wait::changed::<Kept>(me)
            }));
    }
    assert_eq!([(); 4].map(|()| round(&mut world)), [[a, b]; 4]);
}

#[test]
fn an_actor_does_not_wake_itself() {
    let (mut world, [actor]) = stage(Kept::new(0));
    world.entity_mut(actor).insert(Puppet::new(|world, me| {
        touch(world, me);
        Wait::changed::<Kept>(me)
    }));
    assert_eq!([world.run_round(), world.run_round()], [1, 0]);
}

#[test]
fn waking_ends_the_other_watches_of_that_actor_only() {
    let (mut world, [a, b, both, other]) = stage(Kept::new(0));
    world
        .entity_mut(other)
        .insert(Puppet::waiting(Wait::changed::<Kept>(b)));
    world
        .entity_mut(both)
        .insert(Puppet::new(move |world, _| match world.round() {
            0 => Wait::changed::<Kept>(a).or(Wait::changed::<Kept>(b)),
            _ => Wait::forever(),
        }));
    world.run_round();
    touch(&mut world, a);
    assert_eq!(round(&mut world), [both]);
    touch(&mut world, b);
    assert_eq!(round(&mut world), [other]);
}

#[test]
fn a_key_counts_only_if_it_differs_between_two_polls() {
    let (mut world, [mover, watcher]) = stage(KeptKey::new(0));
    world
        .entity_mut(watcher)
        .insert(Puppet::waiting(Wait::key(KeptKey::new(1))));
    world.run_round();
    for (values, turns) in [([1, 0], 0), ([2, 1], 1), ([0, 1], 0), ([1, 0], 1)] {
        for value in values {
            world.get_mut::<KeptKey>(mover).unwrap().value = value;
        }
        assert_eq!(world.run_round(), turns, "{values:?}");
    }
}

#[test]
fn a_write_is_not_missed_while_its_resource_is_lent() {
    let (mut world, []) = stage(());
    world.init_resource::<LooseResource>();
    world.spawn(Puppet::waiting(Wait::resource::<LooseResource>()));
    world.run_round();
    world.resource_mut::<LooseResource>().0 = 1;
    let inside = world.resource_scope(|world, _: Mut<LooseResource>| world.run_round());
    assert_eq!(inside + world.run_round(), 1);
}

#[test]
fn a_crowd_that_enters_a_key_compares_it_once_with_each_watcher() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static COMPARISONS: AtomicUsize = AtomicUsize::new(0);
    const CROWD: usize = 300;

    #[derive(Component, Clone, Eq)]
    struct Team;

    impl PartialEq for Team {
        fn eq(&self, _: &Self) -> bool {
            COMPARISONS.fetch_add(1, Relaxed);
            true
        }
    }

    impl std::hash::Hash for Team {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }

    #[derive(Component)]
    struct Fan;

    let mut world = World::new();
    world.spawn_batch((0..CROWD).map(|_| Fan));
    world.add_actor(|_: Turn<Fan>| Wait::key(Team));
    assert_eq!([world.run_round(), world.run_round()], [CROWD, 0]);

    world.spawn_batch((0..CROWD).map(|_| Team));
    assert_eq!(world.run_round(), CROWD);
    assert!(COMPARISONS.load(Relaxed) <= 2 * CROWD);
}
