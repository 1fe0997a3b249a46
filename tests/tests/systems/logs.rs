//! Messages and removals: nothing is missed, and nothing is kept that nobody can read.

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::ledger::{self, Token};

fn pings(mut reader: MessageReader<Ping>) -> Vec<u64> {
    reader.read().map(|ping| ping.0).collect()
}

fn removed<T: Component>(mut reader: RemovedComponents<T>) -> Vec<Entity> {
    reader.read().collect()
}

#[test]
fn a_new_reader_starts_with_two_frames_of_messages_and_then_misses_none() {
    let mut world = World::new();
    world.insert_resource(Messages::<Ping>::default());
    let frames = |world: &mut World, numbers: std::ops::Range<u64>| {
        for frame in numbers {
            world.clear_trackers();
            world.resource_mut::<Messages<Ping>>().update();
            world.resource_mut::<Messages<Ping>>().write(Ping(frame));
        }
    };
    frames(&mut world, 0..5);
    assert_eq!(world.run_system_cached(pings).unwrap(), [3, 4]);
    frames(&mut world, 5..50);
    let newcomer = world.register_system(pings);
    assert_eq!(world.run_system(newcomer).unwrap(), [48, 49]);
    assert_eq!(
        world.run_system_cached(pings).unwrap(),
        Vec::from_iter(5..50)
    );
}

#[test]
fn a_message_is_freed_when_the_last_reader_has_passed_it_or_is_gone() {
    #[derive(Message)]
    struct Parcel(#[expect(dead_code, reason = "only its drop matters")] Token);

    let take = |In(count), mut reader: MessageReader<Parcel>| reader.read().take(count).count();
    let mut world = World::new();
    let readers = [(); 2].map(|()| world.register_system(take));
    for reader in readers {
        world.run_system_with(reader, 0).unwrap();
    }
    (0..4).for_each(|_| _ = world.write_message(Parcel(Token::issue())));
    world.run_system_with(readers[0], 3).unwrap();
    world.run_system_with(readers[1], 1).unwrap();
    (0..2).for_each(|_| world.clear_trackers());
    assert_eq!(ledger::live(), [1, 2, 3]);
    world.unregister_system(readers[1]).unwrap();
    world.clear_trackers();
    assert_eq!(ledger::live(), [3]);
}

#[test]
fn readers_follow_a_resource_that_is_cleared_removed_or_replaced() {
    let mut world = World::new();
    world.write_message(Ping(0));
    assert_eq!(world.run_system_cached(pings).unwrap(), [0]);
    world.write_message(Ping(1));
    world.resource_mut::<Messages<Ping>>().clear();
    world.write_message(Ping(2));
    assert_eq!(world.run_system_cached(pings).unwrap(), [2]);
    world.remove_resource::<Messages<Ping>>();
    assert_eq!(world.run_system_cached(pings).unwrap(), []);
    world.write_message(Ping(3));
    assert_eq!(world.run_system_cached(pings).unwrap(), [3]);
}

#[test]
fn a_sleeping_reader_gets_every_message_of_a_new_resource() {
    #[derive(Message)]
    struct Parcel(#[expect(dead_code, reason = "only its drop matters")] Token);

    let replacements: [fn(&mut World); 3] = [
        |world| world.insert_resource(Messages::<Parcel>::default()),
        |world| *world.resource_mut() = Messages::<Parcel>::default(),
        |world| drop(world.remove_resource::<Messages<Parcel>>()),
    ];
    for replace in replacements {
        let mut world = World::new();
        let count = |mut reader: MessageReader<Parcel>| reader.read().count();
        let [quick, slow] = [(); 2].map(|()| world.register_system(count));
        world.run_system(quick).unwrap();
        world.run_system(slow).unwrap();
        replace(&mut world);
        for _ in 0..10 {
            world.write_message(Parcel(Token::issue()));
            assert_eq!(world.run_system(quick).unwrap(), 1);
            world.clear_trackers();
        }
        assert_eq!(world.run_system(slow).unwrap(), 10);
        world.clear_trackers();
        assert_eq!(ledger::live(), []);
    }
}

#[test]
fn a_reader_that_runs_ten_frames_later_gets_each_removal_once() {
    let mut world = World::new();
    let all: Vec<_> = world
        .spawn_batch((0..5).map(|n| (A(n), Sparse(n))))
        .collect();
    world.despawn(all[4]);
    let (seen, notes) = Notes::pair();
    let read = move |a: RemovedComponents<A>, sparse: RemovedComponents<Sparse>| {
        notes.push((removed(a), removed(sparse)));
    };
    let mut schedule = schedule(read.run_if(resource_exists::<Open>));
    schedule.run(&mut world);

    world.entity_mut(all[2]).remove::<(A, B)>().remove::<A>();
    world.despawn(all[0]);
    assert_eq!(world.entity_mut(all[1]).take::<Sparse>(), Some(Sparse(1)));
    assert_eq!(world.entity_mut(all[3]).take::<(A, B)>(), None);
    world.entity_mut(all[3]).insert(A(9));
    for frame in 0..12 {
        (frame == 10).then(|| world.insert_resource(Open));
        schedule.run(&mut world);
        world.clear_trackers();
    }
    let first = (vec![all[2], all[0]], vec![all[0], all[1]]);
    assert_eq!(seen.take(), [first, Default::default()]);
}

#[test]
fn removing_and_inserting_in_one_frame_is_a_removal_and_an_addition() {
    let look = |gone: RemovedComponents<A>, added: Query<Entity, Added<A>>| {
        (removed(gone), added.iter().collect::<Vec<_>>())
    };
    let mut world = World::new();
    let entity = world.spawn(A(0)).id();
    world.run_system_cached(look).unwrap();
    world.entity_mut(entity).remove::<A>().insert(A(0));
    assert_eq!(
        world.run_system_cached(look).unwrap(),
        (vec![entity], vec![entity])
    );
}

#[test]
fn readers_at_different_paces_get_the_same_removals() {
    let mut world = World::new();
    let paces = [1, 7, 500].map(|pace| (pace, world.register_system(removed::<A>)));
    let (mut expected, mut found) = (Vec::new(), [const { Vec::new() }; 3]);
    for frame in 0..=3_500 {
        for (&(_, reader), found) in paces
            .iter()
            .zip(&mut found)
            .filter(|((pace, _), _)| frame % pace == 0)
        {
            found.extend(world.run_system(reader).unwrap());
        }
        expected.push(world.spawn(A(0)).remove::<A>().id());
    }
    assert!(found.iter().all(|found| found[..] == expected[..3_500]));
}
