//! Boxes, pairs and filtered searches of a spatial index, and the plain pass of every kind of index,
//! against scans.

use std::{collections::BTreeMap, fmt::Debug};

use fastrand::Rng;
use pagemark::all::*;
use pagemark_tests::for_each_seed;

#[derive(Component)]
#[component(change = "indexed")]
struct At<P: Send + Sync + 'static>(P);

struct Cells<const WIDTH: u32>;

impl<P: SpatialKey + 'static, const WIDTH: u32> Indexer<At<P>> for Cells<WIDTH> {
    type Key = P;
    type Kind = Spatial;
    const CELL: f32 = f32::from_bits(WIDTH);

    fn key(at: &At<P>) -> P {
        at.0
    }
}

fn squared<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// `points` go by ascending entity, and are finite.
fn check<P, X, const N: usize>(
    index: &SpatialIndex<P>,
    points: &[(Entity, [f64; N])],
    [a, b]: [[X; N]; 2],
    distance: f32,
    count: usize,
) where
    P: SpatialKey + From<[X; N]>,
    X: Copy + Debug + PartialOrd + Into<f64>,
{
    let limit = f64::from(distance) * f64::from(distance.abs());
    let mut pairs = Vec::new();
    for (place, &(lower, at)) in points.iter().enumerate() {
        let near = points[place + 1..]
            .iter()
            .filter(|other| squared(at, other.1) <= limit);
        pairs.extend(near.map(|other| (lower, other.0)));
    }
    assert!(
        index.pairs_within(distance).eq(pairs),
        "pairs within {distance}"
    );

    let pick =
        |side: bool| std::array::from_fn(|i| if (a[i] < b[i]) == side { a[i] } else { b[i] });
    for [min, max] in [[a, b], [pick(true), pick(false)]] {
        let is_inside =
            |at: &[f64; N]| (0..N).all(|i| (min[i].into()..=max[i].into()).contains(&at[i]));
        let inside = points.iter().filter(|it| is_inside(&it.1)).map(|it| it.0);
        assert!(
            index.in_rect(min.into(), max.into()).eq(inside),
            "{min:?} to {max:?}"
        );
    }

    let passes = |entity: Entity| entity.index().is_multiple_of(count % 50 + 1);
    let mut by_distance = Vec::from_iter(
        points
            .iter()
            .map(|it| (squared(it.1, a.map(X::into)), it.0)),
    );
    by_distance.retain(|it| it.0.is_finite());
    let within = by_distance.iter().filter(|it| it.0 <= limit).map(|it| it.1);
    assert!(
        index.within(a.into(), distance).eq(within),
        "within {distance} of {a:?}"
    );
    by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
    let nearest = by_distance
        .iter()
        .map(|it| it.1)
        .filter(|&it| passes(it))
        .take(count);
    let mut asked = Vec::new();
    let found = index.nearest_where(a.into(), count, |entity| {
        asked.push(entity);
        passes(entity)
    });
    assert!(found.eq(nearest), "{count} nearest to {a:?}");
    asked.sort_unstable();
    assert!(
        asked.is_sorted_by(|a, b| a < b),
        "an entity was asked about twice"
    );
}

fn play<P, X, const N: usize>(mut random: Rng, narrow: fn(f64) -> X)
where
    P: SpatialKey + From<[X; N]> + Into<[X; N]> + 'static,
    X: Copy + Debug + PartialOrd + Into<f64>,
{
    let random = &mut random;
    let step = random
        .choice([1e-42, 0.25, 1.0, 1.0, 3.0, 65_536.0, 1e36])
        .unwrap();
    let offset = random
        .choice([0.0, 0.0, 0.0, 2_147_483_640.0, -1e12])
        .unwrap();
    let side = random.choice([3, 10, 40]).unwrap();
    let point = |random: &mut Rng| {
        [(); N]
            .map(|()| match random.u8(..40) {
                0 => random
                    .choice([
                        f64::NAN,
                        f64::INFINITY,
                        f64::NEG_INFINITY,
                        3e38,
                        -3e38,
                        -0.0,
                    ])
                    .unwrap(),
                _ => offset + step * f64::from(random.i32(-side..side)),
            })
            .map(narrow)
    };
    let usual = (step * random.choice([0.0, 1.0, 1.5, 5.0]).unwrap()) as f32;
    let mut world = World::new();
    let mut entities =
        Vec::from_iter((0..300).map(|_| world.spawn(At(P::from(point(random)))).id()));
    for _ in 0..8 {
        let share = random.choice([0.0, 0.01, 0.03, 0.03, 0.3, 1.0]).unwrap();
        for entity in &mut entities {
            let at = At(P::from(point(random)));
            match (random.f32() < share).then(|| random.u8(..12)) {
                Some(0) => _ = world.entity_mut(*entity).remove::<At<P>>(),
                Some(1) => {
                    world.despawn(*entity);
                    *entity = world.spawn(at).id();
                }
                Some(_) => _ = world.entity_mut(*entity).insert(at),
                None => {}
            }
        }
        let mut all = world.query::<(Entity, &At<P>)>();
        let mut points = Vec::from_iter(
            all.iter(&world)
                .map(|(id, at)| (id, at.0.into().map(X::into))),
        );
        points.retain(|it| it.1.iter().all(|at| at.is_finite()));
        points.sort_by_key(|it| it.0);
        let index = match random.u8(..4) {
            0 => *world.index_filtered::<At<P>, (), Cells<{ 1e-6_f32.to_bits() }>>(),
            1 => *world.index_filtered::<At<P>, (), Cells<{ 1e9_f32.to_bits() }>>(),
            _ => *world.index_filtered::<At<P>, (), Cells<{ 2_f32.to_bits() }>>(),
        };
        let odd = random
            .choice([-1.0, f32::NAN, f32::INFINITY, f32::MAX, 1e-45])
            .unwrap();
        let distance = if random.u8(..6) == 0 { odd } else { usual };
        let count = random.choice([0, 1, 2, 9, 49, usize::MAX]).unwrap();
        check(
            index,
            &points,
            [point(random), point(random)],
            distance,
            count,
        );
    }
}

#[test]
fn searches_of_floats_equal_a_scan() {
    for_each_seed(12, |random| play::<[f32; 2], _, 2>(random, |at| at as f32));
    for_each_seed(8, |random| play::<[f32; 3], _, 3>(random, |at| at as f32));
}

#[test]
fn searches_of_integers_equal_a_scan() {
    for_each_seed(8, |random| play::<[i32; 2], _, 2>(random, |at| at as i32));
    for_each_seed(4, |random| {
        play::<glam::IVec3, _, 3>(random, |at| at as i32)
    });
    for_each_seed(4, |random| {
        play::<glam::UVec2, _, 2>(random, |at| at as u32)
    });
}

#[derive(Component)]
struct Unit {
    #[index]
    team: u32,
    #[index(ordered)]
    rank: u32,
    #[index(spatial, cell = 8.0)]
    at: [i32; 3],
}

impl Unit {
    fn new(key: u32) -> Self {
        Self {
            team: key,
            rank: key,
            at: [key as i32, 0, 0],
        }
    }
}

#[test]
fn the_pairs_of_a_crowd_come_in_order_without_being_held() {
    let mut world = World::new();
    let units = Vec::from_iter(world.spawn_batch((0..40_000).map(|serial| Unit::new(serial % 3))));
    let pairs = world.index::<Unit>().by_at().pairs_within(1.0);
    assert_eq!(pairs.size_hint().1, None);
    let higher = |a: usize| (a + 1..units.len()).filter(move |b| (a % 3).abs_diff(b % 3) <= 1);
    let expected = (0..4).flat_map(|a| higher(a).map(move |b| (a, b)));
    assert!(
        pairs
            .take(100_000)
            .eq(expected.map(|(a, b)| (units[a], units[b])).take(100_000))
    );
}

#[test]
fn every_kind_of_index_answers_alike_at_every_share_of_new_keys() {
    for_each_seed(4, |mut random| {
        let mut world = World::new();
        let mut units = Vec::from_iter(world.spawn_batch((0..2_000).map(Unit::new)));
        for _ in 0..10 {
            let share = random.choice([0.0, 0.05, 0.14, 0.2, 0.6, 1.0]).unwrap();
            let keys = random.choice([2, 50, 1 << 20]).unwrap();
            for unit in &mut units {
                let new = Unit::new(random.u32(..keys));
                match (random.f32() < share).then(|| random.u8(..8)) {
                    Some(0) => {
                        world.despawn(*unit);
                        *unit = world.spawn(new).id();
                    }
                    Some(_) => *world.get_mut(*unit).unwrap() = new,
                    None => {}
                }
            }
            units.sort_unstable();
            let mut groups = BTreeMap::<u32, Vec<Entity>>::new();
            for &unit in &units {
                groups
                    .entry(world.get::<Unit>(unit).unwrap().team)
                    .or_default()
                    .push(unit);
            }
            let (index, mut groups) = (world.index::<Unit>(), Vec::from_iter(groups));
            let list = |(&key, group): (&u32, IndexEntities)| (key, Vec::from_iter(group));
            assert!(index.by_rank().iter().map(list).eq(groups.iter().cloned()));
            groups.sort_by_key(|group| group.1[0]);
            assert!(index.by_team().iter().map(list).eq(groups.iter().cloned()));
            for (key, group) in groups.iter().step_by(groups.len() / 50 + 1) {
                let at = Unit::new(*key).at;
                assert!(index.by_at().in_rect(at, at).eq(group.iter().copied()));
                assert!(index.by_team().get(key).eq(group.iter().copied()));
            }
        }
    });
}
