use super::*;
use crate::{
    World,
    component::{
        Component, Resource,
        change::{Kept, RowTracked},
    },
    storage::ColumnType,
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

/// For each type, the owners that have lost the value that they had at `start`, in that order.
fn losses_of_the_first(world: &World, start: &[(Entity, [Option<u32>; 3])]) -> [Vec<Entity>; 4] {
    let resource = ColumnType::of_resource::<Number<3>>().kind();
    let ids = [
        TypeId::of::<Number<0>>(),
        TypeId::of::<Number<1>>(),
        TypeId::of::<Number<2>>(),
    ];
    [(ids[0], 0), (ids[1], 1), (ids[2], 2), (resource, 0)].map(|(kind, place)| {
        let holders = start.iter().filter(|(_, values)| values[place].is_some());
        let mut holders: HashSet<_> = holders.map(|&(entity, _)| entity).collect();
        let owners = (world.storage.undo.removed_since(kind, 0)).map(|(owner, _)| owner);
        owners.filter(|owner| holders.remove(owner)).collect()
    })
}

#[test]
fn reversing_the_inverse_makes_the_edits_again() {
    let mut random = fastrand::Rng::with_seed(6);
    for round in 0..300 {
        let mut world = World::new();
        let bundle = |n| (Number::<0>(n), Number::<2>(n));
        let mut entities: Vec<_> = world.spawn_batch((0..8).map(bundle)).collect();
        world.entity_mut(entities[0]).insert(Number::<1>(9));
        if round % 2 == 1 {
            world.insert_resource(Number::<3>(9));
        }
        world.checkpoint();
        let start = contents(&world);
        for n in 100..140 {
            if round >= 30 && random.u32(..10) == 0 {
                let losses = losses_of_the_first(&world, &start);
                world.storage.condense_edits();
                assert_eq!(losses_of_the_first(&world, &start), losses);
                let removed = world.storage.undo.current().unwrap().removed.iter();
                let kept: usize = removed.map(|it| it.column.len()).sum();
                assert_eq!(kept, losses.concat().len());
            }
            let pick = random.usize(..entities.len());
            // Replacing a value is a write, and no step.
            match (random.u32(..9), world.get_entity_mut(entities[pick])) {
                (0, Ok(entity)) => entity.despawn(),
                (1, Ok(mut it)) => _ = it.remove::<Number<1>>().insert(Number::<1>(n)),
                (2, Ok(mut it)) => _ = it.remove::<Number<2>>().insert(Number::<2>(n)),
                (3, Ok(mut it)) => _ = it.remove::<(Number<0>, Number<2>)>(),
                (4, _) if n % 2 == 0 => _ = world.remove_resource::<Number<3>>(),
                (4, _) => _ = world.get_resource_or_insert_with(|| Number::<3>(n)),
                (5, Ok(mut it)) => _ = it.remove::<Number<0>>().insert(Number::<0>(n)),
                (6, Ok(mut it)) => _ = it.remove::<Number<1>>(),
                _ => entities.push(world.spawn(bundle(n)).id()),
            }
        }
        let end = contents(&world);

        let mut log = std::mem::take(world.storage.undo.current().unwrap());
        for expected in [&start, &end, &start, &end] {
            world.advance(1);
            let mut reversal = Reversal::new(world.window().now);
            world.storage.reverse_all(&mut log, &mut reversal);
            log = reversal.finish(&mut world.storage.events, &mut Vec::new());
            assert_eq!(contents(&world), *expected);
        }
    }
}
