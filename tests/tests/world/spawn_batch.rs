//! `spawn_batch` trusts nothing about its iterator.

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::components::*;
use pagemark_tests::ledger::burn_fuse;

/// An iterator that reports any size it is told to, and may panic in each of its methods.
pub struct Unreliable<I> {
    pub items: I,
    pub hint: (usize, Option<usize>),
}

impl<I: Iterator> Iterator for Unreliable<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        burn_fuse();
        self.items.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        burn_fuse();
        self.hint
    }
}

impl<I> Drop for Unreliable<I> {
    fn drop(&mut self) {
        burn_fuse();
    }
}

#[test]
fn a_wrong_size_hint_spawns_exactly_the_items() {
    type Mixed = (Page16, Aligned, Owner, Page16Sparse);
    let hints = [
        (0, None),
        (0, Some(0)),
        (1, Some(1)),
        (70, Some(2)),
        (5_000, Some(5_000)),
    ];
    for hint in hints {
        for count in [0, 1, 69, 1_500] {
            // Some of the new entities reuse ids.
            let (mut world, old) = settled::<Mixed>(10);
            for &entity in &old[..5] {
                world.despawn(entity);
            }
            let items = (0..count).map(Mixed::new);
            let mut new: Vec<_> = world.spawn_batch(Unreliable { items, hint }).collect();

            let mut query = world.query::<(&Page16, &Aligned, &Owner, &Page16Sparse)>();
            assert_eq!(query.iter(&world).count(), 5 + count as usize);
            for (value, &entity) in (0..).zip(&new) {
                let (a, b, c, d) = query.get(&world, entity).unwrap();
                assert_eq!([a.value(), b.value(), c.value(), d.value()], [value; 4]);
            }
            new.sort();
            assert_eq!(
                matching::<Added<Page16>>(&world),
                new,
                "{count} items, hint {hint:?}"
            );
            assert_eq!(matching::<Changed<Page16Sparse>>(&world), new);
        }
    }
}

#[test]
fn a_batch_ends_at_the_first_none() {
    let mut answers = [Some(1), Some(2), None, Some(3), None].into_iter();
    let items = std::iter::from_fn(|| answers.next()?.map(Plain::new));
    let mut world = World::new();
    assert_eq!(
        world
            .spawn_batch(Unreliable {
                items,
                hint: (4, Some(4))
            })
            .count(),
        2
    );
    assert_eq!(matching::<()>(&world).len(), 2);
}
