//! What came and went since the newest checkpoint is not kept.

use std::sync::Arc;

use pagemark::prelude::*;

#[derive(Component, Clone)]
#[component(history)]
struct InTable(Arc<()>);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct InSet(#[expect(dead_code, reason = "it is only counted")] Arc<()>);

#[derive(Resource, Clone)]
#[resource(history)]
struct Shared(#[expect(dead_code, reason = "it is only counted")] Arc<()>);

#[derive(Component, Clone, Copy)]
struct Plain(#[expect(dead_code, reason = "it only takes room")] [u64; 4]);

type Churn = fn(&mut World, Entity, Arc<()>);

const CHURNS: [Churn; 6] = [
    |world, _, it| world.spawn((InTable(it.clone()), InSet(it))).despawn(),
    |world, old, it| _ = world.entity_mut(old).insert(InSet(it)).remove::<InSet>(),
    |world, old, it| {
        let mut old = world.entity_mut(old);
        old.remove::<InTable>().insert(InTable(it));
        old.remove::<InTable>();
    },
    |world, old, it| {
        let mut old = world.entity_mut(old);
        old.remove::<InTable>().insert(InTable(it));
        old.remove::<InTable>().insert(InTable(Arc::default()));
    },
    |world, old, it| {
        if let Ok(mut old) = world.get_entity_mut(old) {
            old.insert(InSet(it));
            old.despawn();
        }
    },
    |world, _, it| {
        world.insert_resource(Shared(it));
        world.remove_resource::<Shared>();
    },
];

#[test]
fn its_values_are_dropped_and_a_rewind_is_as_before() {
    let endings: [fn(&mut World); 3] = [World::clear_trackers, World::shrink_to_fit, |world| {
        _ = world.checkpoint()
    }];
    for (churn, end) in CHURNS.iter().flat_map(|it| endings.map(|end| (it, end))) {
        let (mut world, original, passing) = (World::new(), Arc::new(()), Arc::new(()));
        let old = Vec::from_iter(world.spawn_batch((0..3).map(|_| InTable(original.clone()))));
        let start = world.checkpoint();
        for _ in 0..20 {
            churn(&mut world, old[0], passing.clone());
        }
        // This indexes the log.
        assert!(world.past(start).unwrap().contains(old[0]));
        end(&mut world);
        world.wait_reclaimed();
        assert_eq!(Arc::strong_count(&passing), 1);

        let then = world.past(start).unwrap().get::<InTable>(old[0]).unwrap();
        assert!(Arc::ptr_eq(&then.0, &original));
        world.rewind(start).unwrap();
        let mut query = world.query_filtered::<(Entity, &InTable), Without<InSet>>();
        let originals = (query.iter(&world)).filter(|(_, it)| Arc::ptr_eq(&it.0, &original));
        assert_eq!(Vec::from_iter(originals.map(|(entity, _)| entity)), old);
    }
}

/// The most `history_bytes` while so many entities each live for a while, beside some that stay.
fn peak_bytes(lives: usize, ends_frames: bool) -> usize {
    let mut world = World::new();
    world.spawn_batch([Plain([0; 4]); 10]);
    world.checkpoint();
    let mut living = Vec::from_iter(world.spawn_batch([Plain([1; 4]); 10]));
    let mut peak = 0;
    for life in 0..lives {
        let newborn = world.spawn(Plain([2; 4])).id();
        world.despawn(std::mem::replace(&mut living[life % 10], newborn));
        if ends_frames {
            world.clear_trackers();
        }
        if life % 100 == 0 {
            peak = peak.max(world.history_bytes());
        }
    }
    peak
}

#[test]
fn its_memory_does_not_grow_with_time() {
    assert!(peak_bytes(10_000, true) < 40_000);
    assert!(peak_bytes(300_000, false) <= peak_bytes(150_000, false));
}
