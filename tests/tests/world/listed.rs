//! `iter_many` and long runs of writes, in a world that is large enough to be loaded ahead.

use std::{cell::Cell, collections::BTreeSet};

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_tests::{components::*, each_of, for_each_seed};

use crate::support::{matching, settled};

const ROWS: usize = 17_000;

/// Scattered ids, some of them twice.
fn pick(entities: &[Entity], random: &mut Rng, count: usize) -> Vec<Entity> {
    let one = |_| entities[random.usize(..entities.len())];
    (0..count).map(one).collect()
}

fn check_listed_writes<T: Kind + pagemark::Tracked>(random: &mut Rng) {
    let (mut world, entities) = settled::<T>(ROWS);
    let mut state = world.query::<(&mut T, Option<&Plain>, Has<UntrackedSparse>)>();
    for count in [7, 33, 400, 1_500] {
        let listed = pick(&entities, random, count);
        // From the second round on there are several tables, and ids without an item.
        for &entity in listed.iter().step_by(9).filter(|_| count > 7) {
            match (world.get_entity_mut(entity), random.u8(..3)) {
                (Ok(mut entity), 0) => _ = entity.insert(Plain::new(0)),
                (Ok(mut entity), 1) => _ = entity.remove::<T>(),
                _ => _ = world.despawn(entity),
            }
        }
        world.clear_trackers();
        let mut written = BTreeSet::new();
        let present = Vec::from_iter(listed.iter().map(|&it| world.get::<T>(it).is_some()));
        let mut items = state.iter_many_mut(&mut world, &listed);
        for (&entity, is_present) in listed.iter().zip(present) {
            let item = items.fetch_next().unwrap();
            assert_eq!(item.is_ok(), is_present);
            if let Ok((mut value, ..)) = item
                && random.bool()
            {
                value.set(count as u32);
                written.insert(entity);
            }
        }
        assert!(items.fetch_next().is_none());
        assert_eq!(matching::<Changed<T>>(&world), Vec::from_iter(written));

        let expected = listed.iter().filter_map(|&entity| world.get::<T>(entity));
        let mut reader = world.query::<&T>();
        let read = reader.iter_many(&world, listed.iter().copied()).matched();
        assert!(read.eq(expected));
    }
}

#[test]
fn listed_writes_are_found_exactly() {
    for_each_seed(2, |mut random| {
        each_of!(T => check_listed_writes::<T>(&mut random); PlainSparse, Page256, Page16Sparse);
    });
}

#[test]
fn no_id_is_taken_before_its_turn() {
    let (world, entities) = settled::<Page256>(ROWS);
    let listed = pick(&entities, &mut Rng::with_seed(1), 200);
    let mut state = world.query::<Entity>();

    let taken = Cell::new(0);
    let counted = listed.iter().inspect(|_| taken.set(taken.get() + 1));
    for (turn, item) in state.iter_many(&world, counted).enumerate() {
        assert_eq!((item, taken.get()), (Ok(listed[turn]), turn + 1));
    }

    let (mut borrowed, mut copied) = (listed.iter(), listed.iter().copied());
    assert_eq!(state.iter_many(&world, &mut borrowed).take(40).count(), 40);
    assert_eq!(state.iter_many(&world, &mut copied).take(40).count(), 40);
    assert_eq!(borrowed.as_slice(), &listed[40..]);
    assert_eq!(Vec::from_iter(copied), listed[40..]);
}

/// A `for_each` stops stamping a page once that has its stamp. Each type has pages of its own, and an
/// item may be written after the loop has ended.
#[test]
fn for_each_stamps_each_page_that_it_writes() {
    for_each_seed(6, |mut random| {
        let (mut world, _) = settled::<(Page256, Page4096)>(ROWS);
        let mut state = world.query::<(Entity, &mut Page256, Option<&mut Page4096>)>();
        for chance in [3_000, 400, 2] {
            world.clear_trackers();
            let (mut small, mut large, mut kept) = (Vec::new(), Vec::new(), Vec::new());
            let items = state.iter_mut(&mut world).skip(random.usize(..300));
            items.for_each(|(entity, mut first, second)| {
                if random.u32(..chance) == 0 {
                    first.set(1);
                    first.set(2);
                    small.push(entity);
                }
                if random.u32(..6_000) == 0 {
                    kept.extend(second);
                    large.push(entity);
                }
            });
            kept.iter_mut().for_each(|value| value.set(3));
            assert_eq!(matching::<Changed<Page256>>(&world), small);
            assert_eq!(matching::<Changed<Page4096>>(&world), large);
        }
    });
}
