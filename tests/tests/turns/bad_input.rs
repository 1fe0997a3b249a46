//! Misuse of turns and of rewindable schedules.

use crate::{puppets::*, support::assert_mentions, values::*};
use pagemark::prelude::*;
use pagemark_tests::panic_message;

fn idle<T: Component>(_: Turn<T>) -> Wait {
    Wait::next_round()
}

#[test]
fn the_longest_waits_never_end_and_the_shortest_is_one_round() {
    let (mut world, []) = stage(());
    world.run_round();
    world.run_round();
    let [longest, long, none] = [u64::MAX, u64::MAX - 1, 0]
        .map(|count| world.spawn(Puppet::waiting(Wait::rounds(count))).id());
    assert_eq!(round(&mut world), [longest, long, none]);
    assert_eq!([(); 3].map(|()| round(&mut world)), [[none]; 3]);
    assert_eq!(world.waiting_for(longest), Some(Wait::forever()));
}

#[test]
fn a_target_that_never_lived_means_the_next_round() {
    let (mut world, []) = stage(());
    world.spawn(Puppet::waiting(Wait::changed::<Kept>(Entity::PLACEHOLDER)));
    assert_eq!([world.run_round(), world.run_round()], [1, 1]);
    assert_eq!(world.waiting_for(Entity::PLACEHOLDER), None);
}

#[test]
fn a_second_system_for_one_type_is_refused_and_the_first_stays() {
    let (mut world, []) = stage(());
    let message = panic_message(|| world.add_actor(idle::<Puppet>));
    assert_mentions(&message, &["idle", "puppets::puppet", "Puppet", "already"]);
    world.spawn(Puppet::waiting(Wait::forever()));
    assert_eq!([world.run_round(), world.run_round()], [1, 0]);
}

#[test]
fn two_actor_components_are_named_and_either_can_be_removed() {
    let (mut world, [entity]) = stage(Kept::new(0));
    world.add_actor(idle::<Kept>);
    world
        .entity_mut(entity)
        .insert(Puppet::waiting(Wait::forever()));
    assert_mentions(&panic_message(|| world.run_round()), &["Kept", "Puppet"]);
    world.entity_mut(entity).remove::<Puppet>();
    assert_eq!([world.run_round(), world.run_round()], [1, 1]);
}

#[test]
fn an_actor_system_needs_exactly_one_turn() {
    let mut world = World::new();
    let none = panic_message(|| world.add_actor(Wait::forever));
    assert_mentions(&none, &["forever", "0 `Turn`"]);
    let two = panic_message(|| world.add_actor(|_: Turn<Kept>, _: Turn<Loose>| Wait::forever()));
    assert_mentions(&two, &["2 `Turn`"]);
    let conflict = |_: Turn<Kept>, _: Query<&mut Kept>, _: Query<&Kept>| Wait::forever();
    assert_mentions(&panic_message(|| world.add_actor(conflict)), &["Kept"]);

    world.spawn(Kept::new(0));
    world.add_actor(idle::<Kept>);
    assert_eq!(world.run_round(), 1);
}

#[test]
fn only_an_actor_system_can_take_a_turn() {
    let (mut world, []) = stage(());
    for mut schedule in [Schedule::default(), Schedule::rewindable()] {
        schedule.add_systems(|_: Turn<Kept>| {});
        assert_mentions(
            &panic_message(|| schedule.run(&mut world)),
            &["Kept", "add_actor"],
        );
    }
    assert_mentions(
        &panic_message(|| world.run_system_cached(idle::<Kept>)),
        &["add_actor"],
    );
}

#[test]
fn rounds_cannot_be_driven_from_inside_a_turn() {
    type Call = (&'static str, fn(&mut World));
    let calls: [Call; 3] = [
        ("run_round", |world| _ = world.run_round()),
        ("step_turn", |world| _ = world.step_turn()),
        ("add_actor", |world| world.add_actor(idle::<Kept>)),
    ];
    for (name, call) in calls {
        let (mut world, []) = stage(());
        world.spawn(Puppet::new(move |world, _| {
            call(world);
            Wait::forever()
        }));
        assert_mentions(
            &panic_message(|| world.run_round()),
            &[name, "inside a turn"],
        );
        assert_eq!((world.run_round(), world.round()), (0, 1));
    }
}

#[test]
fn after_a_panic_the_round_goes_on_without_that_turns_commands() {
    fn clumsy(_: Turn<Loose>, mut commands: Commands, mut rows: Query<&mut Kept>) -> Wait {
        commands.spawn(KeptKey::new(0));
        rows.iter_mut().for_each(|mut row| row.value += 1);
        panic!("tripped");
    }

    let (mut world, [actor, watcher]) = stage(Kept::new(0));
    world.add_actor(clumsy);
    world
        .entity_mut(watcher)
        .insert(Puppet::waiting(Wait::changed::<Kept>(actor)));
    world.run_round();
    world.entity_mut(actor).insert(Loose::new(0));
    for completed in [2, 3] {
        assert_eq!(panic_message(|| world.run_round()), "tripped");
        assert_eq!(
            (round(&mut world), world.round()),
            (vec![watcher], completed)
        );
    }
    assert_eq!(crate::support::count::<KeptKey>(&world), 0);
}

#[test]
fn a_single_that_fails_means_the_next_round() {
    let (mut world, [actor]) = stage(Loose::new(0));
    world.add_actor(|_: Turn<Loose>, _: Single<&Kept>| Wait::forever());
    world.run_round();
    assert_eq!(world.waiting_for(actor), Some(Wait::next_round()));
    world.spawn(Kept::new(0));
    assert_eq!([world.run_round(), world.run_round()], [1, 0]);
}

#[test]
fn history_is_busy_in_simulated_time() {
    let (mut world, []) = stage(());
    let before = world.checkpoint();
    let meddle = move |world: &mut World| {
        assert_eq!(world.rewind(before), Err(HistoryError::Busy));
        assert_eq!(world.forget_before(before), Err(HistoryError::Busy));
        assert_eq!(world.past(before).err(), Some(HistoryError::Busy));
        world.checkpoint();
    };
    let busy = HistoryError::Busy.to_string();
    world.spawn(Puppet::new(move |world, _| {
        meddle(world);
        Wait::forever()
    }));
    assert_eq!(panic_message(|| world.run_round()), busy);

    let [mut direct, mut deferred] = [(); 2].map(|()| Schedule::rewindable());
    direct.add_systems(meddle);
    deferred.add_systems(move |mut commands: Commands| commands.queue(meddle));
    for mut schedule in [direct, deferred] {
        assert_eq!(panic_message(|| schedule.run(&mut world)), busy);
    }
    assert_eq!(world.rewind(before), Ok(()));
}

#[test]
fn a_rewindable_schedule_refuses_writes_without_history_unless_allowed() {
    fn check<T: Component, M>(system: impl IntoScheduleConfigs<pagemark::ScheduleSystem, M>) {
        let (mut world, mut schedule) = (World::new(), Schedule::rewindable());
        world.init_resource::<LooseResource>();
        schedule
            .add_systems(system)
            .allow_without_history::<LooseKey>();
        let error = schedule.initialize(&mut world).unwrap_err().to_string();
        assert_mentions(
            &error,
            &[
                "scribbler",
                std::any::type_name::<T>(),
                "allow_without_history",
            ],
        );
        assert_eq!(panic_message(|| schedule.run(&mut world)), error);
        schedule.allow_without_history::<T>().run(&mut world);
    }

    fn scribbler(_: Query<(&mut Kept, Option<&mut Loose>)>) {}
    fn resource_scribbler(_: ResMut<LooseResource>, _: MessageWriter<crate::support::Ping>) {}
    fn set_scribbler(_: ParamSet<(Query<&LooseSparse>, Query<&mut LooseSparse>)>) {}
    check::<Loose, _>(scribbler);
    check::<LooseResource, _>(resource_scribbler);
    check::<LooseSparse, _>(set_scribbler);
}

#[test]
fn a_turn_that_replaces_the_world_ends_the_call_and_leaves_the_new_world_alone() {
    let (mut world, [target]) = stage(Kept::new(0));
    let watch = Wait::changed::<Kept>(target).or(Wait::key(Kept::new(0)));
    world.spawn(Puppet::waiting(watch.clone()));
    world.spawn(Puppet::new(move |world, _| {
        let (mut next, _) = stage::<1>(Kept::new(1));
        next.spawn(Puppet::waiting(Wait::forever()));
        *world = next;
        watch.clone()
    }));
    world.spawn(Puppet::new(|_, _| panic!("its world has gone")));
    assert_eq!(world.run_round(), 2);

    assert_eq!(world.round(), 0);
    let before = world.checkpoint();
    assert_eq!([world.run_round(), world.run_round()], [1, 0]);
    assert_eq!(world.rewind(before), Ok(()));
}
