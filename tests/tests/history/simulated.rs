//! What readers in simulated time see of values that a rewind or a timeline has altered.

use std::sync::mpsc;

use pagemark::__private::skip_ticks;
use pagemark::prelude::*;
use pagemark::timeline::{Accessor, Event, Timeline};

use crate::subjects::*;

/// A system in simulated time, which tells whose `T` was added and whose was changed.
fn reader<T: Subject + Tracked>() -> impl FnMut(&mut World) -> [Vec<Entity>; 2] {
    let (sender, receiver) = mpsc::channel();
    let mut schedule = Schedule::rewindable();
    schedule.add_systems(
        move |added: Query<Entity, Added<T>>, changed: Query<Entity, Changed<T>>| {
            let found = [Vec::from_iter(&added), Vec::from_iter(&changed)];
            sender.send(found).unwrap();
        },
    );
    move |world| {
        schedule.run(world);
        receiver.try_recv().unwrap()
    }
}

#[test]
fn revived_values_are_as_new_as_they_were_though_the_stamps_are_renumbered() {
    for ticks in [1, 1 << 40] {
        let (mut world, mut read) = (World::new(), reader::<Latest>());
        let mut all = populate::<Latest>(&mut world, 70);
        read(&mut world);
        set::<Latest>(&mut world, all[3], 1);
        all.push(world.spawn(Latest::new(0)).id());
        let checkpoint = world.checkpoint();
        world.despawn_batch(all.iter().copied());
        world.rewind(checkpoint).unwrap();
        skip_ticks(&mut world, ticks);
        assert_eq!(read(&mut world), [vec![all[70]], vec![all[3], all[70]]]);
    }
}

#[test]
fn what_a_timeline_wrote_is_changed_even_after_a_rewind() {
    struct Touch(Entity);

    impl Event for Touch {
        fn run(&self, at: &mut impl Accessor) {
            at.get_mut::<Small>(self.0).unwrap().a += 1;
        }
    }

    let (mut world, mut read) = (World::new(), reader::<Small>());
    let all = populate::<Small>(&mut world, 3);
    read(&mut world);
    let mut timeline = Timeline::new(world);
    timeline.insert(1, 0, Touch(all[1])).unwrap();
    timeline.run_until(2).unwrap();

    let mut world = timeline.into_world();
    let checkpoint = world.checkpoint();
    world.rewind(checkpoint).unwrap();
    assert_eq!(read(&mut world), [vec![], vec![all[1]]]);
}

#[test]
fn an_actor_that_a_timeline_brought_back_takes_turns_again() {
    struct Despawn(Entity);

    impl Event for Despawn {
        fn run(&self, at: &mut impl Accessor) {
            at.despawn(self.0);
        }
    }

    let mut world = World::new();
    let actor = world.spawn(Small::new(0)).id();
    world.add_actor(|_: Turn<Small>| Wait::next_round());
    assert_eq!(world.run_round(), 1);
    let mut timeline = Timeline::new(world);
    let despawn = timeline.insert(1, 0, Despawn(actor)).unwrap();
    timeline.run_until(2).unwrap();
    timeline.remove(despawn).unwrap();
    timeline.run_until(2).unwrap();
    assert_eq!(timeline.into_world().step_turn(), Some(actor));
}
