//! `World::shrink_to_fit` gives memory back, and changes nothing else.

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_tests::{components::*, each_tracked, for_each_seed, heap};

pagemark_tests::check_layouts!();

#[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
#[component(history)]
#[index]
struct Key(u32);

/// Few tables, so that some are large enough for a journal.
fn edit(world: &mut World, entities: &mut Vec<Entity>, random: &mut Rng) {
    let count = random.choice([1, 20, 1_500]).unwrap();
    let (kind, value) = (random.u32(..6), random.u32(..4));
    if kind == 0 || entities.is_empty() {
        let bundle = |_| {
            (
                Key(value),
                <(Page16, Aligned, Owner, Untracked)>::new(value),
            )
        };
        return entities.extend(world.spawn_batch((0..count).map(bundle)));
    }
    for _ in 0..count {
        let Ok(mut entity) = world.get_entity_mut(entities[random.usize(..entities.len())]) else {
            continue;
        };
        match kind {
            1 => entity.despawn(),
            2 => _ = entity.insert(<(Page16Sparse, OwnerSparse, Marker)>::new(value)),
            3 => _ = entity.remove::<(Page16Sparse, Marker)>(),
            4 => entity.get_mut::<Key>().unwrap().0 = value,
            _ => entity.get_mut::<Page16>().unwrap().set(value),
        }
    }
}

fn observe(world: &World) -> impl PartialEq + std::fmt::Debug {
    let rows = each_tracked!(T => {
        let mut all = world.query::<(Entity, &T)>();
        let mut changed = world.query_filtered::<Entity, Changed<T>>();
        let mut added = world.query_filtered::<Entity, Added<T>>();
        (
            Vec::from_iter(all.iter(world).map(|(entity, value)| (entity, value.value()))),
            Vec::from_iter(changed.iter(world)),
            Vec::from_iter(added.iter(world)),
        )
    });
    (rows, Vec::from_iter(world.index::<Key>().get(&Key(1))))
}

#[test]
fn a_world_that_is_shrunk_goes_on_as_one_that_is_not() {
    for_each_seed(10, |mut random| {
        let mut worlds = [(); 2].map(|()| (World::new(), Vec::new(), None));
        for _ in 0..30 {
            let (step, dice) = (random.u32(..10), random.fork());
            for (world, entities, checkpoint) in &mut worlds {
                match (step, *checkpoint) {
                    (0, _) => world.clear_trackers(),
                    (1, _) => *checkpoint = Some(world.checkpoint()),
                    (2, Some(checkpoint)) => world.rewind(checkpoint).unwrap(),
                    _ => edit(world, entities, &mut dice.clone()),
                }
            }
            if random.bool() {
                worlds[0].0.shrink_to_fit();
            }
            assert_eq!(observe(&worlds[0].0), observe(&worlds[1].0));
        }
    });
}

#[test]
fn despawned_entities_leave_only_their_ids() {
    const ENTITIES: u32 = 50_000;
    let mut world = World::new();
    let empty = heap::held();
    let bundle = |n| (Key(n), <(Page16, Aligned, Page256Sparse)>::new(n));
    let entities: Vec<_> = world.spawn_batch((0..ENTITIES).map(bundle)).collect();
    assert_eq!(world.index::<Key>().single(&Key(7)), Ok(entities[7]));
    for &entity in entities.iter().step_by(100) {
        world.get_mut::<Page16>(entity).unwrap().set(0);
    }
    world.despawn_batch(entities.into_iter().skip(10));
    let per_entity = || (heap::held() - empty) as f64 / f64::from(ENTITIES);
    assert!(per_entity() > 200.0);

    world.shrink_to_fit();
    assert!(per_entity() < 20.5, "{}", per_entity());
    assert!(world.index::<Key>().single(&Key(7)).is_ok());
}

const CROWD: u32 = 20_000;

/// What stays for each dead id, when `before` and `after` come around the despawn of a crowd. One
/// in `spacing` survives, and the first few if that is 0.
fn bytes_a_dead_id(
    spacing: usize,
    before: impl FnOnce(&mut World, &[Entity]),
    after: impl FnOnce(&mut World),
) -> f64 {
    let mut world = World::new();
    let mut crowd = Vec::with_capacity(CROWD as usize);
    let empty = heap::held();
    crowd.extend(world.spawn_batch((0..CROWD).map(|n| (Key(n), Page16::new(n)))));
    before(&mut world, &crowd);
    let dies = |place: &usize| place.checked_rem(spacing).map_or(*place > 3, |it| it != 0);
    world.despawn_batch((0..crowd.len()).filter(dies).map(|place| crowd[place]));
    after(&mut world);
    world.shrink_to_fit();
    // So much is for types and systems, however many entities there were.
    const FIXED: isize = 30_000;
    (heap::held() - empty - FIXED) as f64 / f64::from(CROWD)
}

#[track_caller]
fn assert_only_ids_stay(
    before: impl FnOnce(&mut World, &[Entity]),
    after: impl FnOnce(&mut World),
) {
    let bytes = bytes_a_dead_id(0, before, after);
    assert!(bytes <= 20.0, "{bytes}");
}

fn revive(world: &mut World, crowd: &[Entity]) {
    let checkpoint = world.checkpoint();
    world.despawn_batch(crowd.iter().copied());
    world.rewind(checkpoint).unwrap();
    world.forget_all();
}

#[test]
fn a_rewind_leaves_only_ids() {
    assert_only_ids_stay(revive, |_| {});
    let scattered = bytes_a_dead_id(200, revive, |_| {});
    assert!(scattered < 21.0, "{scattered}");
}

#[test]
fn a_checkpoint_that_holds_nothing_leaves_only_ids() {
    let write = |world: &mut World, crowd: &[Entity]| {
        world.checkpoint();
        (crowd.iter()).for_each(|&it| world.get_mut::<Key>(it).unwrap().0 += 1);
    };
    assert_only_ids_stay(write, |world| {
        let newest = world.checkpoint();
        world.forget_before(newest).unwrap();
    });
    assert_only_ids_stay(
        |_, _| {},
        |world| {
            let checkpoint = world.checkpoint();
            world.spawn_batch((0..CROWD).map(Key)).for_each(drop);
            assert_eq!(
                world.past(checkpoint).unwrap().changes::<Key>().count(),
                CROWD as usize
            );
            world.rewind(checkpoint).unwrap();
        },
    );
}

const WAITS: [fn(Entity) -> Wait; 5] = [
    |_| Wait::next_round(),
    |_| Wait::rounds(1_000),
    |_| Wait::forever(),
    |me| Wait::changed::<Page16>(me),
    |_| Wait::key(Key(u32::MAX)),
];

fn enlist(wait: fn(Entity) -> Wait) -> impl FnOnce(&mut World, &[Entity]) {
    move |world, _| {
        world.add_actor(move |turn: Turn<Key>| wait(turn.entity()));
        assert_eq!(world.run_round(), CROWD as usize);
    }
}

#[test]
fn actors_leave_only_ids_whether_or_not_a_round_has_seen_them_go() {
    for wait in WAITS {
        assert_only_ids_stay(enlist(wait), |_| {});
        assert_only_ids_stay(enlist(wait), |world| _ = world.run_round());
    }
}

#[test]
fn scattered_actors_keep_four_bytes_an_id_and_as_many_for_a_watched_type() {
    for (wait, most) in WAITS.into_iter().zip([25.0, 25.0, 25.0, 29.0, 25.5]) {
        let bytes = bytes_a_dead_id(200, enlist(wait), |_| {});
        assert!(bytes < most, "{bytes}");
    }
}

#[test]
fn shrinking_does_not_hide_a_death_from_its_watchers() {
    let mut world = World::new();
    let doomed = [0, 1, 2, 3].map(|n| world.spawn(Key(n)).id());
    let watchers = [(); 2].map(|()| world.spawn(Page16::new(0)).id());
    world.add_actor(
        move |turn: Turn<Page16>| match turn.entity() == watchers[0] {
            true => Wait::changed::<Key>(doomed[1]),
            false => Wait::key(Key(2)),
        },
    );
    assert_eq!([world.run_round(), world.run_round()], [2, 0]);
    let checkpoint = world.checkpoint();
    for _ in 0..2 {
        world.despawn_batch(doomed);
        world.shrink_to_fit();
        assert_eq!(world.run_round(), 2);
        world.rewind(checkpoint).unwrap();
        assert_eq!(world.run_round(), 0);
    }
}

#[test]
fn removals_and_messages_that_were_read_leave_only_ids() {
    #[derive(Message)]
    struct Died(#[expect(dead_code, reason = "it only takes room")] Entity);

    fn mourn(mut removed: RemovedComponents<Key>, mut deaths: MessageWriter<Died>) {
        removed.read().for_each(|it| _ = deaths.write(Died(it)));
    }

    assert_only_ids_stay(
        |world, _| world.run_system_cached(mourn).unwrap(),
        |world| {
            world.run_system_cached(mourn).unwrap();
            (0..2).for_each(|_| world.clear_trackers());
        },
    );
}
