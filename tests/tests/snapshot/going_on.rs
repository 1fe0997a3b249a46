//! A game that is saved at any moment goes on exactly.

use std::sync::{Arc, Mutex};

use pagemark::{
    __private,
    all::*,
    snapshot::{Loaded, Registry, SaveError, Schema},
};
use pagemark_tests::for_each_seed;

use crate::{forging::save, simulation::*};

#[test]
fn from_a_save_at_every_step() {
    for_each_seed(2, |mut random| {
        let mut game = Running::new(random.u64(..));
        let mut copies = Vec::new();
        for step in 0..50 {
            if step == 25 {
                // Stamps are renumbered.
                __private::skip_ticks(&mut game.world, 1 << 40);
            }
            copies.drain(..copies.len() / 6);
            copies.push(game.reloaded());
            let seed = random.u64(..);
            let expected = game.step(seed);
            for copy in &mut copies {
                assert!(copy.step(seed) == expected, "at step {step}");
            }
        }
    });
}

/// So most saves hold readers that no schedule has claimed since the last one.
#[test]
fn through_a_chain_of_saves() {
    for_each_seed(4, |mut random| {
        let (seed, one_in) = (random.u64(..), random.u8(1..5));
        let (mut never_saved, mut game) = (Running::new(seed), Running::new(seed));
        for step in 0..70 {
            if random.u8(..one_in) == 0 {
                let file = game.save();
                game = game.reloaded();
                assert!(game.save() == file, "at step {step}");
            }
            let seed = random.u64(..);
            assert!(game.step(seed) == never_saved.step(seed), "at step {step}");
        }
    });
}

fn reloaded(world: &World) -> World {
    let mut world = World::load::<Simulated>(&save::<Simulated>(world)[..]).unwrap();
    world.resume_simulation();
    world
}

#[test]
fn a_feedback_loop_goes_on() {
    fn schedule() -> Schedule {
        let mut schedule = Schedule::rewindable();
        schedule.add_systems((
            |mut rows: Query<(&mut A, &B), Changed<B>>| {
                rows.iter_mut().for_each(|(mut a, b)| a.0 = b.0 + 1)
            },
            |mut rows: Query<(&A, &mut B), Changed<A>>| {
                rows.iter_mut().for_each(|(a, mut b)| b.0 = a.0 + 1)
            },
        ));
        schedule
    }

    let (mut world, mut original) = (World::new(), schedule());
    let entity = world.spawn((A(0), B(0))).id();
    original.run(&mut world);
    let mut loaded = reloaded(&world);
    schedule().run(&mut loaded);
    assert_eq!(loaded.get::<B>(entity).unwrap().0, 4);
}

/// The manual lists this among the exceptions. The actor has its turn either way.
#[test]
fn a_restart_gets_the_credit_over_a_later_write() {
    let (mut world, reasons) = (World::new(), Arc::new(Mutex::new(Vec::new())));
    let actor = || {
        let reasons = Arc::clone(&reasons);
        move |turn: Turn<Mark>| {
            reasons.lock().unwrap().push(turn.woken_by());
            Wait::changed::<B>(turn.entity())
        }
    };
    let entity = world.spawn((Mark, B(0))).id();
    world.add_actor(actor());
    world.run_round();
    world.entity_mut(entity).insert(Mark);
    let mut loaded = reloaded(&world);
    loaded.add_actor(actor());
    for world in [&mut world, &mut loaded] {
        world.entity_mut(entity).insert(B(1));
        assert_eq!(world.run_round(), 1);
    }
    let [start, unsaved, saved] = &reasons.lock().unwrap()[..] else {
        panic!("there were three turns");
    };
    assert!(saved == start && unsaved != start);
}

type Heard = Arc<Mutex<Vec<String>>>;

/// A schedule that tells all that it has unread.
struct Listener(Schedule, Heard);

impl Listener {
    fn new(mut schedule: Schedule) -> Self {
        let heard = Heard::default();
        let [notes, more, once] = [(); 3].map(|()| Arc::clone(&heard));
        schedule.add_systems((
            move |changed: Query<&A, Changed<A>>,
                  mut lost: RemovedComponents<B>,
                  mut pings: MessageReader<Ping>| {
                let notes = &mut *notes.lock().unwrap();
                notes.extend(changed.iter().map(|it| format!("{it:?}")));
                notes.extend(lost.read().map(|_| "lost".into()));
                notes.extend(pings.read().map(|it| format!("{it:?}")));
            },
            (|rows: QueryChanges<&C>, values: ValueChanges<C>| {
                let left = rows.left().map(|_| "left".into());
                let entered = rows.entered().map(|it| format!("entered {}", it.1.0));
                let updated = rows.updated().map(|it| format!("updated {}", it.1.0));
                let values = (values.iter()).map(|it| format!("was {:?}", it.old.map(|it| it.0)));
                Vec::from_iter(left.chain(entered).chain(updated).chain(values))
            })
            .pipe(move |In(seen): In<Vec<String>>| more.lock().unwrap().extend(seen)),
            (move || once.lock().unwrap().push("once".into())).run_if(run_once),
        ));
        Self(schedule, heard)
    }

    fn rewindable() -> Self {
        Self::new(Schedule::rewindable())
    }

    fn otherwise() -> Self {
        let mut listener = Self::rewindable();
        listener.0.add_systems(|| {});
        listener
    }

    fn hear(&mut self, world: &mut World) -> Vec<String> {
        self.0.run(world);
        std::mem::take(&mut self.1.lock().unwrap())
    }
}

const UNREAD: [&str; 5] = ["A(2)", "lost", "Ping(2)", "updated 2", "was Some(1)"];
const NOTHING: [&str; 0] = [];

/// A world in which `listener` has `UNREAD` yet to read.
fn behind(listener: &mut Listener) -> (World, Entity) {
    let mut world = World::new();
    let [entity, _] = [(); 2].map(|()| world.spawn((A(1), B(1), C(1))).id());
    world.write_message(Ping(1));
    listener.hear(&mut world);
    world.entity_mut(entity).insert((A(2), C(2))).remove::<B>();
    world.write_message(Ping(2));
    (world, entity)
}

#[test]
fn a_schedule_that_is_built_otherwise_has_seen_everything_and_claims_nothing() {
    let mut listener = Listener::rewindable();
    let (world, entity) = behind(&mut listener);
    let mut world = reloaded(&world);
    assert_eq!(Listener::otherwise().hear(&mut world), NOTHING);
    let mut world = reloaded(&world);
    assert_eq!(Listener::rewindable().hear(&mut world), UNREAD);

    let mut world = reloaded(&world);
    world.entity_mut(entity).insert((A(3), C(3)));
    world.spawn(C(4));
    world.write_message(Ping(3));
    let news = [
        "A(3)",
        "Ping(3)",
        "entered 4",
        "updated 3",
        "was None",
        "was None",
    ];
    assert_eq!(Listener::otherwise().hear(&mut world), news);
}

#[test]
fn format_1_and_a_game_that_is_not_resumed_start_as_before() {
    let mut listener = Listener::rewindable();
    let (world, _) = behind(&mut listener);
    let ledgers = ["entered 1", "entered 2", "was None", "was None"];

    let file = bincode::serialize(&world.snapshot::<Simulated>().unwrap()).unwrap();
    let mut loaded = (bincode::deserialize::<Loaded<Simulated>>(&file).unwrap()).into_world();
    loaded.resume_simulation();
    assert_eq!(Listener::rewindable().hear(&mut loaded), ledgers);

    let mut loaded = World::load::<Simulated>(&save::<Simulated>(&world)[..]).unwrap();
    let all = [&["A(1)", "A(2)", "Ping(2)"][..], &ledgers, &["once"]].concat();
    assert_eq!(Listener::rewindable().hear(&mut loaded), all);
    assert_eq!(
        Listener::new(Schedule::default()).hear(&mut reloaded(&world)),
        all
    );
}

#[test]
fn resume_has_an_ordinary_schedule_see_only_what_follows() {
    let mut listener = Listener::new(Schedule::default());
    let (mut world, entity) = behind(&mut listener);
    let (mut loaded, fresh) = (reloaded(&world), Listener::new(Schedule::default()));
    for (world, mut listener) in [(&mut world, listener), (&mut loaded, fresh)] {
        listener.0.resume(world);
        world.write_message(Ping(3));
        world.despawn(entity);
        assert_eq!(listener.hear(world), ["Ping(3)", "left", "was Some(2)"]);
        assert_eq!(listener.hear(world), NOTHING);
    }
}

#[test]
fn without_a_simulation_the_messages_that_any_reader_lacks_are_saved() {
    let read = |mut pings: MessageReader<Ping>| Vec::from_iter(pings.read().map(|it| it.0));
    let mut world = World::new();
    world.write_message(Ping(1));
    assert_eq!(reloaded(&world).run_system_cached(read).unwrap(), [1]);
    world.run_system_cached(read).unwrap();
    world.write_message(Ping(2));
    (0..3).for_each(|_| world.clear_trackers());
    assert_eq!(reloaded(&world).run_system_cached(read).unwrap(), [2]);

    let inside =
        |world: &mut World, _: Mut<Messages<Ping>>| world.save::<Simulated>(std::io::sink());
    assert_eq!(world.resource_scope(inside), Err(SaveError::Busy));
}

#[test]
fn labels_tell_equal_schedules_apart_whichever_runs_first() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Part(u8);

    let both = || [0, 1].map(|it| Listener::new(Schedule::rewindable().with_label(Part(it))));
    let [mut slow, mut quick] = both();
    let (mut world, _) = behind(&mut slow);
    quick.hear(&mut world);
    let (mut world, [mut slow, mut quick]) = (reloaded(&world), both());
    assert_eq!(quick.hear(&mut world), NOTHING);
    assert_eq!(slow.hear(&mut world), UNREAD);
}

#[test]
fn equal_schedules_are_saved_in_the_order_of_the_first_runs_that_were_not_undone() {
    let both = || [(); 2].map(|()| Listener::rewindable());
    for redoes in [false, true] {
        let (mut world, [mut slow, mut quick]) = (World::new(), both());
        let start = world.checkpoint();
        quick.hear(&mut world);
        world.rewind(start).unwrap();
        slow.hear(&mut world);
        world.write_message(Ping(1));
        quick.hear(&mut world);
        if redoes {
            let end = world.checkpoint();
            world.seek(start).unwrap();
            quick.hear(&mut world);
            slow.hear(&mut world);
            world.seek(end).unwrap();
        }
        let (mut world, [mut slow, mut quick]) = (reloaded(&world), both());
        assert_eq!(slow.hear(&mut world), ["Ping(1)"]);
        assert_eq!(quick.hear(&mut world), NOTHING);
    }
}

#[test]
fn so_are_equal_registered_systems() {
    /// Runs them in simulated time, and returns how many messages each got.
    fn run(world: &mut World, ids: &[SystemId<(), usize>]) -> Vec<usize> {
        let (ids, (sender, receiver)) = (ids.to_vec(), std::sync::mpsc::channel());
        let run_all = move |world: &mut World| {
            (ids.iter()).for_each(|&id| sender.send(world.run_system(id).unwrap()).unwrap());
        };
        Schedule::rewindable().add_systems(run_all).run(world);
        receiver.try_iter().collect()
    }

    let read = |mut pings: MessageReader<Ping>| pings.read().count();
    let mut world = World::new();
    let [slow, quick] = [(); 2].map(|()| world.register_system(read));
    let start = world.checkpoint();
    run(&mut world, &[quick, slow]);
    world.rewind(start).unwrap();
    run(&mut world, &[slow]);
    world.write_message(Ping(1));
    run(&mut world, &[quick]);

    let mut world = reloaded(&world);
    let both = [(); 2].map(|()| world.register_system(read));
    assert_eq!(run(&mut world, &both), [1, 0]);
}

#[test]
fn types_tell_the_closures_of_one_function_apart() {
    let both = || {
        let mut both = [(); 2].map(|()| Schedule::rewindable());
        both[0].add_systems(|mut pings: MessageReader<Ping>| assert_eq!(pings.read().count(), 1));
        both[1].add_systems(|mut pings: MessageReader<Ping>| assert_eq!(pings.read().count(), 0));
        both
    };
    let (mut world, mut original) = (World::new(), both());
    original[0].initialize(&mut world).unwrap();
    world.write_message(Ping(1));
    original[1].resume(&mut world);
    let mut world = reloaded(&world);
    both().iter_mut().rev().for_each(|it| it.run(&mut world));
}

#[test]
fn a_save_inside_a_run_has_what_each_system_had_unread_then() {
    #[derive(Resource, Default)]
    struct File(Vec<u8>);

    struct WithFile;

    impl Schema for WithFile {
        fn register(types: &mut impl Registry) {
            Simulated::register(types);
            types.skip::<File>();
        }
    }

    let schedule = || {
        let mut schedule = Schedule::rewindable();
        schedule
            .add_systems(|world: &mut World| world.insert_resource(File(save::<WithFile>(world))));
        Listener::new(schedule)
    };
    let mut listener = schedule();
    let (mut world, _) = behind(&mut listener);
    assert_eq!(listener.hear(&mut world), UNREAD);
    let mut loaded = World::load::<WithFile>(&world.resource::<File>().0[..]).unwrap();
    loaded.resume_simulation();
    assert_eq!(schedule().hear(&mut loaded), UNREAD);
}

#[test]
fn a_resource_that_is_put_back_before_resuming_is_no_news() {
    #[derive(Resource)]
    struct Config;

    let schedule = || {
        let mut schedule = Schedule::rewindable();
        schedule
            .add_systems(|it: Option<Res<Config>>| assert!(it.is_none_or(|it| !it.is_changed())));
        schedule
    };
    let (mut world, mut original) = (World::new(), schedule());
    original.run(&mut world);
    let mut loaded = World::load::<Simulated>(&save::<Simulated>(&world)[..]).unwrap();
    loaded.insert_resource(Config);
    loaded.resume_simulation();
    schedule().run(&mut loaded);
}

#[test]
fn propagation_in_ordinary_time_still_follows_a_rewind_from_before_the_save() {
    let (mut world, mut drawing) = (World::new(), Schedule::default());
    let entity = world.spawn((A(1), Sum(0))).id();
    let start = world.checkpoint();
    drawing.add_systems(propagate::<Sum>).run(&mut world);
    world.rewind(start).unwrap();
    let mut world = reloaded(&world);
    Schedule::default()
        .add_systems(propagate::<Sum>)
        .run(&mut world);
    assert_eq!(world.get::<Sum>(entity).unwrap().0, 1);
}

#[test]
fn a_save_loads_though_propagation_heard_of_an_entity_that_a_rewind_took_back() {
    let (mut world, mut simulation) = (World::new(), Schedule::rewindable());
    let stays = world.spawn((A(1), Sum(0))).id();
    let start = world.checkpoint();
    let undone = world.spawn((A(2), Sum(0))).id();
    simulation.add_systems(propagate::<Sum>).run(&mut world);
    world.despawn(undone);
    world.checkpoint();
    world.rewind(start).unwrap();

    let mut world = reloaded(&world);
    Schedule::rewindable()
        .add_systems(propagate::<Sum>)
        .run(&mut world);
    assert_eq!(world.get::<Sum>(stays).unwrap().0, 1);
}

#[test]
fn propagation_that_was_undone_makes_no_news_for_the_commands_of_a_loaded_game() {
    let mut world = World::new();
    let start = world.checkpoint();
    Schedule::rewindable()
        .add_systems(propagate::<Sum>)
        .run(&mut world);
    world.rewind(start).unwrap();
    world.spawn(B(1));

    let look = |world: &mut World| {
        let mut changed = world.query_filtered::<(), Changed<B>>();
        assert_eq!(changed.iter(world).count(), 0);
    };
    Schedule::rewindable()
        .add_systems(move |mut commands: Commands| commands.queue(look))
        .run(&mut reloaded(&world));
}

#[test]
fn what_is_never_claimed_can_be_forgotten_and_does_not_grow_for_ever() {
    let mut listener = Listener::rewindable();
    let (world, _) = behind(&mut listener);
    let [mut told, mut flooded] = [reloaded(&world), reloaded(&world)];
    told.forget_unclaimed();
    assert_eq!(Listener::rewindable().hear(&mut told), NOTHING);

    (flooded.resource_mut::<Messages<Ping>>()).write_batch((0..1 << 20).map(|_| Ping(0)));
    (0..3).for_each(|_| flooded.clear_trackers());
    assert_eq!(Listener::rewindable().hear(&mut flooded), NOTHING);
}
