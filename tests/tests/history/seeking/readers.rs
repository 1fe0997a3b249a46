//! Hooks, observers, actors and queues that a seek takes back to before they were made, and forward again.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use pagemark::all::*;
use pagemark_tests::panic_message;

use super::Place;

#[test]
fn observers_come_and_go_and_hear_nothing_of_a_seek() {
    #[derive(EntityEvent)]
    struct Poke(Entity);

    let (mut world, heard) = (World::new(), Arc::new(AtomicU32::new(0)));
    let [global, own, added] = [1, 10, 100].map(|amount| {
        let heard = Arc::clone(&heard);
        move || _ = heard.fetch_add(amount, Relaxed)
    });
    let target = world.spawn_empty().id();
    let unheard = world.checkpoint();
    let observer = world.add_observer(move |_: On<Poke>| global()).id();
    world.entity_mut(target).observe(move |_: On<Poke>| own());
    world.add_observer(move |_: On<Add<Place>>| added());
    let observed = world.checkpoint();
    world.entity_mut(target).insert(Place(1));
    world.despawn(observer);
    let half_heard = world.checkpoint();

    heard.store(0, Relaxed);
    let pokes = [observed, unheard, half_heard, observed, half_heard].map(|checkpoint| {
        world.seek(checkpoint).unwrap();
        world.trigger(Poke(target));
        heard.swap(0, Relaxed)
    });
    assert_eq!(pokes, [11, 0, 10, 11, 10]);
}

#[test]
fn an_actor_sleeps_on_after_a_detour_from_before_its_first_turn() {
    #[derive(Component, Clone, PartialEq, Eq, Hash)]
    #[component(history)]
    struct Room(u32);

    #[derive(Component)]
    struct Guard;

    let mut world = World::new();
    let thief = world.spawn(Room(1)).id();
    let guard = world.spawn(Guard).id();
    let start = world.checkpoint();
    world.add_actor(|_: Turn<Guard>| Wait::key(Room(2)));
    let hired = world.checkpoint();
    assert_eq!([world.run_round(), world.run_round()], [1, 0]);
    let asleep = world.checkpoint();
    world.get_mut::<Room>(thief).unwrap().0 = 2;
    let entered = world.checkpoint();

    for earlier in [start, hired] {
        for (later, turns) in [(asleep, 0), (entered, 1)] {
            world.seek(earlier).unwrap();
            assert_eq!((world.round(), world.waiting_for(guard)), (0, None));
            world.get_mut::<Room>(thief).unwrap().0 = 2;
            assert_eq!([world.run_round(), world.run_round()], [1, 0]);
            world.seek(later).unwrap();
            assert_eq!(world.waiting_for(guard), Some(Wait::key(Room(2))));
            assert_eq!((world.round(), world.run_round()), (2, turns));
        }
    }
}

#[test]
fn a_redo_does_not_give_a_queue_its_ids_back() {
    let (mut world, mut queue) = (World::new(), CommandQueue::default());
    let start = world.checkpoint();
    Commands::new(&mut queue, &world).spawn(Place(1));
    let end = world.checkpoint();
    world.seek(start).unwrap();
    world.seek(end).unwrap();
    assert!(panic_message(|| queue.apply(&mut world)).contains("taken back"));
}
