//! `SystemState`.

use pagemark::all::*;
use pagemark_tests::{for_each_seed, panic_message};

use crate::{Health, Hit, Seen, new_world, seen};

type Hits = SystemState<MessageReader<'static, 'static, Hit>>;

#[test]
fn each_fetch_sees_exactly_what_changed_since_the_last() {
    for_each_seed(20, |mut rng| {
        let mut world = new_world();
        let all: Vec<_> = world.spawn_batch((0..6).map(Health)).collect();
        let mut reader = SystemState::<Query<Entity, Changed<Health>>>::new(&mut world);
        let mut writer = SystemState::<Query<&mut Health>>::new(&mut world);
        let mut unseen = [[true; 6]; 2];
        for _ in 0..100 {
            let row = rng.usize(..6);
            match rng.u8(..5) {
                0 => {
                    world.get_mut::<Health>(all[row]).unwrap().0 += 1;
                    unseen.iter_mut().for_each(|rows| rows[row] = true);
                }
                1 => {
                    let mut rows = writer.get_mut(&mut world).unwrap();
                    let changed = Vec::from_iter(rows.iter_mut().map(|it| it.is_changed()));
                    assert_eq!(changed, std::mem::take(&mut unseen[1]));
                    rows.get_mut(all[row]).unwrap().0 += 1;
                    unseen[0][row] = true;
                }
                2 => {
                    let left = pagemark::__private::stamps_left(&world);
                    // The stamps run out, and are renumbered.
                    pagemark::__private::skip_ticks(&mut world, left.saturating_sub(1));
                    world.clear_trackers();
                    world.clear_trackers();
                }
                choice => {
                    let changed = match choice {
                        3 => reader.get(&world).unwrap(),
                        _ => reader.get_mut(&mut world).unwrap(),
                    };
                    let changed = Vec::from_iter(all.iter().map(|&it| changed.contains(it)));
                    assert_eq!(changed, std::mem::take(&mut unseen[0]));
                }
            }
        }
    });
}

#[test]
fn an_index_follows_writes_between_fetches() {
    #[derive(Component, Clone, PartialEq, Eq, Hash)]
    #[index]
    struct Team(u8);
    let mut world = World::new();
    let player = world.spawn(Team(0)).id();
    let mut reader = SystemState::<Index<Team>>::new(&mut world);
    let mut writer = SystemState::<(Index<Team>, Query<&mut Team>)>::new(&mut world);
    for team in 0..3 {
        assert_eq!(reader.get(&world).unwrap().get(&Team(team)).count(), 1);
        let (index, mut teams) = writer.get_mut(&mut world).unwrap();
        teams.get_mut(player).unwrap().0 += 1;
        assert_eq!(index.get(&Team(team)).count(), 1);
    }
}

#[test]
fn a_state_in_a_rewindable_system_is_rewound() {
    fn read(world: &mut World, mut hits: Local<Hits>) {
        let hits = Vec::from_iter(hits.get(world).unwrap().read().map(|hit| hit.0));
        world.resource_mut::<Seen>().0.extend(hits);
    }
    let mut world = new_world();
    let mut schedule = Schedule::rewindable();
    schedule.add_systems(read);
    world.write_message(Hit(1));
    let unborn = world.checkpoint();
    schedule.run(&mut world);
    world.write_message(Hit(2));
    let later = world.checkpoint();
    schedule.run(&mut world);
    for (checkpoint, expected) in [(later, &[1, 2][..]), (unborn, &[1])] {
        world.rewind(checkpoint).unwrap();
        schedule.run(&mut world);
        assert_eq!(seen(&world), expected);
    }
}

#[test]
fn only_get_mut_takes_a_state_into_simulated_time() {
    let mut world = new_world();
    let mut hits = Hits::new(&mut world);
    let mut schedule = Schedule::rewindable();
    schedule.add_systems(move |world: &mut World| {
        if seen(world).is_empty() {
            assert!(panic_message(|| hits.get(world).is_ok()).contains("use `get_mut`"));
        }
        let count = hits.get_mut(world).unwrap().read().count();
        world.resource_mut::<Seen>().0.push(count as u32);
    });
    schedule.run(&mut world);
    world.write_message(Hit(1));
    let before = world.checkpoint();
    schedule.run(&mut world);
    world.rewind(before).unwrap();
    schedule.run(&mut world);
    assert_eq!(seen(&world), [0, 1]);
}

#[test]
fn misuse_is_refused() {
    let world = &mut new_world();
    let message = panic_message(|| SystemState::<(Res<Seen>, ResMut<Seen>)>::new(world));
    assert!(message.contains("conflicting"), "{message}");
    let message = panic_message(|| SystemState::<&mut World>::new(world));
    assert!(message.contains("cannot give"), "{message}");
    let message = panic_message(|| SystemState::<ParamSet<(&World, ResMut<Seen>)>>::new(world));
    assert!(message.contains("cannot give"), "{message}");
    let message = panic_message(|| Hits::new(world).get(&World::new()).is_ok());
    assert!(message.contains("another world"), "{message}");
}

#[test]
fn the_world_can_be_edited_before_the_commands_are_applied() {
    let mut world = new_world();
    let mut state = SystemState::<(Commands, ParallelCommands)>::new(&mut world);
    let mut ids = Vec::new();
    for first in [0, 4] {
        let (mut plain, parallel) = state.get_mut(&mut world).unwrap();
        ids.push(plain.spawn(Health(first)).id());
        parallel.command_scope(|mut commands| {
            ids.push(commands.spawn(Health(first + 1)).id());
            commands.spawn(Health(first + 2));
        });
        ids.push(world.spawn(Health(first + 3)).id());
    }
    state.apply(&mut world);
    let values = Vec::from_iter(ids.iter().map(|&id| world.get::<Health>(id).unwrap().0));
    assert_eq!((values, world.entity_count()), (vec![0, 1, 3, 4, 5, 7], 8));
}

#[test]
fn commands_are_refused_once_a_rewind_has_taken_their_ids_back() {
    let mut world = new_world();
    let mut state = SystemState::<Commands>::new(&mut world);
    let spawn = |state: &mut SystemState<Commands>, world: &mut World| {
        let mut commands = state.get_mut(world).unwrap();
        commands.spawn_empty().insert(Health(1)).id()
    };
    let early = spawn(&mut state, &mut world);
    let checkpoint = world.checkpoint();
    state.get_mut(&mut world).unwrap();
    world.rewind(checkpoint).unwrap();
    state.apply(&mut world);
    assert_eq!(world.get::<Health>(early).unwrap().0, 1);

    let late = spawn(&mut state, &mut world);
    world.rewind(checkpoint).unwrap();
    assert_eq!(world.spawn(Health(2)).id(), late);
    let message = panic_message(|| state.apply(&mut world));
    assert!(message.contains("a rewind has taken back"), "{message}");
    let next = spawn(&mut state, &mut world);
    state.apply(&mut world);
    let values = [late, next].map(|id| world.get::<Health>(id).unwrap().0);
    assert_eq!(values, [2, 1]);
}
