//! Sparse types cost memory for their holders, and a world may have many of them.

use pagemark::prelude::*;
use pagemark_tests::heap;

#[derive(Component, Clone, Copy)]
#[component(storage = "SparseSet")]
struct Badge<const N: usize>(usize);

#[derive(Component)]
struct Moved;

struct Kind {
    insert: fn(&mut EntityWorldMut, usize),
    remove: fn(&mut EntityWorldMut),
    holders: fn(&World) -> Vec<(Entity, usize)>,
}

/// More than a table goes through for each row.
fn kinds() -> [Kind; 12] {
    fn kind<const N: usize>() -> Kind {
        Kind {
            insert: |entity, value| _ = entity.insert(Badge::<N>(value)),
            remove: |entity| _ = entity.remove::<Badge<N>>(),
            holders: |world| {
                let mut query = world.query::<(Entity, &Badge<N>)>();
                query.iter(world).map(|(id, badge)| (id, badge.0)).collect()
            },
        }
    }
    macro_rules! kinds {
        ($($n:literal)*) => { [$(kind::<$n>()),*] };
    }
    kinds!(0 1 2 3 4 5 6 7 8 9 10 11)
}

#[test]
fn a_type_with_one_holder_takes_less_than_half_a_bit_for_each_entity() {
    const ENTITIES: usize = 400_000;
    let mut world = World::new();
    let entities = Vec::from_iter(world.spawn_batch((0..ENTITIES).map(|_| ())));
    let before = heap::held();
    for kind in &kinds()[..4] {
        // The holder changes, and visits every part of the world.
        for &entity in entities.iter().step_by(100) {
            (kind.insert)(&mut world.entity_mut(entity), 0);
            (kind.remove)(&mut world.entity_mut(entity));
        }
        (kind.insert)(&mut world.entity_mut(entities[ENTITIES - 1]), 0);
    }
    let bits_for_each_type = (heap::held() - before) as usize * 8 / 4;
    assert!(bits_for_each_type < ENTITIES / 2, "{bits_for_each_type}");
}

#[test]
fn holders_are_found_after_scattered_edits_and_a_rewind() {
    let (kinds, mut random) = (kinds(), fastrand::Rng::with_seed(17));
    let mut world = World::new();
    let all = Vec::from_iter(world.spawn_batch((0..40_000).map(|_| ())));
    // The last entities fill the holes that the others leave.
    let some = all.iter().step_by(200).chain(&all[39_950..]);
    let entities = Vec::from_iter(some.copied());
    let mut model = vec![std::collections::BTreeMap::new(); kinds.len()];
    let mut start = None;
    for step in 0..3_000 {
        let (id, kind) = (entities[random.usize(..entities.len())], random.usize(..12));
        match (random.u32(..30), world.get_entity_mut(id)) {
            (_, Err(_)) => {}
            (0, Ok(entity)) => {
                entity.despawn();
                model.iter_mut().for_each(|holders| _ = holders.remove(&id));
            }
            (1..4, Ok(mut entity)) => _ = entity.insert(Moved),
            (4..7, Ok(mut entity)) => _ = entity.remove::<Moved>(),
            (7..15, Ok(mut entity)) => {
                (kinds[kind].remove)(&mut entity);
                model[kind].remove(&id);
            }
            (_, Ok(mut entity)) => {
                // Without `history`, a rewind would not undo a replacement.
                let value = *model[kind].entry(id).or_insert(step);
                (kinds[kind].insert)(&mut entity, value);
            }
        }
        if step % 500 == 499 {
            world.shrink_to_fit();
        }
        if step == 1_200 {
            start = Some((world.checkpoint(), model.clone()));
        } else if let Some((checkpoint, then)) = start.take_if(|_| step == 2_200) {
            world.rewind(checkpoint).unwrap();
            model = then;
        }
        let mut holders = (kinds[kind].holders)(&world);
        holders.sort_unstable();
        assert_eq!(holders, Vec::from_iter(model[kind].clone()));
    }
}
