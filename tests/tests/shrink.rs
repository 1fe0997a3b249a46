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
