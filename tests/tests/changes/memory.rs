//! What the readers keep, and what a run allocates.

use pagemark::all::*;
use pagemark_tests::heap::{bytes_asked, held};

use crate::script::{A, B, populate};

const ENTITIES: u32 = 100_000;

fn count(changes: QueryChanges<(&A, Option<&B>)>) -> [usize; 3] {
    [
        changes.left().len(),
        changes.entered().len(),
        changes.updated().len(),
    ]
}

#[test]
fn a_query_takes_about_a_bit_an_entity_and_a_run_allocates_by_its_changes() {
    let mut world = World::new();
    populate(&mut world, ENTITIES);
    let entity = world.spawn(A(0)).id();
    let before = held();
    let bits_each = || (held() - before) as f64 * 8.0 / f64::from(ENTITIES);
    world.run_system_cached(count).unwrap();
    assert!(bits_each() < 5.0, "{}", bits_each());
    world.run_system_cached(count).unwrap();
    assert!(bits_each() < 2.0, "{}", bits_each());

    world.get_mut::<A>(entity).unwrap().0 = 1;
    let (counts, bytes) = bytes_asked(|| world.run_system_cached(count).unwrap());
    assert_eq!(counts, [0, 0, 1]);
    assert!(bytes < 1_000, "{bytes}");
}

#[test]
fn a_sleeping_reader_holds_bounded_memory_and_misses_nothing() {
    let mut world = World::new();
    let [stays, goes, alters] = [0; 3].map(|_| world.spawn((A(0), B(0))).id());
    let values = world.register_system(|changes: ValueChanges<A>| changes.len());
    let _never_runs = SystemState::<QueryChanges<&B>>::new(&mut world);
    world.run_system(values).unwrap();
    world.run_system_cached(count).unwrap();
    world.despawn(goes);
    world.entity_mut(alters).remove::<B>();

    let before = held();
    (0..ENTITIES).for_each(|_| world.spawn((A(0), B(0))).despawn());
    assert!(held() - before < 200_000, "{}", held() - before);
    assert!(world.get_entity(stays).is_ok());
    assert_eq!(world.run_system_cached(count).unwrap(), [1, 0, 1]);
    assert_eq!(world.run_system(values).unwrap(), 1);
}
