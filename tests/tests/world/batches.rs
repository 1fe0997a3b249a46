//! `insert_batch`, `remove_batch` and `despawn_batch` against loops of single edits.

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_tests::{catch, components::*, each_tracked, for_each_seed, panic_message};

/// Stretches of neighbours and single entities, some of them dead or listed twice.
fn pick(entities: &[Entity], random: &mut Rng) -> Vec<Entity> {
    let stretch = |_| {
        let length = random.choice([1, 1, 1, 2, 40]).unwrap();
        entities[random.usize(..entities.len())..]
            .iter()
            .take(length)
    };
    let stretches = entities.len() / 8;
    (0..stretches).flat_map(stretch).copied().collect()
}

fn edit<B: Sample>(batched: &mut World, looped: &mut World, listed: &[Entity], step: u32) {
    let numbered = || listed.iter().copied().zip(0..);
    let counted = match step {
        0 => batched.despawn_batch(listed.iter().copied()),
        1..4 => batched.remove_batch::<B>(listed.iter().copied()),
        _ => batched.try_insert_batch(numbered().map(|(entity, n)| (entity, B::new(n)))),
    };
    let mut alive = 0;
    for (entity, n) in numbered() {
        let Ok(mut entity) = looped.get_entity_mut(entity) else {
            continue;
        };
        alive += 1;
        match step {
            0 => entity.despawn(),
            1..4 => _ = entity.remove::<B>(),
            _ => _ = entity.insert(B::new(n)),
        }
    }
    assert_eq!(counted, alive);
}

fn rows(world: &World) -> impl PartialEq + std::fmt::Debug {
    each_tracked!(T => {
        let mut all = world.query::<(Entity, Ref<T>)>();
        let seen = |(entity, it): (_, Ref<T>)| (entity, it.value(), it.is_added(), it.is_changed());
        Vec::from_iter(all.iter(world).map(seen))
    })
}

#[test]
fn a_batch_does_what_a_loop_does() {
    for_each_seed(40, |mut random| {
        let [mut batched, mut looped] = [World::new(), World::new()];
        let count = random.usize(8..300);
        let entities: Vec<_> = batched.spawn_batch((0..count).map(|_| ())).collect();
        looped.spawn_batch((0..count).map(|_| ()));
        if random.bool() {
            batched.checkpoint();
        }
        for _ in 0..12 {
            let edits = [
                edit::<Page16>,
                edit::<Page16Sparse>,
                edit::<(PlainSparse, OwnerSparse)>,
                edit::<(Owner, AlignedSparse, Marker)>,
            ];
            let (edit, listed) = (random.choice(edits).unwrap(), pick(&entities, &mut random));
            edit(&mut batched, &mut looped, &listed, random.u32(..10));
            assert_eq!(rows(&batched), rows(&looped));
            batched.clear_trackers();
            looped.clear_trackers();
        }
    });
}

#[test]
fn the_edits_before_an_iterator_panics_are_made() {
    for made in [0, 1, 7, 16, 17, 60] {
        let mut world = World::new();
        let entities: Vec<_> = world.spawn_batch((0..500).map(Plain::new)).collect();
        let listed = || {
            let scattered = entities.iter().step_by(7).enumerate();
            scattered.map(|(place, &entity)| {
                assert!(place < made);
                entity
            })
        };
        let owners = |world: &World| world.query::<&Owner>().iter(world).len();

        let inserts = listed().map(|entity| (entity, Owner::new(1)));
        assert!(catch(|| world.insert_batch(inserts)).is_err());
        assert_eq!(owners(&world), made);
        assert!(catch(|| world.remove_batch::<Owner>(listed())).is_err());
        assert_eq!(owners(&world), 0);
        assert!(catch(|| world.despawn_batch(listed())).is_err());
        assert_eq!(world.query::<&Plain>().iter(&world).len(), 500 - made);
    }
}

#[test]
fn a_drop_that_panics_loses_no_edit_that_was_taken() {
    #[derive(Component)]
    struct Fuse(u32);

    impl Drop for Fuse {
        fn drop(&mut self) {
            assert_ne!(self.0, 4);
        }
    }

    let mut world = World::new();
    let entities: Vec<_> = world.spawn_batch((0..200).map(Fuse)).collect();
    let mut listed = entities.into_iter().step_by(2);
    assert!(catch(|| world.despawn_batch(listed.by_ref())).is_err());
    assert!(listed.len() >= 100 - 32);

    world.despawn_batch(listed);
    let mut left = world.query::<&Fuse>();
    assert!(left.iter(&world).all(|fuse| fuse.0 % 2 == 1));
    assert_eq!(left.iter(&world).len(), 100);
}

#[test]
fn insert_batch_panics_for_a_dead_entity_after_the_other_inserts() {
    let mut world = World::new();
    let entities = [(); 3].map(|()| world.spawn_empty().id());
    world.insert_batch(entities.map(|entity| (entity, Plain::new(1))));
    world.despawn(entities[0]);
    let inserts = entities.map(|entity| (entity, Plain::new(2)));
    let message = panic_message(|| world.insert_batch(inserts));
    assert!(message.contains("1 of its 3") && message.contains("`try_insert_batch`"));
    let values = Vec::from_iter(world.query::<&Plain>().iter(&world).map(Plain::value));
    assert_eq!(values, [2, 2]);
}

#[test]
fn a_second_panic_among_the_untaken_inserts_does_not_abort() {
    #[derive(Component)]
    struct Fuse(u32);

    impl Drop for Fuse {
        fn drop(&mut self) {
            assert!(self.0 != 0 && self.0 != 99, "fuse {}", self.0);
        }
    }

    let mut world = World::new();
    let entity = world.spawn_empty().id();
    let inserts = Vec::from_iter((0..100).map(|number| (entity, Fuse(number))));
    assert_eq!(panic_message(|| world.insert_batch(inserts)), "fuse 0");
}

#[test]
fn a_bundle_with_a_type_twice_is_refused_before_any_edit_is_taken() {
    let mut world = World::new();
    let entity = world.spawn(Plain::new(0)).id();
    let mut listed = [entity; 3].into_iter();
    let message = panic_message(|| world.remove_batch::<(Plain, Plain)>(listed.by_ref()));
    assert!(message.contains("twice") && listed.len() == 3, "{message}");
}
