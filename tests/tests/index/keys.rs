//! Borrowed keys, floats and ranges.

use std::ops::Bound::{Excluded, Included, Unbounded};

use pagemark::prelude::*;

#[test]
fn keys_are_looked_up_borrowed() {
    #[derive(Component)]
    struct Person {
        #[index]
        first: String,
        #[index(ordered)]
        last: String,
    }

    let mut world = World::new();
    let [bob, ann] = [("bob", "stone"), ("ann", "field")].map(|(first, last)| {
        let (first, last) = (first.into(), last.into());
        world.spawn(Person { first, last }).id()
    });
    let index = world.index::<Person>();
    assert!(index.by_first().get("bob").eq([bob]));
    assert_eq!(index.by_last().single("field"), Ok(ann));
    let from_g = (Included("g"), Unbounded);
    assert!(index.by_last().range::<str, _>(from_g).eq([bob]));
}

#[test]
fn floats_go_in_their_total_order_with_the_zeros_equal() {
    #[derive(Component)]
    struct Depth(#[index(ordered)] f32, #[index(ordered)] f64);

    let mut world = World::new();
    let nan = f32::NAN.copysign(1.0);
    let values = [nan, 0.0, f32::INFINITY, -0.0, -nan, -1.5, nan];
    let wide = |at: f32| f64::from(at).copysign(if at.is_sign_negative() { -1.0 } else { 1.0 });
    let entities = values.map(|at| world.spawn(Depth(at, wide(at))).id());
    let at = |places: &'static [usize]| places.iter().map(|&place| entities[place]);

    let index = world.index::<Depth>();
    assert!(index.by_0().range(..).eq(at(&[4, 5, 1, 3, 2, 0, 6])));
    assert!(index.by_1().range(..).eq(at(&[4, 5, 1, 3, 2, 0, 6])));
    assert!(index.by_0().get(&-0.0).eq(at(&[1, 3])));
    assert!(index.by_0().get(&nan).eq(at(&[0, 6])));
    assert!(index.by_1().range(0.0..=-0.0).eq(at(&[1, 3])));
    assert_eq!(index.by_0().range(nan..0.0).count(), 0);

    world.despawn(entities[0]);
    assert_eq!(world.index::<Depth>().by_0().single(&nan), Ok(entities[6]));
}

#[test]
fn a_reversed_or_empty_range_is_empty() {
    #[derive(Component)]
    struct Score(#[index(ordered)] u8);

    let mut world = World::new();
    world.spawn_batch((0..10).map(Score));
    let index = world.index::<Score>().by_0();
    let (low, high) = (3, 5);
    assert_eq!(index.range(low..=high).count(), 3);
    assert_eq!(index.range(high..=low).count(), 0);
    assert_eq!(index.range(high..low).count(), 0);
    assert_eq!(index.range(low..low).count(), 0);
    assert_eq!(index.range((Excluded(low), Excluded(low))).count(), 0);
    assert_eq!(index.range((Excluded(low), Included(low))).count(), 0);
}

#[test]
fn an_indexer_can_be_of_each_kind() {
    #[derive(Component)]
    struct Transform(f32, f32);

    struct Height;

    impl Indexer<Transform> for Height {
        type Key = f32;
        type Kind = Ordered;

        fn key(value: &Transform) -> f32 {
            value.1
        }
    }

    struct Place;

    impl Indexer<Transform> for Place {
        type Key = [f32; 2];
        type Kind = Spatial;
        const CELL: f32 = 8.0;

        fn key(value: &Transform) -> [f32; 2] {
            [value.0, value.1]
        }
    }

    let mut world = World::new();
    let [high, low] = [30.0, 1.0].map(|y| world.spawn(Transform(0.0, y)).id());
    let heights = world.index_filtered::<Transform, (), Height>();
    assert!(heights.range(0.0..).eq([low, high]));
    let places = world.index_filtered::<Transform, (), Place>();
    assert!(places.within([0.0, 0.0], 2.0).eq([low]));
}
