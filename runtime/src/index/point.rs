//! The types that a spatial index takes as points.

/// A key of a spatial index: `[f32; 2]`, `[f32; 3]` or, with the feature `glam`, glam's `Vec2`,
/// `Vec3` or `Vec3A`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a spatial index",
    label = "not a point",
    note = "index a field that is `[f32; 2]`, `[f32; 3]` or, with pagemark's feature `glam`, a `Vec2`, `Vec3` or `Vec3A`; or write an `Indexer` that makes one"
)]
pub trait SpatialKey: Point {}

/// The methods of [`SpatialKey`]. Users cannot name this trait, which seals that one.
pub trait Point: Copy + PartialEq {
    /// 2 or 3.
    const AXES: usize;

    /// The third is 0 in a plane. They are `f64`, so that squaring a distance cannot overflow.
    fn coordinates(self) -> [f64; 3];
}

macro_rules! point {
    ($axes:literal: $($ty:ty),*) => {$(
        impl SpatialKey for $ty {}

        impl Point for $ty {
            const AXES: usize = $axes;

            #[inline]
            fn coordinates(self) -> [f64; 3] {
                let axes: [f32; $axes] = self.into();
                std::array::from_fn(|axis| axes.get(axis).map_or(0.0, |&at| at.into()))
            }
        }
    )*};
}

point!(2: [f32; 2]);
point!(3: [f32; 3]);
#[cfg(feature = "glam")]
point!(2: glam::Vec2);
#[cfg(feature = "glam")]
point!(3: glam::Vec3, glam::Vec3A);

#[inline]
pub(super) fn is_finite(point: impl Point) -> bool {
    point.coordinates().iter().all(|at| at.is_finite())
}

#[inline]
pub(super) fn squared_distance<P: Point>(a: P, b: P) -> f64 {
    squared_distance_in(P::AXES, a.coordinates(), b.coordinates())
}

/// Rounding keeps the order: a place that is no further along any axis never gets a larger result.
#[inline]
pub(super) fn squared_distance_in(axes: usize, a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..axes)
        .map(|axis| (a[axis] - b[axis]) * (a[axis] - b[axis]))
        .sum()
}
