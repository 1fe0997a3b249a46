//! A place relative to the parent.

use std::ops::Mul;

use glam::{Affine3A, Mat3, Mat4, Quat, Vec3};

use super::{GlobalTransform, IndexedWithHistory, directions, unit};
use crate::component::{Component, required::Requirer};

/// Where an entity is, relative to its nearest ancestor that has a transform, or else to the world. A
/// point is scaled, then rotated, then translated.
///
/// It is `"indexed"`, has `history`, and requires a [`GlobalTransform`].
///
/// ```
/// # use pagemark::all::*;
/// use glam::Vec3;
/// use pagemark::transform::{GlobalTransform, Transform};
///
/// let mut world = World::new();
/// let ship = world.spawn(Transform::from_xyz(10.0, 0.0, 0.0)).id();
/// let mast = world.spawn((Transform::from_xyz(0.0, 2.0, 0.0), ChildOf(ship))).id();
/// world.run_system_cached(propagate::<GlobalTransform>).unwrap();
/// let place = world.get::<GlobalTransform>(mast).unwrap();
/// assert_eq!(place.translation(), Vec3::new(10.0, 2.0, 0.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Transform {
    /// Where its origin is.
    pub translation: Vec3,
    /// How it is turned. This should have unit length.
    pub rotation: Quat,
    /// How it is stretched along its own axes.
    pub scale: Vec3,
}

impl Component for Transform {
    type Tracking = IndexedWithHistory;
    const CLONE_FN: Option<fn(&Self) -> Self> = Some(Self::clone);
    const HAS_REQUIRED: bool = true;

    fn list_required(requirer: &mut impl Requirer) {
        requirer.require(GlobalTransform::default);
    }
}

/// For each axis, the methods that turn about the parent's and about the entity's own.
macro_rules! turns {
    ($($axis:ident: $outer:ident, $own:ident, $make:ident;)*) => {$(
        #[doc = concat!("Turns it about the parent's ", stringify!($axis), " axis, in radians.")]
        #[inline]
        pub fn $outer(&mut self, angle: f32) {
            self.rotate(Quat::$make(angle));
        }

        #[doc = concat!("Turns it about its own ", stringify!($axis), " axis, in radians.")]
        #[inline]
        pub fn $own(&mut self, angle: f32) {
            self.rotate_local(Quat::$make(angle));
        }
    )*};
}

impl Transform {
    /// Leaves every point where it is.
    pub const IDENTITY: Self = Self {
        translation: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
    };

    /// Only moves, by these coordinates.
    #[inline]
    #[must_use]
    pub const fn from_xyz(x: f32, y: f32, z: f32) -> Self {
        Self::from_translation(Vec3::new(x, y, z))
    }

    /// Only moves.
    #[inline]
    #[must_use]
    pub const fn from_translation(translation: Vec3) -> Self {
        Self::IDENTITY.with_translation(translation)
    }

    /// Only turns.
    #[inline]
    #[must_use]
    pub const fn from_rotation(rotation: Quat) -> Self {
        Self::IDENTITY.with_rotation(rotation)
    }

    /// Only stretches.
    #[inline]
    #[must_use]
    pub const fn from_scale(scale: Vec3) -> Self {
        Self::IDENTITY.with_scale(scale)
    }

    /// Takes apart a matrix, which should be affine, invertible and without shear.
    #[inline]
    #[must_use]
    pub fn from_matrix(matrix: Mat4) -> Self {
        GlobalTransform::from(matrix).compute_transform()
    }

    /// The same, with another translation.
    #[inline]
    #[must_use]
    pub const fn with_translation(self, translation: Vec3) -> Self {
        Self {
            translation,
            ..self
        }
    }

    /// The same, with another rotation.
    #[inline]
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The same, with another scale.
    #[inline]
    #[must_use]
    pub const fn with_scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// The same, after [`look_at`](Self::look_at).
    #[inline]
    #[must_use]
    pub fn looking_at(self, target: Vec3, up: Vec3) -> Self {
        self.looking_to(target - self.translation, up)
    }

    /// The same, after [`look_to`](Self::look_to).
    #[inline]
    #[must_use]
    pub fn looking_to(mut self, direction: Vec3, up: Vec3) -> Self {
        self.look_to(direction, up);
        self
    }

    /// Turns it to face the point `target`, as [`look_to`](Self::look_to) does.
    #[inline]
    pub fn look_at(&mut self, target: Vec3, up: Vec3) {
        *self = self.looking_at(target, up);
    }

    /// Turns it so that [`forward`](Self::forward) is along `direction`, and its top is as near to `up` as
    /// can be. A vector that is zero or not finite counts as -Z or Y. If they are parallel, any roll will do.
    pub fn look_to(&mut self, direction: Vec3, up: Vec3) {
        let z = -unit(direction).unwrap_or(Vec3::NEG_Z);
        let sideways = unit(up).unwrap_or(Vec3::Y).cross(z);
        // Between nearly parallel vectors, the cross product is mostly rounding, and may point anywhere.
        let x = unit(sideways.reject_from_normalized(z))
            .filter(|x| x.dot(z).abs() < 1e-4)
            .unwrap_or_else(|| z.any_orthonormal_vector());
        self.rotation = Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z));
    }

    /// As a matrix.
    #[inline]
    #[must_use]
    pub fn to_matrix(&self) -> Mat4 {
        self.compute_affine().into()
    }

    /// As an affine map.
    #[inline]
    #[must_use]
    pub fn compute_affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    #[inline]
    fn direction(&self, axis: Vec3) -> Vec3 {
        self.rotation * axis
    }

    directions!();
    directions!(local_x: X, local_y: Y, local_z: Z);

    /// Turns it in place, by a rotation about the parent's axes.
    #[inline]
    pub fn rotate(&mut self, rotation: Quat) {
        self.rotation = rotation * self.rotation;
    }

    /// Turns it in place, by a rotation about its own axes.
    #[inline]
    pub fn rotate_local(&mut self, rotation: Quat) {
        self.rotation *= rotation;
    }

    /// Turns it about a unit vector in the parent's space, in radians.
    #[inline]
    pub fn rotate_axis(&mut self, axis: Vec3, angle: f32) {
        self.rotate(Quat::from_axis_angle(axis, angle));
    }

    /// Turns it about a unit vector in its own space, in radians.
    #[inline]
    pub fn rotate_local_axis(&mut self, axis: Vec3, angle: f32) {
        self.rotate_local(Quat::from_axis_angle(axis, angle));
    }

    turns! {
        X: rotate_x, rotate_local_x, from_rotation_x;
        Y: rotate_y, rotate_local_y, from_rotation_y;
        Z: rotate_z, rotate_local_z, from_rotation_z;
    }

    /// Carries it around `point`, still facing the same way.
    #[inline]
    pub fn translate_around(&mut self, point: Vec3, rotation: Quat) {
        let arm = self.translation - point;
        self.translation = rotation * arm + point;
    }

    /// Carries it around `point`, and turns it as far.
    #[inline]
    pub fn rotate_around(&mut self, point: Vec3, rotation: Quat) {
        self.rotate(rotation);
        self.translate_around(point, rotation);
    }

    /// `inner`, and then this; also written `self * inner`. It leaves out the shear that an uneven scale
    /// gives to a turned `inner`, which a [`GlobalTransform`] keeps.
    #[inline]
    #[must_use]
    pub fn mul_transform(&self, inner: Self) -> Self {
        Self {
            translation: self.transform_point(inner.translation),
            rotation: self.rotation * inner.rotation,
            scale: self.scale * inner.scale,
        }
    }

    /// Takes a point from its own space to the parent's; also written `self * point`.
    #[inline]
    #[must_use]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.transform_vector(point) + self.translation
    }

    /// Scales and turns a vector, without moving it.
    #[inline]
    #[must_use]
    pub fn transform_vector(&self, vector: Vec3) -> Vec3 {
        self.rotation * (self.scale * vector)
    }

    /// Whether no number in it is infinite or NaN.
    #[inline]
    #[must_use]
    pub fn is_finite(&self) -> bool {
        self.rotation.is_finite()
            && [self.translation, self.scale]
                .iter()
                .all(|it| it.is_finite())
    }
}

impl Default for Transform {
    #[inline]
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<GlobalTransform> for Transform {
    #[inline]
    fn from(global: GlobalTransform) -> Self {
        global.compute_transform()
    }
}

impl Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        self.mul_transform(inner)
    }
}

impl Mul<GlobalTransform> for Transform {
    type Output = GlobalTransform;

    #[inline]
    fn mul(self, inner: GlobalTransform) -> GlobalTransform {
        GlobalTransform::from(self) * inner
    }
}

impl Mul<Vec3> for Transform {
    type Output = Vec3;

    #[inline]
    fn mul(self, point: Vec3) -> Vec3 {
        self.transform_point(point)
    }
}
