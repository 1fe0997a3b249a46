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
