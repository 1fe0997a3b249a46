//! A seek takes back the ids of queued spawns, so a system's command cannot make one ahead of them.

use pagemark::all::*;
use pagemark_tests::catch;

#[derive(Component)]
struct Hero;

#[derive(Component)]
struct Toast;

#[derive(Resource)]
struct Redo {
    target: Checkpoint,
    outcome: Option<Result<(), HistoryError>>,
}

/// A world that has undone the spawn of a hero, whose id is the next to be handed out.
fn undone() -> World {
    let mut world = World::new();
    let empty = world.checkpoint();
    world.spawn(Hero);
    let (target, outcome) = (world.checkpoint(), None);
    world.seek(empty).unwrap();
    world.insert_resource(Redo { target, outcome });
    world
}

fn redo_now(world: &mut World) {
    let outcome = world.seek(world.resource::<Redo>().target);
    world.resource_mut::<Redo>().outcome = Some(outcome);
}

fn redo(mut commands: Commands) {
    commands.queue(redo_now);
}

fn toast(mut commands: Commands) {
    commands.spawn_empty().insert(Toast);
}

fn redo_then_toast(mut commands: Commands) {
    redo(commands.reborrow());
    toast(commands);
}

/// What the redo returned, and for each entity whether it is a hero and a toast.
fn state(world: &World) -> (Result<(), HistoryError>, Vec<(bool, bool)>) {
    let mut query = world.query::<(Has<Hero>, Has<Toast>)>();
    let outcome = world.resource::<Redo>().outcome.unwrap();
    (outcome, query.iter(world).collect())
}

#[track_caller]
fn assert_refused(run: impl FnOnce(&mut World)) {
    let mut world = undone();
    run(&mut world);
    let only_a_toast = vec![(false, true)];
    assert_eq!(state(&world), (Err(HistoryError::Busy), only_a_toast));
    redo_now(&mut world);
    assert_eq!(state(&world), (Ok(()), vec![(true, false)]));
}

#[test]
fn ahead_of_its_own_spawns() {
    assert_refused(|world| world.run_system_once(redo_then_toast).unwrap());
    assert_refused(|world| {
        let mut state = SystemState::<Commands>::new(world);
        redo_then_toast(state.get_mut(world).unwrap());
        state.apply(world);
    });
}

#[test]
fn ahead_of_a_later_systems_spawns() {
    assert_refused(|world| Schedule::default().add_systems((redo, toast)).run(world));
}

#[test]
fn ahead_of_spawns_that_are_applied_after_a_panic() {
    fn fail() {
        panic!("a later system");
    }

    let mut schedule = Schedule::default();
    schedule.add_systems((redo, toast, fail));
    assert_refused(|world| assert!(catch(|| schedule.run(world)).is_err()));
}

#[test]
fn ahead_of_the_spawns_of_a_pipe() {
    let then_toast = |In(()): In<()>, commands: Commands| toast(commands);
    assert_refused(|world| world.run_system_once(redo.pipe(then_toast)).unwrap());

    let then_redo = |In(()): In<()>, world: &mut World| redo_now(world);
    let nested = (|| {}).pipe(then_toast).pipe(then_redo);
    assert_refused(|world| world.run_system_once(nested).unwrap());
}

#[test]
fn behind_every_spawn_it_is_not_busy() {
    let mut world = undone();
    Schedule::default()
        .add_systems((toast, redo))
        .run(&mut world);
    assert_eq!(state(&world), (Ok(()), vec![(true, false)]));
}

#[test]
fn a_rewind_is_busy_only_if_it_goes_forward() {
    fn rewind(mut commands: Commands) {
        commands.queue(|world: &mut World| {
            let outcome = world.rewind(world.resource::<Redo>().target);
            world.resource_mut::<Redo>().outcome = Some(outcome);
        });
        commands.spawn(Toast);
    }

    let mut world = undone();
    world.run_system_once(rewind).unwrap();
    let only_a_toast = vec![(false, true)];
    assert_eq!(state(&world), (Err(HistoryError::Busy), only_a_toast));

    redo_now(&mut world);
    world.spawn(Hero);
    world.run_system_once(rewind).unwrap();
    assert_eq!(state(&world), (Ok(()), vec![(true, false)]));
}
