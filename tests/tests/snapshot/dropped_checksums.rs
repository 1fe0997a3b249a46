//! Checksums that are dropped cost their world nothing more.

use pagemark::checksum::Checksums;
use pagemark::prelude::*;
use pagemark_tests::heap::bytes_asked;

use crate::scene::*;

fn places() -> Checksums {
    Checksums::new().component::<Place>("place")
}

fn crowd() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch((0..500).map(|x| Place(x, 0))).collect();
    (world, entities)
}

#[test]
fn removals_are_not_kept_for_them() {
    let bytes_after = |dropped| {
        let (mut world, entities) = crowd();
        let mut all: Vec<_> = (0..dropped).map(|_| places()).collect();
        for checksums in &mut all {
            _ = checksums.checksum(&world);
        }
        drop(all);
        bytes_asked(|| entities.iter().for_each(|&id| _ = world.despawn(id))).1
    };
    assert_eq!(bytes_after(50), bytes_after(0));
}

#[test]
fn later_ones_take_their_place_and_disturb_no_other() {
    let (mut world, entities) = crowd();
    let mut kept = places();
    _ = kept.checksum(&world);
    let once = |world: &World| bytes_asked(|| places().checksum(world));
    once(&world);
    let bytes = once(&world).1;
    (0..40).for_each(|_| assert_eq!(once(&world).1, bytes));

    for &entity in &entities[..10] {
        let mut brief = places();
        _ = brief.checksum(&world);
        world.despawn(entity);
        let expected = once(&world).0;
        assert_eq!(
            [kept.checksum(&world), brief.checksum(&world)],
            [expected; 2]
        );
    }
}
