//! Every kind of reader of messages, against a list of the messages that led to the present.

use std::collections::BTreeSet;

use pagemark::all::*;
use pagemark_tests::for_each_seed;

#[derive(Message)]
struct Note(u32);

/// What the simulation has heard: through a parameter, and through a cursor.
#[derive(Resource, Clone, Default)]
#[resource(history)]
struct Heard([Vec<u32>; 2], MessageCursor<Note>);

fn numbers<'a>(notes: impl Iterator<Item = &'a Note>) -> Vec<u32> {
    notes.map(|note| note.0).collect()
}

fn read(In(most): In<usize>, mut notes: MessageReader<Note>) -> Vec<u32> {
    numbers(notes.read().take(most))
}

fn simulate(mut notes: MessageReader<Note>, mut heard: ResMut<Heard>) {
    heard.0[0].extend(numbers(notes.read()));
}

fn read_with_kept_cursor(world: &mut World) {
    let Heard(mut lists, mut cursor) = world.resource::<Heard>().clone();
    lists[1].extend(numbers(cursor.read(world.resource::<Messages<Note>>())));
    world.insert_resource(Heard(lists, cursor));
}

#[test]
fn simulated_readers_get_each_message_of_their_branch_and_others_none_twice() {
    for_each_seed(150, |mut rng| {
        let (mut world, mut simulation) = (World::new(), Schedule::rewindable());
        world.init_resource::<Heard>();
        simulation.add_systems(simulate).run(&mut world);
        world.run_system_cached_with(read, 0).unwrap();
        let mut cursor = MessageCursor::<Note>::default();
        let (mut sent, mut checkpoints, mut reached) = (Vec::new(), Vec::new(), 0);
        let (mut by_parameter, mut by_cursor) = (BTreeSet::new(), BTreeSet::new());
        // Those sent since the last seek or rewind, and since the last frame's end.
        let mut fresh = Vec::new();
        for number in 0..150 {
            match rng.u8(..20) {
                0..6 => {
                    world.write_message(Note(number));
                    sent.push(number);
                    fresh.push(number);
                }
                6..8 => {
                    checkpoints.truncate(reached);
                    checkpoints.push((world.checkpoint(), sent.clone()));
                    reached += 1;
                }
                choice @ 8..12 if reached != 0 => {
                    reached = rng.usize(1..=checkpoints.len());
                    let checkpoint;
                    (checkpoint, sent) = checkpoints[reached - 1].clone();
                    if choice == 8 && rng.bool() {
                        world.rewind(checkpoint).unwrap();
                        checkpoints.truncate(reached);
                    } else {
                        world.seek(checkpoint).unwrap();
                    }
                    fresh.clear();
                }
                12 | 13 => {
                    // A cursor misses what it leaves unread for two frames.
                    read_with_kept_cursor(&mut world);
                    assert_eq!(world.resource::<Heard>().0[1], sent);
                    world.clear_trackers();
                    fresh.clear();
                }
                14 | 15 => {
                    simulation.run(&mut world);
                    assert_eq!(world.resource::<Heard>().0[0], sent);
                }
                16 | 17 => {
                    let most = rng.choice([1, usize::MAX]).unwrap();
                    let got = world.run_system_cached_with(read, most).unwrap();
                    assert!(
                        got.iter()
                            .all(|it| sent.contains(it) && by_parameter.insert(*it))
                    );
                    assert!(most == 1 || sent.iter().all(|it| by_parameter.contains(it)));
                }
                18 => {
                    let most = rng.choice([1, usize::MAX]).unwrap();
                    let got = numbers(cursor.read(world.resource::<Messages<Note>>()).take(most));
                    assert!(
                        got.iter()
                            .all(|it| sent.contains(it) && by_cursor.insert(*it))
                    );
                    assert!(most == 1 || fresh.iter().all(|it| by_cursor.contains(it)));
                }
                _ if reached > 2 => {
                    checkpoints.remove(0);
                    world.forget_before(checkpoints[0].0).unwrap();
                    reached -= 1;
                }
                _ => world.shrink_to_fit(),
            }
        }
    });
}
