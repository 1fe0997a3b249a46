//! Borrowed keys, floats and ranges.

use std::ops::Bound::{Excluded, Included, Unbounded};

use pagemark::prelude::*;
use pagemark_tests::for_each_seed;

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
fn the_zeros_are_one_key_and_so_are_the_nans_which_go_last() {
    #[derive(Component)]
    struct Depth(#[index(ordered)] f32, #[index(ordered)] f64);

    let mut world = World::new();
    let nan = f32::NAN.copysign(1.0);
    let values = [nan, 0.0, f32::INFINITY, -0.0, -nan, -1.5, nan];
    let wide = |at: f32| f64::from(at).copysign(if at.is_sign_negative() { -1.0 } else { 1.0 });
    let entities = values.map(|at| world.spawn(Depth(at, wide(at))).id());
    let at = |places: &'static [usize]| places.iter().map(|&place| entities[place]);

    let index = world.index::<Depth>();
    assert!(index.by_0().range(..).eq(at(&[5, 1, 3, 2, 0, 4, 6])));
    assert!(index.by_1().range(..).eq(at(&[5, 1, 3, 2, 0, 4, 6])));
    assert!(index.by_0().get(&-0.0).eq(at(&[1, 3])));
    assert!(index.by_0().get(&nan).eq(at(&[0, 4, 6])));
    assert!(index.by_1().range(0.0..=-0.0).eq(at(&[1, 3])));
    assert_eq!(index.by_0().range(nan..0.0).count(), 0);

    world.despawn(entities[0]);
    world.despawn(entities[4]);
    assert_eq!(world.index::<Depth>().by_0().single(&nan), Ok(entities[6]));
}

#[test]
fn no_bit_of_a_nan_matters_in_a_key_or_a_bound() {
    #[derive(Component)]
    struct Depth(#[index(ordered)] f32, #[index(ordered)] f64);

    const NUMBERS: [f32; 4] = [f32::NEG_INFINITY, -1.0, 0.0, f32::INFINITY];

    for_each_seed(20, |mut random| {
        // The model is a rank: a place in `NUMBERS`, or the one after them for any NaN.
        let mut bits = random.fork();
        let mut depth = |rank: usize| match NUMBERS.get(rank) {
            Some(&number) => Depth(number, number.into()),
            None => Depth(
                f32::from_bits(bits.u32(..) | f32::INFINITY.to_bits() | 1),
                f64::from_bits(bits.u64(..) | f64::INFINITY.to_bits() | 1),
            ),
        };
        let mut world = World::new();
        let mut ranks = Vec::from_iter((0..20).map(|_| (4, world.spawn(depth(4)).id())));
        for _ in 0..60 {
            let (rank, entity) = &mut ranks[random.usize(..20)];
            *rank = random.usize(..=4);
            *world.get_mut::<Depth>(*entity).unwrap() = depth(*rank);
            ranks.sort();

            let [low, high] = [(); 2].map(|()| random.usize(..=4));
            let (from, to) = (depth(low), depth(high));
            let ranked = |wanted: std::ops::Range<usize>| {
                let found = ranks.iter().filter(move |(rank, _)| wanted.contains(rank));
                found.map(|&(_, entity)| entity)
            };
            let index = world.index::<Depth>();
            let (narrow, wide) = (index.by_0(), index.by_1());
            assert!(narrow.get(&to.0).eq(ranked(high..high + 1)));
            assert!(wide.get(&to.1).eq(ranked(high..high + 1)));
            assert!(narrow.range(from.0..to.0).eq(ranked(low..high)));
            assert!(wide.range(from.1..=to.1).eq(ranked(low..high + 1)));
            assert!(wide.range(from.1..).eq(ranked(low..5)));
            let between = (Excluded(from.0), Excluded(to.0));
            assert!(narrow.range(between).eq(ranked(low + 1..high)));
        }
    });
}

#[test]
fn an_f32_distance_needs_a_margin_to_reach_its_point() {
    #[derive(Component)]
    struct Place(#[index(spatial, cell = 16.0)] glam::Vec2);

    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || glam::Vec2::new(random.f32(), random.f32()) * 100.0;
    let mut missed = 0;
    for _ in 0..200 {
        let (mut world, center, at) = (World::new(), point(), point());
        world.spawn(Place(at));
        let (index, radius) = (world.index::<Place>().by_0(), center.distance(at));
        missed += 1 - index.within(center, radius).len();
        assert_eq!(index.within(center, radius * 1.000_001).len(), 1);
    }
    assert!((70..130).contains(&missed), "{missed}");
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
