//! Exclusive access to neighbouring rows of a column.
#![expect(unsafe_code, reason = "makes slices of columns")]

use std::{
    fmt,
    marker::PhantomData,
    ops::{Deref, DerefMut, Range},
};

use super::View;
use crate::component::{Bypass, Component, change::Mut};

/// Exclusive access to the values of some entities, which marks them all changed when it is first
/// used mutably. [`Query::slices_mut`](crate::Query::slices_mut) gives these for `&mut T`.
///
/// Reading marks nothing. For a loop that the compiler can vectorise, take the plain slice once,
/// with [`into_inner`](Self::into_inner) or `iter_mut`.
pub struct SliceMut<'w, T: Component> {
    /// Invariant: its column has `rows`, they are open, and they are ours alone for `'w`.
    view: View<'w, T>,
    rows: Range<usize>,
    marked: bool,
    /// It stands for a `Mut` of each row.
    items: PhantomData<Mut<'w, T>>,
}

// SAFETY: it does only what a `Mut` of each row could.
unsafe impl<'w, T: Component> Send for SliceMut<'w, T> where Mut<'w, T>: Send {}
// SAFETY: shared access only reads the values, and components are `Sync`.
unsafe impl<T: Component> Sync for SliceMut<'_, T> {}

impl<'w, T: Component> SliceMut<'w, T> {
    /// # Safety
    /// The view is `for_writing` on this thread, its column has `rows`, at least one, and nothing
    /// else uses them during `'w`.
    #[inline(always)]
    pub(crate) unsafe fn new(view: View<'w, T>, rows: Range<usize>) -> Self {
        // SAFETY: the same contract.
        unsafe { view.open(rows.clone()) };
        Self {
            view,
            rows,
            marked: false,
            items: PhantomData,
        }
    }

    /// Marks every value changed without writing it.
    #[inline]
    pub fn set_changed(&mut self) {
        if !self.marked {
            // SAFETY: the invariant, and `&mut self` ends every borrow of the values.
            unsafe { self.view.mark_opened(self.rows.clone()) };
            self.marked = true;
        }
    }

    /// Gives access that marks nothing, so no reader learns of the writes.
    #[inline]
    pub fn bypass_change_detection(&mut self) -> &mut [T]
    where
        T: Bypass,
    {
        // SAFETY: the invariant.
        unsafe { &mut *self.view.slice(self.rows.clone()) }
    }

    /// Marks every value changed, and gives a plain slice for the whole borrow.
    #[inline]
    #[must_use = "use `set_changed` to mark the values without using them"]
    pub fn into_inner(mut self) -> &'w mut [T] {
        self.set_changed();
        // SAFETY: the invariant, and `self` is given up.
        unsafe { &mut *self.view.slice(self.rows) }
    }
}

impl<T: Component> Deref for SliceMut<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the invariant.
        unsafe { &*self.view.slice(self.rows.clone()) }
    }
}

impl<T: Component> DerefMut for SliceMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        self.set_changed();
        // SAFETY: the invariant.
        unsafe { &mut *self.view.slice(self.rows.clone()) }
    }
}

impl<T: Component + fmt::Debug> fmt::Debug for SliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
