//! Logs and waits must not grow with the length of a run.

use crate::{puppets::*, support::Ping, values::*};
use pagemark::{Threading, prelude::*};
use pagemark_tests::heap;
use std::collections::VecDeque;

/// Runs `frame` with a trailing `forget_before` and frequent rewinds.
fn assert_flat(mut world: World, mut frame: impl FnMut(&mut World)) {
    const FRAMES: isize = 2_000;
    let mut kept = VecDeque::new();
    let [warm, end] = [(); 2].map(|()| {
        for number in 0..FRAMES {
            kept.push_back(world.checkpoint());
            frame(&mut world);
            if number % 5 == 0 {
                world.rewind(kept[kept.len() - 1]).unwrap();
                frame(&mut world);
            }
            if kept.len() > 8 {
                kept.pop_front();
                world.forget_before(kept[0]).unwrap();
            }
        }
        heap::held()
    });
    assert!(end - warm < FRAMES, "it grew from {warm} to {end} bytes");
}

#[test]
fn messages_and_removals() {
    fn churn(
        mut commands: Commands,
        all: Query<Entity, With<Kept>>,
        mut pings: MessageWriter<Ping>,
    ) {
        all.iter()
            .for_each(|entity| commands.entity(entity).despawn());
        commands.spawn((Kept::new(0), LooseSparse::new(0)));
        pings.write(Ping(0));
    }

    fn read(mut pings: MessageReader<Ping>, mut removed: RemovedComponents<Kept>) {
        pings.clear();
        removed.clear();
    }

    let mut simulation = Schedule::rewindable();
    simulation
        .set_threading(Threading::Never)
        .add_systems((churn, read).chain());
    assert_flat(World::new(), |world| {
        simulation.run(world);
        world.clear_trackers();
    });
}

#[test]
fn actors_that_wake_and_watch_again() {
    let (mut world, [target]) = stage(KeptKey::new(0));
    let wait = Wait::changed::<KeptKey>(target)
        .or(Wait::key(KeptKey::new(1)))
        .or(Wait::rounds(1 << 40));
    world.spawn(Puppet::waiting(wait));
    world.add_actor(|turn: Turn<Loose>, mut commands: Commands| {
        commands.entity(turn.entity()).despawn();
        Wait::forever()
    });
    assert_flat(world, |world| {
        world.get_mut::<KeptKey>(target).unwrap().value ^= 1;
        world.spawn(Loose::new(0));
        assert_eq!(world.run_round(), 2);
    });
}
