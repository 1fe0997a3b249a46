//! A place in the world.

use std::ops::Mul;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec3A};

use super::{IndexedWithHistory, Transform, directions, unit};
use crate::{component::Component, derived::Inherit, relation::ChildOf};

/// Where an entity is in the world, as of the last [`propagate`](crate::derived::propagate). To move the
/// entity, write its [`Transform`].
///
/// It is `"indexed"` and has `history`. It is an affine map, so it can hold shear; the methods that give
/// a rotation or a scale are exact only without that, and need a scale that is nowhere zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GlobalTransform(Affine3A);

impl Component for GlobalTransform {
    type Tracking = IndexedWithHistory;
    const CLONE_FN: Option<fn(&Self) -> Self> = Some(Self::clone);
}

impl Inherit for GlobalTransform {
    type Local = Transform;
    type Along = ChildOf;

    #[inline]
    fn inherit(parent: Option<&Self>, local: &Transform) -> Self {
        let own = Self::from(*local);
        parent.map_or(own, |parent| *parent * own)
    }
}

impl GlobalTransform {
    /// Leaves every point where it is.
    pub const IDENTITY: Self = Self(Affine3A::IDENTITY);

    /// Only moves, by these coordinates.
    #[inline]
    #[must_use]
    pub fn from_xyz(x: f32, y: f32, z: f32) -> Self {
        Transform::from_xyz(x, y, z).into()
    }

    /// Only moves.
    #[inline]
    #[must_use]
    pub fn from_translation(translation: Vec3) -> Self {
        Transform::from_translation(translation).into()
    }

    /// Only turns.
    #[inline]
    #[must_use]
    pub fn from_rotation(rotation: Quat) -> Self {
        Transform::from_rotation(rotation).into()
    }

    /// Only stretches.
    #[inline]
    #[must_use]
    pub fn from_scale(scale: Vec3) -> Self {
        Transform::from_scale(scale).into()
    }

    /// As a matrix.
    #[inline]
    #[must_use]
    pub fn to_matrix(&self) -> Mat4 {
        self.0.into()
    }

    /// As an affine map.
    #[inline]
    #[must_use]
    pub fn affine(&self) -> Affine3A {
        self.0
    }

    /// Its three parts.
    #[inline]
    #[must_use]
    pub fn to_scale_rotation_translation(&self) -> (Vec3, Quat, Vec3) {
        self.0.to_scale_rotation_translation()
    }

    /// The `Transform` that puts an entity without a parent here.
    #[inline]
    #[must_use]
    pub fn compute_transform(&self) -> Transform {
        let (scale, rotation, translation) = self.to_scale_rotation_translation();
        let turned = Transform::from_rotation(rotation);
        turned.with_scale(scale).with_translation(translation)
    }

    /// The `Transform` that keeps an entity here when it becomes a child of `parent`.
    #[inline]
    #[must_use]
    pub fn reparented_to(&self, parent: &Self) -> Transform {
        Self(parent.0.inverse() * self.0).compute_transform()
    }

    /// Where its origin is.
    #[inline]
    #[must_use]
    pub fn translation(&self) -> Vec3 {
        self.translation_vec3a().into()
    }

    /// Where its origin is, as it is stored.
    #[inline]
    #[must_use]
    pub fn translation_vec3a(&self) -> Vec3A {
        self.0.translation
    }

    /// How it is turned.
    #[inline]
    #[must_use]
    pub fn rotation(&self) -> Quat {
        self.compute_transform().rotation
    }

    /// How it is stretched. If it mirrors, `x` is negative.
    #[inline]
    #[must_use]
    pub fn scale(&self) -> Vec3 {
        self.compute_transform().scale
    }

    #[inline]
    fn direction(&self, axis: Vec3) -> Vec3 {
        unit(self.transform_vector(axis)).unwrap_or(axis)
    }

    directions!();

    /// `inner`, and then this; also written `self * inner`.
    #[inline]
    #[must_use]
    pub fn mul_transform(&self, inner: Transform) -> Self {
        *self * Self::from(inner)
    }

    /// Takes a point from the entity's space to the world's; also written `self * point`.
    #[inline]
    #[must_use]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.0.transform_point3(point)
    }

    /// Scales and turns a vector, without moving it.
    #[inline]
    #[must_use]
    pub fn transform_vector(&self, vector: Vec3) -> Vec3 {
        self.0.transform_vector3(vector)
    }
}

impl From<Affine3A> for GlobalTransform {
    #[inline]
    fn from(affine: Affine3A) -> Self {
        Self(affine)
    }
}

impl From<Transform> for GlobalTransform {
    #[inline]
    fn from(transform: Transform) -> Self {
        Self(transform.compute_affine())
    }
}

impl From<Mat4> for GlobalTransform {
    /// Takes the matrix to be affine.
    #[inline]
    fn from(matrix: Mat4) -> Self {
        Self(Affine3A::from_mat4(matrix))
    }
}

impl Mul for GlobalTransform {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self(self.0 * inner.0)
    }
}

impl Mul<Transform> for GlobalTransform {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Transform) -> Self {
        self.mul_transform(inner)
    }
}

impl Mul<Vec3> for GlobalTransform {
    type Output = Vec3;

    #[inline]
    fn mul(self, point: Vec3) -> Vec3 {
        self.transform_point(point)
    }
}
