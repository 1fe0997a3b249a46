//! Methods that stand for a few calls of others.

use std::sync::Arc;

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::panic_message;

#[test]
fn a_system_that_runs_once_applies_its_commands_and_is_dropped() {
    let mut world = World::new();
    for fails in [false, true, false] {
        let captured = Arc::new(());
        let (watch, before) = (Arc::downgrade(&captured), world.entity_count());
        let system = move |mut commands: Commands, added: Query<(), Added<A>>| {
            commands.spawn(A(Arc::strong_count(&captured) as u64));
            assert!(!fails, "it fails");
            added.iter().len() as u32
        };
        if fails {
            assert_eq!(panic_message(|| world.run_system_once(system)), "it fails");
        } else {
            assert_eq!(world.run_system_once(system).unwrap(), before);
        }
        assert_eq!(world.entity_count(), before + u32::from(!fails));
        assert_eq!(watch.strong_count(), 0);
    }
}

#[test]
fn get_many_allows_repeats_and_marks_nothing() {
    let mut world = World::new();
    let [one, two] = [1, 2].map(|number| world.spawn(A(number)).id());
    let other = world.spawn(B(3)).id();
    assert_eq!(world.entity_count(), 3);
    world.clear_trackers();

    let mut state = world.query::<&mut A>();
    let expected = Ok([&A(2), &A(1), &A(2)]);
    assert_eq!(state.get_many(&world, [two, one, two]), expected);
    let query = state.query_mut(&mut world);
    assert_eq!(query.get_many([two, one, two]), expected);
    let mismatch = QueryEntityError::QueryDoesNotMatch(other);
    assert_eq!(query.get_many([one, other]), Err(mismatch));
    assert_eq!(
        world.query_filtered::<(), Changed<A>>().iter(&world).len(),
        0
    );
}

#[test]
fn a_resource_is_made_only_if_it_is_missing() {
    let mut world = World::new();
    world.get_resource_or_init::<Score>().0 += 1;
    world.clear_trackers();
    assert_eq!(
        *world.get_resource_or_insert_with::<Score>(|| panic!()),
        Score(1)
    );
    assert!(!world.get_resource_or_init::<Score>().is_changed());
    world.remove_resource::<Score>();
    assert_eq!(*world.get_resource_or_insert_with(|| Score(7)), Score(7));
}

#[test]
fn a_reused_index_has_the_next_generation() {
    let mut world = World::new();
    let [_, old] = [(); 2].map(|()| world.spawn_empty().id());
    world.despawn(old);
    let new = world.spawn_empty().id();
    let parts = [old, new].map(|entity| (entity.index(), entity.generation()));
    assert_eq!(parts, [(1, 1), (1, 2)]);
}
