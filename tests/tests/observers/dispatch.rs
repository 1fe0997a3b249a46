//! Who runs, in what order, and with what parameters.

use std::sync::Arc;

use pagemark_tests::panic_message;

use super::*;

#[test]
fn global_observers_come_first_and_each_kind_in_the_order_added() {
    let mut world = new_world();
    let [entity, other] = [(); 2].map(|()| world.spawn_empty().id());
    world.entity_mut(entity).observe(logs::<Poke>(4));
    let first = world.add_observer(logs::<Poke>(1)).id();
    world.add_observer(logs::<Poke>(2));
    world.commands().entity(entity).observe(logs::<Poke>(5));
    world.flush();
    assert_eq!(poke(&mut world, entity), [1, 2, 4, 5]);
    world.despawn(first);
    world.add_observer(logs::<Poke>(3));
    assert_eq!(poke(&mut world, entity), [2, 3, 4, 5]);
    assert_eq!(poke(&mut world, other), [2, 3]);
}

#[test]
fn an_observer_can_remove_itself() {
    let mut world = new_world();
    let once = |on: On<Poke>, mut commands: Commands, mut log: ResMut<Log>| {
        log.0.push(1);
        commands.entity(on.observer()).despawn();
    };
    let entity = world.spawn_empty().observe(once).id();
    assert_eq!(poke(&mut world, entity), [1]);
    assert!(poke(&mut world, entity).is_empty());
}

#[test]
fn an_observer_is_dropped_with_the_last_entity_that_it_watches() {
    let (mut world, alive) = (new_world(), Arc::new(()));
    let watched = Vec::from_iter(world.spawn_batch((0..50_000).map(Health)));
    let held = Arc::clone(&alive);
    let observer = Observer::new(move |_: On<Poke>| drop(Arc::clone(&held)));
    world.spawn(observer.with_entities(watched.clone()));
    world.despawn_batch(watched[1..].iter().copied());
    assert_eq!(Arc::strong_count(&alive), 2);
    world.despawn(watched[0]);
    assert_eq!((Arc::strong_count(&alive), world.entity_count()), (1, 0));
}

#[test]
fn an_observer_of_several_types_runs_once_for_an_edit() {
    let mut world = new_world();
    world.add_observer(logs::<Add<(Name, Health)>>(2));
    world.add_observer(logs::<Add<()>>(1));
    let mut entity = world.spawn((Health(1), Name::new("both")));
    entity.observe(logs::<Despawn<()>>(3)).insert(Disabled);
    entity.despawn();
    assert_eq!(take_log(&mut world), [1, 2, 1, 3]);
}

#[test]
fn observers_take_any_parameters() {
    #[derive(Component, Clone, PartialEq, Eq, Hash)]
    #[index]
    struct Team(u32);

    #[derive(EntityEvent)]
    struct Tagged<T> {
        entity: T,
        #[event_target]
        victim: Entity,
    }

    let mut world = new_world();
    world.add_observer(
        |on: On<Add<Team>>, teams: Index<Team>, mut log: ResMut<Log>| {
            assert!(teams.get(&Team(7)).any(|it| it == on.entity));
            log.0.push(teams.get(&Team(7)).count() as u32);
        },
    );
    world.add_observer(|_: On<Add<Team>>, _: Single<&Team>, mut log: ResMut<Log>| log.0.push(10));
    let [victim, _] = [(); 2].map(|()| world.spawn(Team(7)).id());
    assert_eq!(take_log(&mut world), [1, 10, 2]);

    let tagged = |on: On<Tagged<u32>>, mut world: DeferredWorld, mut sum: Local<u32>| {
        *sum += on.entity;
        world.resource_mut::<Log>().0.push(*sum);
    };
    world.entity_mut(victim).observe(tagged);
    (1..3_u32).for_each(|entity| world.trigger(Tagged { entity, victim }));
    assert_eq!(take_log(&mut world), [1, 3]);
}

#[test]
fn the_spawns_of_several_runs_wait_for_one_flush() {
    let mut world = new_world();
    world.add_observer(
        |_: On<Bell>, parallel: ParallelCommands, mut commands: Commands| {
            parallel.command_scope(|mut commands| _ = commands.spawn_empty().insert(Health(1)));
            commands.spawn(Health(2));
        },
    );
    (0..3).for_each(|_| world.trigger(Bell));
    assert_eq!(world.entity_count(), 1);
    world.flush();
    let spawned = Vec::from_iter(world.query::<&Health>().iter(&world).map(|it| it.0));
    assert_eq!(spawned, [1, 2].repeat(3));
}

#[test]
fn a_chain_of_events_needs_no_stack() {
    #[derive(Event)]
    struct Countdown(u32);

    let mut world = new_world();
    world.add_observer(
        |on: On<Countdown>, mut commands: Commands, mut log: ResMut<Log>| match on.0 {
            0 => log.0.push(0),
            left => commands.trigger(Countdown(left - 1)),
        },
    );
    world.trigger(Countdown(100_000));
    world.flush();
    assert_eq!(take_log(&mut world), [0]);
}

#[test]
fn failures_name_the_observer() {
    fn whole(_: On<Bell>, _: &mut World) {}
    fn fails(_: On<Bell>) -> Result {
        Err("cracked".into())
    }

    let mut world = new_world();
    let message = panic_message(|| world.add_observer(whole).id());
    assert!(
        message.contains("whole` cannot take `&mut World`"),
        "{message}"
    );
    world.add_observer(fails);
    let message = panic_message(|| world.trigger(Bell));
    assert!(message.contains("fails` failed: cracked"), "{message}");
}
