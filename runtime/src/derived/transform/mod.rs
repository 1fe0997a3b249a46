//! Places in 3D: one relative to the parent, and one in the world that is inherited from those.

mod global;
mod local;

pub use global::GlobalTransform;
pub use local::Transform;

use crate::component::change::{Kept, PageTracked};

/// What the derive chooses for a `Copy` type with `change = "indexed"` and `history`.
type IndexedWithHistory = Kept<PageTracked<256>, false, true>;

/// The six directions of a type that has a method `direction`, which turns an axis.
macro_rules! directions {
    () => {
        directions!(right: X, left: NEG_X, up: Y, down: NEG_Y, back: Z, forward: NEG_Z);
    };
    ($($name:ident: $axis:ident),*) => {$(
        #[doc = concat!("The unit vector along which its own `Vec3::", stringify!($axis), "` points.")]
        #[inline]
        #[must_use]
        pub fn $name(&self) -> Vec3 {
            self.direction(Vec3::$axis)
        }
    )*};
}
use directions;

/// The vector at unit length, unless it is zero or not finite.
#[inline]
fn unit(vector: glam::Vec3) -> Option<glam::Vec3> {
    if vector.length_squared().is_normal() {
        return Some(vector.normalize());
    }
    // The square has overflowed, or is too small to have all its digits.
    (vector / vector.abs().max_element()).try_normalize()
}
