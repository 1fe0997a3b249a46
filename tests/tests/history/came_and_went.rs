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

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(history)]
struct Kind<const N: u8>(u8);

#[test]
fn a_log_of_many_kinds_finds_each_after_condensing_has_dropped_some() {
    macro_rules! check {
        ($($early:literal)*; $($late:literal)*) => {
            let mut world = World::new();
            let [first, second] = [1, 2].map(|n| world.spawn(($(Kind::<$late>(n),)*)).id());
            let start = world.checkpoint();
            world.spawn(($(Kind::<$early>(0),)*)).despawn();
            world.despawn(first);
            world.shrink_to_fit();
            world.despawn(second);
            world.spawn(($(Kind::<$early>(0),)*)).despawn();

            let past = world.past(start).unwrap();
            $(assert_eq!(past.changes::<Kind<$early>>().count(), 0);)*
            $(assert_eq!(past.changes::<Kind<$late>>().count(), 2);)*
            world.rewind(start).unwrap();
            for (entity, n) in [(first, 1), (second, 2)] {
                $(assert_eq!(world.get(entity), Some(&Kind::<$late>(n)));)*
            }
        };
    }
    check!(0 1 2; 3 4 5 6 7 8 9 10 11 12 13 14);
}

#[test]
fn changes_finds_the_gains_in_a_few_of_many_tables() {
    let mut world = World::new();
    let spawn_in = |world: &mut World, table: u8| {
        let mut entity = world.spawn(Kind::<0>(table));
        macro_rules! tag {
            ($($bit:literal)*) => {$(
                if table >> $bit & 1 == 1 {
                    entity.insert(Kind::<{ $bit + 1 }>(0));
                }
            )*};
        }
        tag!(0 1 2 3 4 5);
        entity.id()
    };
    (0..64).for_each(|table| _ = spawn_in(&mut world, table));
    let start = world.checkpoint();
    let gainers = [3, 40, 63].map(|table| spawn_in(&mut world, table));
    // So many steps that the stamps are quicker to search than the log.
    (0..100).for_each(|_| _ = world.spawn_empty());
    let changes = world.past(start).unwrap().changes::<Kind<0>>();
    assert!(changes.map(|change| change.entity).eq(gainers));
}
