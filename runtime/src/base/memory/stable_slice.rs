//! A box that queries can keep pointers into.

use std::{
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

/// A boxed slice into which pointers stay valid while it is moved, borrowed and edited.
///
/// Invariant: the pointer came from a box, which this owns.
pub(crate) struct StableSlice<T>(NonNull<[T]>);

// SAFETY: it owns its items as a box does.
unsafe impl<T: Send> Send for StableSlice<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for StableSlice<T> {}

impl<T> StableSlice<T> {
    /// The address of an item, which may be read while nothing borrows this mutably, and written
    /// while nothing borrows its items.
    pub fn address(&self, index: usize) -> *const T {
        self.0.cast::<T>().as_ptr().wrapping_add(index)
    }
}

impl<T> From<Box<[T]>> for StableSlice<T> {
    fn from(items: Box<[T]>) -> Self {
        Self(NonNull::new(Box::into_raw(items)).expect("a box is not null"))
    }
}

impl<T> Deref for StableSlice<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the invariant.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for StableSlice<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the invariant.
        unsafe { self.0.as_mut() }
    }
}

impl<'a, T> IntoIterator for &'a mut StableSlice<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T> Drop for StableSlice<T> {
    fn drop(&mut self) {
        // SAFETY: the invariant.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
