//! A query belongs to the world that made it.

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::components::*;
use pagemark_tests::panic_message;

#[test]
fn every_entry_point_refuses_another_world() {
    type Use = fn(&mut QueryState<&'static mut Page16>, &mut World, Entity);
    let uses: [Use; 11] = [
        |query, world, _| _ = query.iter(world),
        |query, world, _| _ = query.iter_mut(world),
        |query, world, entity| _ = query.get(world, entity),
        |query, world, entity| _ = query.get_mut(world, entity),
        |query, world, entity| _ = query.get_many_mut(world, [entity]),
        |query, world, entity| _ = query.iter_many(world, [entity]),
        |query, world, entity| _ = query.iter_many_mut(world, [entity]),
        |query, world, _| _ = query.single(world),
        |query, world, _| _ = query.single_mut(world),
        |query, world, _| _ = query.par_iter(world),
        |query, world, _| _ = query.par_iter_mut(world),
    ];
    // The worlds are alike in everything but identity.
    let (home, all) = settled::<Page16>(1);
    let (mut other, _) = settled::<Page16>(1);
    let mut query = home.query::<&mut Page16>();
    for use_on in uses {
        let message = panic_message(|| use_on(&mut query, &mut other, all[0]));
        assert_mentions(&message, "Page16");
        assert_mentions(&message, "world");
    }
    assert_eq!(query.iter(&home).count(), 1);
}

#[test]
fn a_query_follows_its_world_through_a_swap() {
    let (mut first, _) = settled::<Plain>(1);
    let (mut second, _) = settled::<Plain>(2);
    let mut query = first.query::<&Plain>();
    std::mem::swap(&mut first, &mut second);
    assert_mentions(&panic_message(|| query.iter(&first).count()), "Plain");
    assert_eq!(query.iter(&second).count(), 1);
}

#[test]
fn a_new_world_in_the_same_place_is_another_world() {
    let mut world = World::new();
    let mut query = world.query::<&Plain>();
    drop(std::mem::take(&mut world));
    assert_mentions(&panic_message(|| query.iter(&world).count()), "Plain");
}
