//! Systems that are made of others.

use pagemark::all::*;
use pagemark_tests::panic_message;

use crate::{Health, Hit, Seen, new_world, note, read_hits, seen};

#[test]
fn a_pipe_is_rewound_in_simulated_time() {
    let mut world = new_world();
    let mut schedule = Schedule::rewindable();
    schedule.add_systems(read_hits.pipe(note));
    schedule.run(&mut world);
    world.write_message(Hit(1));
    let before = world.checkpoint();
    for _ in 0..2 {
        schedule.run(&mut world);
        assert_eq!(seen(&world), [1]);
        world.rewind(before).unwrap();
    }
}

#[test]
fn a_pipe_that_enters_simulated_time_is_rewound_from_then_on() {
    let mut world = new_world();
    let id = world.register_system(read_hits.pipe(note));
    world.run_system(id).unwrap();
    let mut schedule = Schedule::rewindable();
    schedule.add_systems(move |mut commands: Commands| commands.run_system(id));
    schedule.run(&mut world);
    world.write_message(Hit(1));
    let before = world.checkpoint();
    schedule.run(&mut world);
    world.rewind(before).unwrap();
    schedule.run(&mut world);
    assert_eq!(seen(&world), [1]);
}

#[test]
fn a_rewindable_schedule_checks_both_halves() {
    #[derive(Resource)]
    struct Plain;
    let mut schedule = Schedule::rewindable();
    schedule.add_systems((|| 1).pipe(|_: In<i32>, _: ResMut<Plain>| {}));
    let error = schedule.initialize(&mut new_world()).unwrap_err();
    assert!(error.to_string().contains("Plain"), "{error}");
}

#[test]
fn a_panic_drops_the_commands_of_both_halves() {
    let mut world = new_world();
    let spawn = |mut commands: Commands| commands.spawn(Health(1)).id();
    let fail_once = |_: In<Entity>, mut commands: Commands, mut runs: Local<u32>| {
        commands.spawn(Health(2));
        *runs += 1;
        assert!(*runs != 1, "first run");
    };
    let mut schedule = Schedule::default();
    schedule.add_systems(spawn.pipe(fail_once));
    assert_eq!(panic_message(|| schedule.run(&mut world)), "first run");
    assert_eq!(world.entity_count(), 0);
    schedule.run(&mut world);
    assert_eq!(world.entity_count(), 2);
}

#[test]
fn an_actor_can_be_a_pipe_and_be_skipped_by_if() {
    #[derive(Resource)]
    struct Awake;
    let mut world = new_world();
    let who = |turn: Turn<Health>, _: If<Res<Awake>>| turn.entity();
    world.add_actor(who.pipe(
        |In(actor): In<Entity>, all: Query<&Health>, mut seen: ResMut<Seen>| {
            seen.0.push(all.get(actor).unwrap().0);
            Wait::forever()
        },
    ));
    world.spawn(Health(7));
    world.run_round();
    assert!(seen(&world).is_empty());
    world.insert_resource(Awake);
    world.run_round();
    assert_eq!(seen(&world), [7]);
}

#[test]
fn an_order_against_either_half_holds_for_the_pipe() {
    let write = |mut hits: MessageWriter<Hit>| _ = hits.write(Hit(1));
    for writer in [write.before(read_hits), write.before(note)] {
        let mut world = new_world();
        Schedule::default()
            .add_systems((read_hits.pipe(note), writer))
            .run(&mut world);
        assert_eq!(seen(&world), [1]);
    }
}

#[test]
fn the_second_half_cannot_take_back_the_ids_of_the_first() {
    let mut world = new_world();
    let before = world.checkpoint();
    let spawn = |mut commands: Commands| commands.spawn(Health(7)).id();
    let rewind = move |In(hero): In<Entity>, world: &mut World| (hero, world.rewind(before));
    let (hero, rewound) = world.run_system_once(spawn.pipe(rewind)).unwrap();
    assert_eq!(rewound, Err(HistoryError::Busy));
    assert_eq!(world.get::<Health>(hero).unwrap().0, 7);
    assert_eq!(world.rewind(before), Ok(()));
}

#[test]
fn a_longer_pipe_keeps_or_frees_the_ids_of_its_first_part() {
    let mut world = new_world();
    let before = world.checkpoint();
    let spawn = |mut commands: Commands| commands.spawn(Health(7)).id();
    let pass = |In(hero): In<Entity>| hero;
    let rewind = move |In(hero): In<Entity>, world: &mut World| (hero, world.rewind(before));
    let (hero, rewound) = (world.run_system_once(spawn.pipe(pass).pipe(rewind))).unwrap();
    assert_eq!(rewound, Err(HistoryError::Busy));
    assert_eq!(world.get::<Health>(hero).unwrap().0, 7);

    let fail = |In(_): In<Entity>| -> Entity { panic!("in the last part") };
    let failed = pagemark_tests::catch(|| world.run_system_once(spawn.pipe(pass).pipe(fail)));
    assert!(failed.is_err());
    assert_eq!(world.spawn_empty().id().index(), hero.index() + 1);
}
