use super::*;
use crate::{
    World,
    component::{
        Component, Resource,
        change::{Kept, RowTracked},
    },
};

#[derive(Clone)]
struct Number<const N: usize>(u32);

impl<const N: usize> Component for Number<N> {
    type Tracking = Kept<RowTracked, false, false>;
    const SPARSE: bool = N == 2;
}

impl Resource for Number<3> {}

/// Every entity in the order of its rows, with its values, and then the resource.
fn contents(world: &World) -> Vec<(Entity, [Option<u32>; 3])> {
    fn number<const N: usize>(world: &World, entity: Entity) -> Option<u32> {
        world.get::<Number<N>>(entity).map(|it| it.0)
    }

    world.storage.assert_whole();
    let numbers = |it| [number::<0>, number::<1>, number::<2>].map(|get| get(world, it));
    let entities = (world.storage.tables.all().iter()).flat_map(|table| table.entities());
    let resource = world.get_resource::<Number<3>>().map(|it| it.0);
    (entities.map(|&entity| (entity, numbers(entity))))
        .chain([(Entity::PLACEHOLDER, [resource; 3])])
        .collect()
}

#[test]
fn reversing_the_inverse_makes_the_edits_again() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..30 {
        let mut world = World::new();
        let bundle = |n| (Number::<0>(n), Number::<2>(n));
        let mut entities: Vec<_> = world.spawn_batch((0..8).map(bundle)).collect();
        world.checkpoint();
        let start = contents(&world);
        for n in 100..140 {
            let pick = random.usize(..entities.len());
            // Replacing a value is a write, and no step.
            match (random.u32(..7), world.get_entity_mut(entities[pick])) {
                (0, Ok(entity)) => entity.despawn(),
                (1, Ok(mut it)) => _ = it.remove::<Number<1>>().insert(Number::<1>(n)),
                (2, Ok(mut it)) => _ = it.remove::<Number<2>>().insert(Number::<2>(n)),
                (3, Ok(mut it)) => _ = it.remove::<(Number<0>, Number<2>)>(),
                (4, _) if n % 2 == 0 => _ = world.remove_resource::<Number<3>>(),
                (4, _) => _ = world.get_resource_or_insert_with(|| Number::<3>(n)),
                _ => entities.push(world.spawn(bundle(n)).id()),
            }
        }
        let end = contents(&world);

        let mut log = std::mem::take(world.storage.undo.current().unwrap());
        for expected in [&start, &end, &start, &end] {
            world.advance(1);
            let mut reversal = Reversal::new(world.window().now);
            world.storage.reverse_all(&mut log, &mut reversal);
            log = reversal.finish(&mut world.storage.events);
            assert_eq!(contents(&world), *expected);
        }
    }
}
