//! A system's own state.

use std::{
    fmt,
    ops::{Deref, DerefMut},
};

use crate::{
    system::{ParamState, ReadOnlySystemParam, SystemParam, compose},
    world::{FromWorld, World},
};

/// A value that one system keeps from run to run. It starts as [`FromWorld`] or `Default` makes it.
///
/// ```
/// # use pagemark::prelude::*;
/// fn count(mut runs: Local<u32>) -> u32 {
///     *runs += 1;
///     *runs
/// }
///
/// let mut world = World::new();
/// assert_eq!(world.run_system_cached(count).unwrap(), 1);
/// assert_eq!(world.run_system_cached(count).unwrap(), 2);
/// ```
pub struct Local<'s, T>(&'s mut T);

impl<T: FromWorld + Send + 'static> ReadOnlySystemParam for Local<'_, T> {}

impl<'s, T: FromWorld + Send + 'static> SystemParam for Local<'s, T> {
    type Static = Local<'static, T>;
    type Item<'a> = Local<'a, T>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'s, T> {
        let value = T::from_world(world);
        compose::<Self::Static, (), _, _>(world, None, value, |(), value| Local(value))
    }
}

impl<T> Deref for Local<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> DerefMut for Local<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

impl<'a, T> IntoIterator for &'a Local<'_, T>
where
    &'a T: IntoIterator,
{
    type Item = <&'a T as IntoIterator>::Item;
    type IntoIter = <&'a T as IntoIterator>::IntoIter;

    fn into_iter(self) -> Self::IntoIter {
        (&**self).into_iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Local<'_, T>
where
    &'a mut T: IntoIterator,
{
    type Item = <&'a mut T as IntoIterator>::Item;
    type IntoIter = <&'a mut T as IntoIterator>::IntoIter;

    fn into_iter(self) -> Self::IntoIter {
        (&mut **self).into_iter()
    }
}

impl<T: fmt::Debug> fmt::Debug for Local<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
