//! Resources as parameters.

use std::{
    fmt,
    ops::{Deref, DerefMut},
};

use crate::component::{
    Bypass, Resource,
    change::{MappedMut, Mut, Ref},
};

/// Shared access to a resource. If it may be missing, take `Option<Res<R>>`.
pub struct Res<'w, R: Resource>(pub(super) Ref<'w, R>);

/// Exclusive access to a resource, which marks it changed when it is written.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Resource)] struct Bonus(u32);
/// # #[derive(Resource)] struct Score(u32);
/// fn reward(bonus: Res<Bonus>, mut score: ResMut<Score>) {
///     if bonus.is_changed() {
///         score.0 += bonus.0;
///     }
/// }
/// ```
pub struct ResMut<'w, R: Resource>(pub(super) Mut<'w, R>);

impl<'w, R: Resource> Res<'w, R> {
    /// A plain reference for the whole run.
    #[inline]
    #[must_use]
    pub fn into_inner(self) -> &'w R {
        self.0.into_inner()
    }
}

impl<'w, R: Resource> ResMut<'w, R> {
    /// Marks the resource changed without writing it.
    #[inline]
    pub fn set_changed(&mut self) {
        self.0.set_changed();
    }

    /// Writes `value` only if it differs from the current one, and returns whether it did.
    #[inline]
    pub fn set_if_neq(&mut self, value: R) -> bool
    where
        R: PartialEq,
    {
        self.0.set_if_neq(value)
    }

    /// Writes `value` only if it differs from the current one, which it then returns.
    #[inline]
    pub fn replace_if_neq(&mut self, value: R) -> Option<R>
    where
        R: PartialEq,
    {
        self.0.replace_if_neq(value)
    }

    /// Gives access that marks nothing, so no reader learns of the write.
    #[inline]
    pub fn bypass_change_detection(&mut self) -> &mut R
    where
        R: Bypass,
    {
        self.0.bypass_change_detection()
    }

    /// Marks the resource changed, and gives a plain reference for the whole run.
    #[inline]
    #[must_use = "use `set_changed` to mark the resource without using it"]
    pub fn into_inner(self) -> &'w mut R {
        self.0.into_inner()
    }

    /// A shorter borrow of the resource, to pass on without giving this one up.
    #[inline]
    pub fn reborrow(&mut self) -> Mut<'_, R> {
        self.0.reborrow()
    }

    /// Narrows the access to a part of the resource. See [`Mut::map_unchanged`].
    #[inline]
    pub fn map_unchanged<V: ?Sized>(
        self,
        project: impl FnOnce(&mut R) -> &mut V,
    ) -> MappedMut<'w, R, V> {
        self.0.map_unchanged(project)
    }

    /// Like [`map_unchanged`](Self::map_unchanged), for a part that may be missing.
    #[inline]
    pub fn filter_map_unchanged<V: ?Sized>(
        self,
        project: impl FnOnce(&mut R) -> Option<&mut V>,
    ) -> Option<MappedMut<'w, R, V>> {
        self.0.filter_map_unchanged(project)
    }

    /// Like [`map_unchanged`](Self::map_unchanged), for a `project` that can fail.
    ///
    /// # Errors
    /// That of `project`.
    #[inline]
    pub fn try_map_unchanged<V: ?Sized, E>(
        self,
        project: impl FnOnce(&mut R) -> Result<&mut V, E>,
    ) -> Result<MappedMut<'w, R, V>, E> {
        self.0.try_map_unchanged(project)
    }
}

impl<R: Resource> DerefMut for ResMut<'_, R> {
    #[inline]
    fn deref_mut(&mut self) -> &mut R {
        &mut self.0
    }
}

impl<R: Resource> AsMut<R> for ResMut<'_, R> {
    #[inline]
    fn as_mut(&mut self) -> &mut R {
        self
    }
}

/// What `Res` and `ResMut` have in common.
macro_rules! resource_methods {
    ($param:ident, $inner:ident) => {
        impl<R: Resource> $param<'_, R> {
            /// Whether the resource was added since the system last ran.
            #[inline]
            #[must_use]
            pub fn is_added(&self) -> bool {
                self.0.is_added()
            }

            /// Whether the resource was added or written since the system last ran.
            #[inline]
            #[must_use]
            pub fn is_changed(&self) -> bool {
                self.0.is_changed()
            }
        }

        impl<R: Resource> Deref for $param<'_, R> {
            type Target = R;

            #[inline]
            fn deref(&self) -> &R {
                &self.0
            }
        }

        impl<R: Resource> AsRef<R> for $param<'_, R> {
            #[inline]
            fn as_ref(&self) -> &R {
                self
            }
        }

        impl<'w, R: Resource> From<$param<'w, R>> for $inner<'w, R> {
            #[inline]
            fn from(resource: $param<'w, R>) -> Self {
                resource.0
            }
        }

        impl<R: Resource + fmt::Debug> fmt::Debug for $param<'_, R> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

resource_methods!(Res, Ref);
resource_methods!(ResMut, Mut);
