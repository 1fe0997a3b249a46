//! The reclaimer starts only when there is work for it. This counts the threads of the process, so
//! it is the only test of its binary.
#![cfg(target_os = "linux")]

use pagemark::prelude::*;

pagemark_tests::check_layouts!();

#[derive(Component, Clone)]
#[component(history)]
struct Health(u32);

#[derive(Component)]
struct Name(#[expect(dead_code, reason = "it is only dropped")] String);

#[derive(Component)]
#[component(reclaim)]
struct Mesh(#[expect(dead_code, reason = "it is only dropped")] Vec<f32>);

fn threads() -> usize {
    std::fs::read_dir("/proc/self/task").unwrap().count()
}

#[test]
fn no_thread_starts_until_a_value_is_handed_over() {
    let before = threads();
    let mut world = World::new();
    let named = world.spawn(Name("gate".into())).id();
    world.despawn_batch([named]);

    // History without destructors is freed in place.
    let hero = world.spawn(Health(3_000)).id();
    for _ in 0..3_000 {
        let checkpoint = world.checkpoint();
        world.forget_before(checkpoint).unwrap();
        world.get_mut::<Health>(hero).unwrap().0 -= 1;
    }
    world.despawn(hero);
    world.forget_all();
    world.wait_reclaimed();
    assert!(world.take_reclaim_panics().is_empty());
    drop(world);
    assert_eq!(threads(), before);

    for _ in 0..2 {
        World::new().spawn(Mesh(vec![0.0])).despawn();
        assert_eq!(threads(), before + 1);
    }
}
