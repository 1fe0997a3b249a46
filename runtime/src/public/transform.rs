//! Places in 3D, with the feature `glam`. Add [`propagate::<GlobalTransform>`](crate::derived::propagate)
//! to a schedule.
//!
//! The vectors are those of glam 0.33. Axes are right-handed: X is right, Y is up, and -Z is forward.

pub use crate::derived::transform::{GlobalTransform, Transform};
