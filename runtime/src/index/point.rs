//! The types that a spatial index takes as points.

/// A key of a spatial index: `[f32; 2]`, `[f32; 3]`, `[i32; 2]` or `[i32; 3]`. With the feature `glam`,
/// also glam's `Vec2`, `Vec3` and `Vec3A`, and its vectors of 2 or 3 integers of up to 32 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a spatial index",
    label = "not a point",
    note = "index a field that is an array of 2 or 3 `f32` or `i32` or, with pagemark's feature `glam`, a vector such as `Vec2` or `IVec3`; or write an `Indexer` that makes one"
)]
pub trait SpatialKey: Point {}

/// The methods of [`SpatialKey`]. Users cannot name this trait, which seals that one.
pub trait Point: Copy + PartialEq + Send + Sync {
    /// 2 or 3.
    const AXES: usize;

    /// The third is 0 in a plane. They are `f64`, which holds each exactly, and in which squaring a
    /// distance cannot overflow.
    fn coordinates(self) -> [f64; 3];
}

macro_rules! point {
    ($number:ty: $($ty:ty => $axes:literal),*) => {$(
        impl SpatialKey for $ty {}

        impl Point for $ty {
            const AXES: usize = $axes;

            #[inline]
            fn coordinates(self) -> [f64; 3] {
                let axes: [$number; $axes] = self.into();
                std::array::from_fn(|axis| axes.get(axis).map_or(0.0, |&at| at.into()))
            }
        }
    )*};
}

point!(f32: [f32; 2] => 2, [f32; 3] => 3);
point!(i32: [i32; 2] => 2, [i32; 3] => 3);

#[cfg(feature = "glam")]
const _: () = {
    point!(f32: glam::Vec2 => 2, glam::Vec3 => 3, glam::Vec3A => 3);
    point!(i32: glam::IVec2 => 2, glam::IVec3 => 3);
    point!(u32: glam::UVec2 => 2, glam::UVec3 => 3);
    point!(i16: glam::I16Vec2 => 2, glam::I16Vec3 => 3);
    point!(u16: glam::U16Vec2 => 2, glam::U16Vec3 => 3);
    point!(i8: glam::I8Vec2 => 2, glam::I8Vec3 => 3);
    point!(u8: glam::U8Vec2 => 2, glam::U8Vec3 => 3);
};

#[inline]
pub(super) fn is_finite(point: impl Point) -> bool {
    point.coordinates().iter().all(|at| at.is_finite())
}

/// Whether `at` is in the box with these corners, edges included.
#[inline]
pub(super) fn is_between(at: [f64; 3], [low, high]: [[f64; 3]; 2]) -> bool {
    (0..3).fold(true, |inside, axis| {
        inside & (low[axis] <= at[axis]) & (at[axis] <= high[axis])
    })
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
