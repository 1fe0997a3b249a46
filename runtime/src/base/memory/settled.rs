//! A box that queries can keep pointers into.

use std::{
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

/// A boxed slice into which pointers stay valid while it is moved, borrowed and edited.
///
/// Invariant: the pointer came from a box, which this owns.
pub(crate) struct Settled<T>(NonNull<[T]>);

// SAFETY: it owns its items as a box does.
unsafe impl<T: Send> Send for Settled<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Settled<T> {}

impl<T> Settled<T> {
    /// The address of an item, which may be read while nothing borrows this mutably.
    pub fn address(&self, place: usize) -> *const T {
        self.0.cast::<T>().as_ptr().wrapping_add(place)
    }
}

impl<T> From<Box<[T]>> for Settled<T> {
    fn from(items: Box<[T]>) -> Self {
        Self(NonNull::new(Box::into_raw(items)).expect("a box is not null"))
    }
}

impl<T> Deref for Settled<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the invariant.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for Settled<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the invariant.
        unsafe { self.0.as_mut() }
    }
}

impl<'a, T> IntoIterator for &'a mut Settled<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T> Drop for Settled<T> {
    fn drop(&mut self) {
        // SAFETY: the invariant.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
