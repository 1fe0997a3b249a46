//! After a panic the world is sound, nothing is dropped twice, and the schedule runs again.

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::ledger::{self, Token};
use pagemark_tests::{catch, panic_message};

#[test]
fn the_commands_of_a_system_that_panics_are_dropped_and_those_before_it_are_applied() {
    for threads in [1, 2, 8] {
        let (lost, notes) = Notes::pair();
        let mut schedule = threaded((
            |mut commands: Commands| _ = commands.spawn(A(0)),
            (move |mut commands: Commands, open: Option<Res<Open>>| {
                notes.push(commands.spawn(B(0)).id());
                assert!(open.is_some(), "closed");
            })
            .in_set(Set(0)),
            |mut commands: Commands, open: Option<Res<Open>>| {
                assert!(open.is_some(), "later");
                commands.spawn_empty();
            },
            (|mut commands: Commands| _ = commands.spawn(Sparse(0))).after(Set(0)),
        ));
        let counts = |world: &World| [count::<A>(world), count::<B>(world), count::<Sparse>(world)];
        let mut world = World::new();
        assert_eq!(
            on_threads(threads, || panic_message(|| schedule.run(&mut world))),
            "closed"
        );
        assert_eq!(counts(&world), [1, 0, 0]);

        world.insert_resource(Open);
        on_threads(threads, || schedule.run(&mut world));
        assert_eq!(counts(&world), [2, 1, 1]);
        assert!(world.get_entity(lost.take()[0]).is_err());
    }
}

#[test]
fn a_command_that_panics_does_not_stop_the_others() {
    let mut schedule = schedule((
        |mut commands: Commands| {
            commands.queue(|_: &mut World| panic!("first"));
            commands.spawn((B(0), B(0)));
            commands.spawn(A(0));
        },
        |mut commands: Commands| _ = commands.spawn(A(1)),
    ));
    let mut world = World::new();
    for run in 1..3 {
        assert_eq!(panic_message(|| schedule.run(&mut world)), "first");
        assert_eq!(world.query::<Entity>().iter(&world).len(), run * 2);
    }
}

#[test]
fn a_later_panic_whose_payload_panics_in_its_drop_stops_no_command() {
    struct Bomb;

    impl Drop for Bomb {
        fn drop(&mut self) {
            std::panic::resume_unwind(Box::new(()));
        }
    }

    let mut schedule = schedule(|mut commands: Commands| {
        commands.queue(|_: &mut World| panic!("first"));
        commands.queue(|_: &mut World| std::panic::panic_any(Bomb));
        commands.spawn(A(0));
    });
    let mut world = World::new();
    assert_eq!(panic_message(|| schedule.run(&mut world)), "first");
    assert_eq!(count::<A>(&world), 1);
}

#[test]
fn a_panic_at_any_point_drops_each_queued_value_once() {
    #[derive(Component)]
    struct Owner(#[expect(dead_code, reason = "only its drop matters")] Token);

    fn busy(mut commands: Commands) {
        for _ in 0..3 {
            let token = Token::issue();
            commands.queue(move |_: &mut World| drop(token));
            commands
                .spawn_empty()
                .insert(Owner(Token::issue()))
                .insert(Owner(Token::issue()));
            commands
                .entity(Entity::PLACEHOLDER)
                .try_insert(Owner(Token::issue()));
            ledger::burn_fuse();
        }
    }
    let panics = (0..).take_while(|&fuse| {
        let (mut world, mut schedule) = (World::new(), schedule(busy));
        ledger::set_fuse(Some(fuse));
        let outcome = catch(|| schedule.run(&mut world));
        ledger::set_fuse(None);
        assert_eq!(ledger::live().len(), count::<Owner>(&world));
        schedule.run(&mut world);
        drop((world, schedule));
        assert_eq!(ledger::live(), []);
        outcome.is_err()
    });
    assert_eq!(panics.count(), 12);
}

#[test]
fn an_exclusive_system_that_panics_gives_the_world_its_own_frame_back() {
    let mut world = World::new();
    world.spawn(A(0));
    world.clear_trackers();
    panic_message(|| schedule(|_: &mut World| panic!("exclusive")).run(&mut world));
    assert_eq!(
        world.query_filtered::<(), Changed<A>>().iter(&world).len(),
        0
    );
}

#[test]
fn forgetting_a_parameter_loses_nothing() {
    #[expect(
        clippy::forget_non_drop,
        reason = "a destructor must never become needed"
    )]
    fn forgetful(mut commands: Commands, mut pings: MessageReader<Ping>) -> usize {
        std::mem::forget(commands.spawn(A(0)));
        std::mem::forget(commands);
        std::mem::forget(pings.read());
        pings.len()
    }
    let mut world = World::new();
    world.write_message(Ping(0));
    assert_eq!(world.run_system_cached(forgetful).unwrap(), 1);
    assert_eq!(count::<A>(&world), 1);
}
