//! Frames that end without a round.

use std::sync::{Arc, Mutex};

use crate::{puppets::*, values::*};
use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_tests::{for_each_seed, heap};

#[test]
fn a_pause_keeps_nothing_of_what_comes_and_goes() {
    let (mut world, [door]) = stage(KeptKey::new(0));
    let waits = [Wait::changed::<KeptKey>(door), Wait::key(KeptKey::new(0))];
    let guards = waits.map(|wait| world.spawn(Puppet::waiting(wait)).id());
    world.spawn(Puppet::waiting(Wait::key(KeptKey::new(1))));
    world.run_round();
    world.despawn(door);
    let [warm, end] = [(); 2].map(|()| {
        for _ in 0..5_000 {
            let spark = (KeptKey::new(1), Puppet::waiting(Wait::forever()));
            let spark = world.spawn(spark).id();
            world.clear_trackers();
            world.despawn(spark);
        }
        heap::held()
    });
    assert!(end - warm < 1_000, "it grew from {warm} to {end} bytes");
    assert_eq!(round(&mut world), guards);
}

#[derive(Component, Clone)]
#[component(history)]
struct Guard(Entity, u8);

/// Each turn of a random game, with the reason for it.
fn play(mut random: Rng, ends_frames: bool) -> Vec<String> {
    let turns = Arc::new(Mutex::new(Vec::new()));
    let (mut world, told) = (World::new(), Arc::clone(&turns));
    world.add_actor(move |turn: Turn<Guard>, guards: Query<&Guard>| {
        let Guard(door, key) = *guards.get(turn.entity()).unwrap();
        let reason = (turn.round(), turn.entity(), turn.woken_by());
        told.lock().unwrap().push(format!("{reason:?}"));
        Wait::changed::<KeptKey>(door).or(Wait::key(KeptKey::new(key)))
    });
    let mut entities = [(); 12].map(|()| world.spawn_empty().id());
    let mut checkpoints = Vec::new();
    for _ in 0..400 {
        let [chosen, other] = [(); 2].map(|()| random.usize(..entities.len()));
        let (entity, key) = (entities[chosen], random.u8(..8));
        match random.usize(..24) {
            0..4 => _ = world.entity_mut(entity).insert(KeptKey::new(key)),
            4..7 => _ = world.entity_mut(entity).insert(Guard(entities[other], key)),
            7..9 => _ = world.entity_mut(entity).remove::<KeptKey>(),
            9 => _ = world.entity_mut(entity).remove::<Guard>(),
            10..12 => {
                world.despawn(entity);
                entities[chosen] = world.spawn_empty().id();
            }
            12 => _ = world.run_round(),
            13 => _ = world.step_turn(),
            14 => checkpoints.push((world.checkpoint(), entities)),
            15 => {
                if let Some((checkpoint, then)) = checkpoints.pop() {
                    world.rewind(checkpoint).unwrap();
                    entities = then;
                }
            }
            16 => world.shrink_to_fit(),
            _ if ends_frames => world.clear_trackers(),
            _ => {}
        }
    }
    turns.lock().unwrap().clone()
}

#[test]
fn the_ends_of_frames_change_no_turn() {
    for_each_seed(100, |random| {
        assert_eq!(play(random.clone(), true), play(random, false));
    });
}
