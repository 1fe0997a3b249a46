//! Undo and redo. The random tests here and in `everything` seek too.

mod messages;
mod readers;

use std::sync::Arc;

use pagemark::{all::*, inspect::Inspector};
use pagemark_tests::{heap, panic_message};

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(history)]
struct Place(u32);

/// It has no history, and is not `Clone`.
#[derive(Component)]
struct Sprite(Arc<()>, u32);

#[derive(Component)]
#[component(transient)]
struct Selected(#[expect(dead_code, reason = "it counts its owners")] Arc<()>);

fn place(world: &World, entity: Entity) -> Option<u32> {
    world.get::<Place>(entity).map(|it| it.0)
}

/// An entity that is at place `n` at checkpoint `n`.
fn walk<const N: usize>() -> (World, Entity, [Checkpoint; N]) {
    let mut world = World::new();
    let walker = world.spawn(Place(0)).id();
    let checkpoints = std::array::from_fn(|n| {
        world.get_mut::<Place>(walker).unwrap().0 = n as u32;
        world.checkpoint()
    });
    (world, walker, checkpoints)
}

#[test]
fn a_spawn_and_a_move_are_redone_with_the_same_id() {
    let mut world = World::new();
    let empty = world.checkpoint();
    let hero = world.spawn(Place(1)).id();
    let spawned = world.checkpoint();
    world.get_mut::<Place>(hero).unwrap().0 = 2;
    let moved = world.checkpoint();
    for _ in 0..2 {
        let places = [spawned, empty, spawned, moved].map(|checkpoint| {
            world.seek(checkpoint).unwrap();
            place(&world, hero)
        });
        assert_eq!(places, [Some(1), None, Some(1), Some(2)]);
    }
}

#[test]
fn a_frame_between_an_undo_and_a_redo_is_undone_for_good() {
    #[derive(Component)]
    struct Spark;

    let mut world = World::new();
    let hero = world.spawn(Place(1)).id();
    let before = world.checkpoint();
    let tree = world.spawn((Place(5), Sprite(Arc::default(), 0))).id();
    let after = world.checkpoint();
    world.get_mut::<Place>(tree).unwrap().0 = 6;
    world.seek(before).unwrap();

    let mut frame = Schedule::default();
    frame.add_systems(|mut places: Query<&mut Place>, mut commands: Commands| {
        places.iter_mut().for_each(|mut it| it.0 += 10);
        commands.spawn(Spark);
    });
    frame.run(&mut world);
    assert!(world.get::<Spark>(tree).is_some(), "it has the undone id");

    world.seek(after).unwrap();
    assert_eq!([hero, tree].map(|it| place(&world, it)), [Some(1), Some(5)]);
    assert_eq!(world.query::<&Spark>().iter(&world).count(), 0);
    world.seek(before).unwrap();
    assert_eq!([hero, tree].map(|it| place(&world, it)), [Some(1), None]);
}

#[test]
fn a_checkpoint_ends_those_ahead() {
    let (mut world, walker, [a, b, c]) = walk();
    world.seek(a).unwrap();
    world.get_mut::<Place>(walker).unwrap().0 = 7;
    let other = world.checkpoint();
    assert_eq!(
        [b, c].map(|it| world.seek(it)),
        [Err(HistoryError::Undone); 2]
    );
    world.seek(a).unwrap();
    assert_eq!(world.seek(b), Err(HistoryError::Undone));
    world.seek(other).unwrap();
    assert_eq!(place(&world, walker), Some(7));
}

#[test]
fn a_rewind_goes_either_way_and_ends_what_is_later() {
    let (mut world, walker, [a, b, c, d, e]) = walk();
    world.seek(b).unwrap();
    world.rewind(d).unwrap();
    assert_eq!(place(&world, walker), Some(3));
    assert_eq!(world.seek(e), Err(HistoryError::Undone));
    world.seek(c).unwrap();
    world.rewind(a).unwrap();
    assert_eq!(place(&world, walker), Some(0));
    assert_eq!(
        [b, c, d].map(|it| world.seek(it)),
        [Err(HistoryError::Undone); 3]
    );
}

#[test]
fn what_lies_ahead_can_be_neither_read_nor_forgotten_up_to() {
    let (mut world, walker, [a, b, c]) = walk();
    world.seek(b).unwrap();
    assert_eq!(world.past(c).err(), Some(HistoryError::Ahead));
    assert_eq!(world.forget_before(c), Err(HistoryError::Ahead));
    assert!(HistoryError::Ahead.to_string().contains("`seek`"));
    assert_eq!(world.past(a).unwrap().get::<Place>(walker).unwrap().0, 0);

    world.forget_before(b).unwrap();
    assert_eq!(world.seek(a), Err(HistoryError::Forgotten));
    world.seek(c).unwrap();
    assert_eq!(world.past(b).unwrap().get::<Place>(walker).unwrap().0, 1);

    world.seek(b).unwrap();
    world.forget_all();
    assert_eq!(world.seek(c), Err(HistoryError::Forgotten));
    assert_eq!(place(&world, walker), Some(1));
}

#[test]
fn a_refused_seek_undoes_nothing() {
    let (mut world, walker, [a, b]) = walk();
    world.seek(a).unwrap();
    world.get_mut::<Place>(walker).unwrap().0 = 7;
    assert_eq!(
        world.seek(World::new().checkpoint()),
        Err(HistoryError::OtherWorld)
    );
    let mut simulation = Schedule::rewindable();
    simulation.add_systems(move |world: &mut World| world.seek(b).unwrap());
    assert!(panic_message(|| simulation.run(&mut world)).contains("Busy"));
    assert_eq!(place(&world, walker), Some(7));
    world.seek(b).unwrap();
}

#[test]
fn a_redone_value_is_the_one_that_left_and_ends_with_its_checkpoint() {
    let endings: [fn(&mut World, Checkpoint); 3] = [
        |world, _| _ = world.checkpoint(),
        |world, start| world.rewind(start).unwrap(),
        |world, _| world.forget_all(),
    ];
    for end in endings {
        let (mut world, owners) = (World::new(), Arc::new(()));
        let start = world.checkpoint();
        let tree = world.spawn(Sprite(Arc::clone(&owners), 1)).id();
        let planted = world.checkpoint();
        world.get_mut::<Sprite>(tree).unwrap().1 = 2;
        world.seek(start).unwrap();
        world.seek(planted).unwrap();
        let Sprite(owner, frame) = world.get(tree).unwrap();
        assert!(Arc::ptr_eq(owner, &owners) && *frame == 2);

        world.seek(start).unwrap();
        assert_eq!(Arc::strong_count(&owners), 2);
        end(&mut world, start);
        world.wait_reclaimed();
        assert_eq!(Arc::strong_count(&owners), 1);
    }
}

#[test]
fn what_lies_ahead_is_counted_until_it_ends() {
    #[derive(Message)]
    struct Moved(#[expect(dead_code, reason = "it takes room")] [u64; 4]);

    const COUNT: usize = 5_000;
    let bytes_ahead_of = |edit: fn(&mut World)| {
        let mut world = World::new();
        world.spawn_batch([Place(0); COUNT]);
        let start = world.checkpoint();
        edit(&mut world);
        world.checkpoint();
        world.seek(start).unwrap();
        world.shrink_to_fit();
        let ahead = world.history_bytes();
        world.checkpoint();
        (ahead - world.history_bytes()) / COUNT
    };
    let written = bytes_ahead_of(|world| {
        (world.query::<&mut Place>().iter_mut(world)).for_each(|mut it| it.0 = 1);
    });
    let spawned = bytes_ahead_of(|world| _ = world.spawn_batch([Place(1); COUNT]));
    let sent =
        bytes_ahead_of(|world| (0..COUNT).for_each(|_| _ = world.write_message(Moved([0; 4]))));
    assert!((19..=20).contains(&written), "{written}");
    assert!((40..=80).contains(&spawned), "{spawned}");
    assert!((31..=32).contains(&sent), "{sent}");
}

#[test]
fn actors_that_lie_ahead_are_counted_with_their_timers_and_watches() {
    #[derive(Component)]
    struct Guard;

    let mut world = World::new();
    let thief = world.spawn(Place(0)).id();
    world.spawn_batch((0..4_000).map(|_| Guard));
    let start = world.checkpoint();
    world.add_actor(move |turn: Turn<Guard>| {
        let [first, second] = [thief, turn.entity()].map(Wait::changed::<Place>);
        first.or(second).or(Wait::rounds(9))
    });
    world.run_round();
    world.shrink_to_fit();
    world.checkpoint();
    world.seek(start).unwrap();
    let (counted, held) = (world.history_bytes(), heap::held());
    world.checkpoint();
    let ratio = (counted - world.history_bytes()) as f64 / (held - heap::held()) as f64;
    assert!((0.85..1.15).contains(&ratio), "{ratio}");
}

#[test]
fn the_inspector_charges_what_lies_ahead_to_its_type() {
    #[derive(Component, Clone)]
    #[component(history)]
    struct Load([u64; 8]);

    const COUNT: usize = 1_000;
    let mut world = World::new();
    let all = Vec::from_iter(world.spawn_batch([Place(0); COUNT]));
    let porter = world.spawn(Load([0; 8])).id();
    let start = world.checkpoint();
    world.get_mut::<Load>(porter).unwrap().0[0] = 1;
    for entity in all {
        world.get_mut::<Place>(entity).unwrap().0 = 1;
        world.spawn(Load([1; 8]));
    }
    world.checkpoint();
    world.seek(start).unwrap();
    let bytes = |world: &mut World| {
        let report = Inspector::new(world).report(world);
        [report.component::<Place>(), report.component::<Load>()]
            .map(|it| it.unwrap().history_bytes())
    };
    let ahead = bytes(&mut world);
    world.checkpoint();
    let ended = bytes(&mut world);
    let [written, spawned] = [0, 1].map(|it| (ahead[it] - ended[it]) / COUNT);
    assert_eq!(written, 20);
    assert!((88..=96).contains(&spawned), "{spawned}");
}

#[test]
fn scrubbing_touches_only_what_changed_and_does_not_grow() {
    let mut world = World::new();
    let all = Vec::from_iter(world.spawn_batch([Place(0); 3_000]));
    let frames = Vec::from_iter((0..20).map(|frame| {
        world.get_mut::<Place>(all[frame * 100]).unwrap().0 = 1;
        world.despawn(all[frame * 100 + 1]);
        world.checkpoint()
    }));
    let mut scrub = || {
        for (frame, steps) in [(15, 4), (0, 15), (7, 7), (19, 12)] {
            let back = world.past(frames[frame]).is_ok();
            world.clear_trackers();
            world.seek(frames[frame]).unwrap();
            let mut changed = world.query_filtered::<(), Changed<Place>>();
            assert_eq!(
                changed.iter(&world).count(),
                steps * if back { 2 } else { 1 }
            );
        }
        world.history_bytes()
    };
    let first = scrub();
    assert!((0..10).all(|_| scrub() <= first));
}

#[test]
fn a_redo_keeps_the_order_in_which_a_condensed_log_lost_its_values() {
    let mut world = World::new();
    let all = Vec::from_iter(world.spawn_batch((0..8).map(Place)));
    let start = world.checkpoint();
    for at in [5, 1, 6, 2] {
        world.entity_mut(all[at]).remove::<Place>();
    }
    world.despawn(all[5]);
    world.shrink_to_fit();
    let end = world.checkpoint();
    let listed = |world: &World| {
        Vec::from_iter(
            world
                .past(start)
                .unwrap()
                .iter::<Place>()
                .map(|(_, it)| it.0),
        )
    };
    let before = listed(&world);
    world.seek(start).unwrap();
    world.seek(end).unwrap();
    assert_eq!(
        (listed(&world), &before[4..]),
        (before.clone(), &[5, 1, 6, 2][..])
    );
}

#[test]
fn a_transient_stays_unless_its_entity_goes_even_if_another_gets_the_id() {
    let (mut world, owners) = (World::new(), Arc::new(()));
    let lost = |world: &mut World| {
        let read = |mut lost: RemovedComponents<Selected>| Vec::from_iter(lost.read());
        world.run_system_cached(read).unwrap()
    };
    let [rock, bush] = [1, 2].map(|at| world.spawn(Place(at)).id());
    let before = world.checkpoint();
    let tree = world.spawn(Place(3)).id();
    world.despawn(bush);
    let after = world.checkpoint();
    world.seek(before).unwrap();
    assert_eq!(lost(&mut world), []);

    let cursor = world.spawn_empty().id();
    assert_eq!(cursor, tree);
    for entity in [rock, bush, cursor] {
        world
            .entity_mut(entity)
            .insert(Selected(Arc::clone(&owners)));
    }
    world.seek(after).unwrap();
    assert_eq!(
        (lost(&mut world), place(&world, tree)),
        (vec![cursor, bush], Some(3))
    );
    assert_eq!(Arc::strong_count(&owners), 2);
    world.seek(before).unwrap();
    let mut selected = world.query_filtered::<Entity, With<Selected>>();
    assert_eq!(Vec::from_iter(selected.iter(&world)), [rock]);
}
