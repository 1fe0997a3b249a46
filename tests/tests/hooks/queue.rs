//! The world's queue, `CommandQueue`, and handles whose entity a command has despawned.

use pagemark::all::*;
use pagemark::snapshot::{Registry, SaveError, Schema};
use pagemark_tests::panic_message;

#[derive(Component, Debug, PartialEq)]
struct Value(u32);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Mark;

/// Spawns the next link, directly or from a closure.
#[derive(Component)]
#[component(on_add)]
struct Link<const CLOSURE: bool>(u32);

impl<const CLOSURE: bool> Link<CLOSURE> {
    fn on_add(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
        let Some(left) = world.get::<Self>(entity).unwrap().0.checked_sub(1) else {
            return;
        };
        let mut commands = world.commands();
        if CLOSURE {
            commands.queue(move |world: &mut World| _ = world.spawn(Self(left)));
        } else {
            commands.spawn(Self(left));
        }
    }
}

#[test]
fn a_chain_of_hooks_needs_no_stack() {
    let mut world = World::new();
    world.spawn(Link::<false>(999_999));
    assert_eq!(world.entity_count(), 1_000_000);
    world.spawn(Link::<true>(99_999));
    assert_eq!(world.entity_count(), 1_100_000);
}

#[derive(Component)]
#[component(on_add = give_index_away)]
struct Doomed;

fn give_index_away(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).despawn();
    (world.commands()).queue(|world: &mut World| _ = world.spawn((Value(1), Mark)));
}

#[test]
fn a_handle_whose_entity_is_gone_reads_nothing_and_refuses_edits() {
    let mut world = World::new();
    world.spawn_empty();
    let mut gone = world.spawn(Doomed);
    assert!(gone.is_despawned() && !gone.contains::<Mark>() && gone.get::<Value>().is_none());
    assert!(gone.get_mut::<Mark>().is_none() && gone.get_mut::<Value>().is_none());
    let edits: [fn(&mut EntityWorldMut); 7] = [
        |it| _ = it.insert(Value(2)),
        |it| _ = it.insert(Mark),
        |it| _ = it.insert_if_new(Mark),
        |it| _ = it.remove::<Mark>(),
        |it| _ = it.take::<Mark>(),
        |it| _ = it.clear(),
        |it| _ = it.modify_component(|_: &mut Value| ()),
    ];
    for edit in edits {
        gone.world_scope(World::flush);
        assert!(panic_message(|| edit(&mut gone)).contains("does not exist"));
    }
    gone.despawn();
    assert_eq!(world.query::<(&Value, &Mark)>().iter(&world).len(), 1);
}

#[test]
fn promised_ids_are_kept_through_other_edits() {
    let mut world = World::new();
    let old: Vec<_> = world.spawn_batch((0..4).map(Value)).collect();
    world.despawn_batch(old[..3].iter().copied());
    let (mut queue, mut never, mut ids) = Default::default();
    let mut promise = |world: &World, queue: &mut CommandQueue, n| {
        let id = Commands::new(queue, world).spawn(Value(n)).id();
        assert!(Commands::new(queue, world).get_entity(id).is_ok());
        assert!(Commands::new(queue, world).get_entity(old[0]).is_err());
        Vec::push(&mut ids, id);
    };
    promise(&world, &mut queue, 10);
    world.spawn(Mark);
    promise(&world, &mut queue, 11);
    world.despawn(old[3]);
    promise(&world, &mut queue, 12);
    world.spawn_batch([Mark, Mark]);
    promise(&world, &mut never, 13);
    let start = world.checkpoint();
    world.spawn(Mark);
    world.rewind(start).unwrap();
    drop(never);
    let mut all = CommandQueue::default();
    all.append(&mut queue);
    world.commands().append(&mut all);
    world.flush();
    let values = ids.iter().map(|&id| world.get::<Value>(id).map(|it| it.0));
    assert_eq!(Vec::from_iter(values), [Some(10), Some(11), Some(12), None]);
    assert_eq!(world.entity_count(), 6);
}

#[test]
fn the_ids_of_a_system_state_are_kept_through_other_edits() {
    let mut world = World::new();
    let mut state = SystemState::<Commands>::new(&mut world);
    let promised = state.get_mut(&mut world).unwrap().spawn(Value(1)).id();
    assert_ne!(world.spawn(Value(2)).id(), promised);
    state.apply(&mut world);
    assert_eq!(world.get(promised), Some(&Value(1)));
}

#[test]
fn a_queue_whose_ids_are_void_is_refused() {
    let (mut world, mut spawns, mut plain) = <(World, CommandQueue, CommandQueue)>::default();
    let start = world.checkpoint();
    let id = Commands::new(&mut spawns, &world)
        .spawn(Mark)
        .insert(Value(1))
        .id();
    plain.push(|world: &mut World| _ = world.spawn(Mark));
    assert!(panic_message(|| spawns.apply(&mut World::new())).contains("another world's"));
    world.rewind(start).unwrap();
    assert_eq!(world.spawn(Value(2)).id(), id);
    assert!(panic_message(|| spawns.apply(&mut world)).contains("a rewind has taken back"));
    plain.apply(&mut world);
    assert_eq!((world.get(id), world.entity_count()), (Some(&Value(2)), 2));
}

#[test]
fn history_and_snapshots_never_see_half_of_the_queue() {
    struct Empty;
    impl Schema for Empty {
        fn register(_: &mut impl Registry) {}
    }

    let mut world = World::new();
    world.commands().spawn_empty();
    assert_eq!(world.snapshot::<Empty>().err(), Some(SaveError::Busy));
    let start = world.checkpoint();
    world.commands().spawn_empty();
    world.rewind(start).unwrap();
    world.flush();
    assert_eq!(world.entity_count(), 1);

    let rewind = move |outcome| move |world: &mut World| assert_eq!(world.rewind(start), outcome);
    world.commands().queue(rewind(Err(HistoryError::Busy)));
    world.commands().spawn_empty();
    world.commands().queue(rewind(Ok(())));
    world.flush();
    assert_eq!(world.entity_count(), 1);
}

#[test]
fn systems_apply_what_their_hooks_and_deferred_worlds_queue() {
    let mut world = World::new();
    let mut schedule = Schedule::default();
    let first = |mut commands: Commands| {
        commands.spawn(Link::<false>(2));
        commands.queue(|world: &mut World| assert_eq!(world.entity_count(), 3));
    };
    let second = |mut world: DeferredWorld| _ = world.commands().spawn(Value(0));
    let third = |values: Query<&Value>| assert_eq!(values.iter().len(), 1);
    schedule.add_systems((first, second, third).chain());
    schedule.run(&mut world);
    assert_eq!(world.entity_count(), 4);
}
