//! Searches by place, at every scale.

use std::fmt::Debug;

use fastrand::Rng;
use pagemark::{SpatialIndex, SpatialKey, prelude::*};
use pagemark_tests::for_each_seed;

/// `points` go by ascending entity.
pub fn check_against_scan<P: SpatialKey + AsRef<[f32]> + Debug>(
    index: &SpatialIndex<P>,
    points: &[(Entity, P)],
    center: P,
    radius: f32,
    count: usize,
) {
    let squared = |point: &P| {
        let axes = point.as_ref().iter().zip(center.as_ref());
        let gaps = axes.map(|(&a, &b)| f64::from(a) - f64::from(b));
        gaps.map(|gap| gap * gap).sum::<f64>()
    };
    let mut found: Vec<_> = points.iter().map(|(e, at)| (squared(at), *e)).collect();
    found.retain(|(squared, _)| squared.is_finite());

    let limit = f64::from(radius) * f64::from(radius);
    let inside = found.iter().filter(|(squared, _)| *squared <= limit);
    assert_eq!(
        index.within(center, radius).collect::<Vec<_>>(),
        inside.map(|&(_, entity)| entity).collect::<Vec<_>>(),
        "within {radius} of {center:?}"
    );

    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let nearest = found.iter().take(count).map(|&(_, entity)| entity);
    assert_eq!(
        index.nearest(center, count).collect::<Vec<_>>(),
        nearest.collect::<Vec<_>>(),
        "{count} nearest to {center:?}"
    );
}

#[derive(Component)]
struct At<const N: usize>(#[index(spatial, cell = 0.7)] [f32; N]);

fn at_every_scale<const N: usize>(mut random: Rng)
where
    [f32; N]: SpatialKey,
{
    let widest = random.i32(0..=38);
    let length = |random: &mut Rng| random.f32() * 10_f32.powi(random.i32(-1..=widest));
    let point = |random: &mut Rng| {
        let scale = length(random);
        [(); N].map(|()| (random.f32() * 2.0 - 1.0) * scale)
    };
    let (mut world, mut points) = (World::new(), Vec::new());
    for _ in 0..random.usize(1..200) {
        let at = point(&mut random);
        points.push((world.spawn(At(at)).id(), at));
    }
    for _ in 0..40 {
        let moved = random.usize(..points.len());
        points[moved].1 = point(&mut random);
        world.get_mut::<At<N>>(points[moved].0).unwrap().0 = points[moved].1;
        let (center, radius) = (point(&mut random), length(&mut random));
        let index = world.index::<At<N>>().by_0();
        check_against_scan(index, &points, center, radius, random.usize(..12));
    }
}

#[test]
fn a_plane_agrees_with_a_scan_at_every_scale() {
    for_each_seed(60, at_every_scale::<2>);
}

#[test]
fn a_space_agrees_with_a_scan_at_every_scale() {
    for_each_seed(60, at_every_scale::<3>);
}

/// Piles, ties and distinct points, in two cells whose populations rise and fall.
fn in_crowds<const N: usize>(mut random: Rng)
where
    [f32; N]: SpatialKey,
{
    let places = [2, 5, 1_000][random.usize(..3)];
    let point = |random: &mut Rng| {
        let mut at = [(); N].map(|()| random.u32(..places) as f32 * 0.6 / places as f32);
        at[0] *= [1.0, -1.0][random.usize(..2)];
        at
    };
    let (mut world, mut points) = (World::new(), Vec::new());
    for frame in 0..120 {
        let most_edits = if frame % 50 == 0 { 400 } else { 20 };
        for _ in 0..random.usize(..most_edits) {
            let (at, chosen) = (point(&mut random), random.usize(..points.len().max(1)));
            if points.is_empty() || frame < 60 && random.bool() {
                points.push((world.spawn(At(at)).id(), at));
            } else if frame >= 60 && random.bool() {
                world.despawn(points.swap_remove(chosen).0);
            } else {
                points[chosen].1 = at;
                world.get_mut::<At<N>>(points[chosen].0).unwrap().0 = at;
            }
        }
        points.sort_by_key(|&(entity, _)| entity);
        let center = point(&mut random).map(|at| at * [1.0, 3.0, 1e20][frame % 3]);
        let index = world.index::<At<N>>().by_0();
        check_against_scan(index, &points, center, 0.2, 1 << random.usize(..9));
    }
}

#[test]
fn crowds_agree_with_a_scan() {
    for_each_seed(12, in_crowds::<2>);
    for_each_seed(12, in_crowds::<3>);
}

/// A walk of the empty cells between these would never end.
#[test]
fn a_nearly_empty_world_is_searched_from_edge_to_edge() {
    let mut world = World::new();
    assert_eq!(world.index::<At<3>>().by_0().nearest([0.0; 3], 5).len(), 0);
    let [low, middle, high] = [f32::MIN, 1e9, f32::MAX].map(|x| world.spawn(At([x; 3])).id());
    let index = world.index::<At<3>>().by_0();

    assert!(index.nearest([1e30; 3], usize::MAX).eq([middle, high, low]));
    assert!(index.nearest([-1e9; 3], 1).eq([middle]));
    assert!(index.within([0.0; 3], f32::MAX).eq([middle]));
    assert!(
        index
            .within([0.0; 3], f32::INFINITY)
            .eq([low, middle, high])
    );
    assert!(index.within([f32::MAX; 3], 0.0).eq([high]));
}

#[test]
fn what_is_not_finite_is_never_found_and_finds_nothing() {
    let mut world = World::new();
    let finite = world.spawn(At([0.0, 0.0])).id();
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        world.spawn(At([0.0, bad]));
        let index = world.index::<At<2>>().by_0();
        assert!(index.within([0.0, 0.0], f32::INFINITY).eq([finite]));
        assert!(index.nearest([0.0, 0.0], 9).eq([finite]));
        assert_eq!(index.within([bad, 0.0], f32::INFINITY).len(), 0);
        assert_eq!(index.nearest([bad, 0.0], 9).len(), 0);
    }
    for radius in [-1.0, f32::NAN] {
        let index = world.index::<At<2>>().by_0();
        assert_eq!(index.within([0.0, 0.0], radius).len(), 0);
    }
}

#[test]
fn glam_vectors_are_points() {
    use glam::{Vec2, Vec3, Vec3A};

    #[derive(Component)]
    struct Body {
        #[index(spatial, cell = 2)]
        flat: Vec2,
        #[index(spatial, cell = 2)]
        solid: Vec3,
        #[index(spatial, cell = 2)]
        aligned: Vec3A,
    }

    let mut world = World::new();
    let [low, high] = [0.0, 9.0].map(|z| {
        let solid = Vec3::new(3.0, 4.0, z);
        let (flat, aligned) = (solid.truncate(), solid.into());
        world
            .spawn(Body {
                flat,
                solid,
                aligned,
            })
            .id()
    });
    let index = world.index::<Body>();
    assert!(index.by_flat().within(Vec2::ZERO, 5.0).eq([low, high]));
    assert!(index.by_solid().within(Vec3::ZERO, 5.0).eq([low]));
    assert!(
        index
            .by_aligned()
            .nearest(Vec3A::Z * 8.0, 2)
            .eq([high, low])
    );
}
