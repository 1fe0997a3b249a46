//! History stays within its pages after a panic at the worst moment.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pagemark::{__private, prelude::*};
use pagemark_tests::panic_message;

#[derive(Component, Clone)]
#[component(history = "fields")]
struct Count(u64);

/// More writes than a page has slots.
fn assert_one_node_is_kept(world: &mut World, entity: Entity) {
    world.get_mut::<Count>(entity).unwrap().0 += 1;
    let bytes = world.history_bytes();
    (0..5_000).for_each(|_| world.get_mut::<Count>(entity).unwrap().0 += 1);
    assert_eq!(world.history_bytes(), bytes);
}

#[test]
fn a_checkpoint_at_the_end_of_the_clock_changes_nothing() {
    let mut world = World::new();
    let entity = world.spawn(Count(0)).id();
    __private::skip_ticks(&mut world, u64::MAX - (1 << 31) - 1);
    let to_last_stamp = __private::stamps_left(&world);
    __private::skip_ticks(&mut world, to_last_stamp);

    assert!(panic_message(|| _ = world.checkpoint()).contains("clock has run out"));
    assert_one_node_is_kept(&mut world, entity);
    assert_eq!(world.history_bytes(), 0);
}

#[test]
fn a_projection_that_panics_does_not_stop_a_rewind() {
    static ARMED: AtomicBool = AtomicBool::new(false);
    let mut world = World::new();
    let entity = world.spawn(Count(0)).id();
    let before = world.checkpoint();
    let mut count = world.get_mut::<Count>(entity).unwrap();
    *__private::write_field(&mut count, 0, |count| {
        assert!(!ARMED.load(Relaxed));
        &mut count.0
    }) = 7;
    let undone = world.spawn_empty().id();

    ARMED.store(true, Relaxed);
    world.rewind(before).unwrap();
    assert!(world.get_entity(undone).is_err());
    assert_one_node_is_kept(&mut world, entity);
}
