//! A vector that may have an item for every entity.

use std::{
    mem,
    ops::{Deref, DerefMut},
};

use super::advice::{end_huge_pages, expect_writes, prefer_huge_pages, wants_huge_pages};

/// A `Vec` that has huge pages while it is large, as a [`Buffer`](super::Buffer) does.
///
/// The `Vec` must never move or free a large block by itself, which would leave the advice behind.
pub(crate) struct LargeVec<T>(Vec<T>);

impl<T> LargeVec<T> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }

    /// Makes room for `capacity` items in all.
    pub fn grow(&mut self, capacity: usize) {
        if capacity <= self.capacity() {
            return;
        }
        if Self::is_large(capacity) {
            self.move_to_new(capacity);
        } else {
            self.0.reserve_exact(capacity - self.len());
        }
    }

    pub fn shrink_to_fit(&mut self) {
        if !Self::is_large(self.capacity()) {
            self.0.shrink_to_fit();
        } else if self.len() < self.capacity() {
            self.move_to_new(self.len());
        }
    }

    /// [`expect_writes`] for the next `count` items, which there is room for.
    pub fn expect_pushes(&mut self, count: usize) {
        let room = &self.0.spare_capacity_mut()[..count];
        expect_writes(room.as_ptr().cast(), size_of_val(room));
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        if self.len() == self.capacity() {
            self.grow_by(1);
        }
        // SAFETY: there was room, or there is now.
        unsafe { std::hint::assert_unchecked(self.len() < self.capacity()) };
        self.0.push(item);
    }

    #[inline]
    pub fn extend(&mut self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) {
        let items = items.into_iter();
        self.reserve(items.len());
        self.0.extend(items);
    }

    #[inline]
    pub fn resize(&mut self, length: usize, item: T)
    where
        T: Clone,
    {
        self.reserve(length.saturating_sub(self.len()));
        self.0.resize(length, item);
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    #[inline(always)]
    pub fn swap_remove(&mut self, place: usize) -> T {
        self.0.swap_remove(place)
    }

    #[inline]
    fn reserve(&mut self, count: usize) {
        if count > self.capacity() - self.len() {
            self.grow_by(count);
        }
    }

    #[cold]
    fn grow_by(&mut self, count: usize) {
        self.grow(self.len().saturating_add(count).max(self.capacity() * 2));
    }

    fn is_large(capacity: usize) -> bool {
        wants_huge_pages(capacity.saturating_mul(size_of::<T>()))
    }

    fn move_to_new(&mut self, capacity: usize) {
        let mut new = Self::from(Vec::with_capacity(capacity));
        new.0.append(&mut self.0);
        *self = new;
    }

    fn block(&mut self) -> (*mut u8, usize) {
        (self.0.as_mut_ptr().cast(), self.capacity() * size_of::<T>())
    }
}

impl<T> From<Vec<T>> for LargeVec<T> {
    fn from(items: Vec<T>) -> Self {
        let mut items = Self(items);
        let (start, bytes) = items.block();
        prefer_huge_pages(start, bytes);
        items
    }
}

impl<T> Default for LargeVec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Clone for LargeVec<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::from(Vec::with_capacity(self.len()));
        copy.0.extend_from_slice(self);
        copy
    }
}

impl<T> Deref for LargeVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for LargeVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> Drop for LargeVec<T> {
    fn drop(&mut self) {
        self.0.clear();
        let (start, bytes) = self.block();
        // SAFETY: the block is this vector's, and holds no items.
        if !unsafe { end_huge_pages(start, bytes) } {
            mem::forget(mem::take(&mut self.0));
        }
    }
}
