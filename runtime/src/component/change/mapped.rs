//! A `Mut` that is narrowed to a part of its value.
#![expect(unsafe_code, reason = "marks a row through the pointers of its `Mut`")]

use std::{
    convert::Infallible,
    fmt, mem,
    ops::{Deref, DerefMut},
};

use super::{
    Mut, Tracking, copies_blindly,
    refs::{is_changed, stamp},
    tracking::Optional,
};
use crate::component::{Bypass, Component, Tracked, history::Keeps};

/// Exclusive access to a part `U` of a component or resource `T`. Writing it marks the `T` changed.
///
/// [`Mut::map_unchanged`] makes one.
pub struct MappedMut<'w, T: Component, U: ?Sized> {
    value: &'w mut U,
    // Invariant: these are those of the `Mut` that this was made from, and valid for as long.
    row: <T::Tracking as Tracking<T>>::Row,
    bound: <T::Tracking as Tracking<T>>::Bound,
    history: <T::Tracking as Tracking<T>>::History,
    /// Invariant: it has a clone of the whole value exactly if the history wants one. The clone is made
    /// beforehand, as the whole cannot be read while a part of it is borrowed.
    old: OldValue<'w, T>,
}

enum OldValue<'w, T> {
    Own(Option<T>),
    /// That of the `MappedMut` which was reborrowed.
    Lent(&'w mut Option<T>),
}

impl<T> OldValue<'_, T> {
    #[inline(always)]
    fn slot(&mut self) -> &mut Option<T> {
        match self {
            Self::Own(old) => old,
            Self::Lent(old) => old,
        }
    }
}

impl<'w, T: Component> Mut<'w, T> {
    #[inline(always)]
    fn into_mapped(mut self) -> MappedMut<'w, T, T> {
        if T::KEEP_LIST.is_some() {
            // The part will not lead back to the list, so that is kept, and marked, beforehand.
            self.keep_old_value();
        }
        let by_fields = const { matches!(T::Tracking::KEEPS, Keeps::Fields) };
        // SAFETY: the invariant of `Mut`. The recorder is not borrowed while the user's `clone` runs.
        let is_wanted = (self.history.get())
            .is_some_and(|it| unsafe { (*it.recorder).wants_whole(it.header, by_fields) });
        let old = is_wanted.then(|| T::Tracking::duplicate(self.value));
        MappedMut {
            value: self.value,
            row: self.row,
            bound: self.bound,
            history: self.history,
            old: OldValue::Own(old.flatten()),
        }
    }
}

impl<'w, T: Component, U: ?Sized> MappedMut<'w, T, U> {
    #[inline(always)]
    fn narrow<V: ?Sized, E>(
        self,
        project: impl FnOnce(&mut U) -> Result<&mut V, E>,
    ) -> Result<MappedMut<'w, T, V>, E> {
        Ok(MappedMut {
            value: project(self.value)?,
            row: self.row,
            bound: self.bound,
            history: self.history,
            old: self.old,
        })
    }

    #[inline(always)]
    fn into_mapped(self) -> Self {
        self
    }

    /// Marks the whole value changed without writing it.
    #[inline(always)]
    pub fn set_changed(&mut self) {
        if let (Some(row), Some(target)) = (self.row.get(), self.history.get()) {
            let by_fields = const { matches!(T::Tracking::KEEPS, Keeps::Fields) };
            let old = self.old.slot().take();
            // SAFETY: both invariants. A type that copies blindly has the slot that its fetch
            // reserved, and any other reserves one here.
            unsafe {
                if old.is_some() && const { !copies_blindly::<T>() } {
                    (*target.recorder).reserve_only();
                }
                (*target.recorder).write_whole(target.header, by_fields, old, row.now);
            }
        }
        // SAFETY: the first invariant.
        unsafe { stamp::<T>(&mut self.row, &self.bound) };
    }

    /// Writes `value` only if it differs from the current one, and returns whether it did.
    #[inline]
    pub fn set_if_neq(&mut self, value: U) -> bool
    where
        U: PartialEq + Sized,
    {
        self.replace_if_neq(value).is_some()
    }

    /// Writes `value` only if it differs from the current one, which it then returns.
    #[inline]
    pub fn replace_if_neq(&mut self, value: U) -> Option<U>
    where
        U: PartialEq + Sized,
    {
        (*self.value != value).then(|| mem::replace(&mut **self, value))
    }

    /// Like `set_if_neq`, but makes an owned copy of `value` only if it differs.
    #[inline]
    pub fn clone_from_if_neq<B: ToOwned<Owned = U> + ?Sized>(&mut self, value: &B) -> bool
    where
        U: PartialEq<B> + Sized,
    {
        let differs = *self.value != *value;
        if differs {
            value.clone_into(self);
        }
        differs
    }

    /// Gives access that marks nothing, so no reader learns of the write.
    #[inline]
    pub fn bypass_change_detection(&mut self) -> &mut U
    where
        T: Bypass,
    {
        self.value
    }

    /// Marks the whole value changed, and gives a plain reference for the whole borrow.
    #[inline]
    #[must_use = "use `set_changed` to mark the value without using it"]
    pub fn into_inner(mut self) -> &'w mut U {
        self.set_changed();
        self.value
    }

    /// A shorter borrow of the same part, to pass on without giving this one up.
    #[inline]
    pub fn reborrow(&mut self) -> MappedMut<'_, T, U> {
        MappedMut {
            value: self.value,
            row: self.row,
            bound: self.bound,
            history: self.history,
            old: OldValue::Lent(self.old.slot()),
        }
    }

    /// Whether the whole value was added since the reader last looked.
    #[inline]
    #[must_use]
    pub fn is_added(&self) -> bool
    where
        T: Tracked,
    {
        self.row.get().is_some_and(|row| row.was_added)
    }

    /// Whether the whole value was added or written since the reader last looked.
    #[inline]
    #[must_use]
    pub fn is_changed(&self) -> bool
    where
        T: Tracked,
    {
        // SAFETY: the first invariant.
        (self.row.get()).is_some_and(|row| unsafe { is_changed(row) })
    }
}

/// The methods that narrow a `$source`, which leads to a `$whole`.
macro_rules! mapping_methods {
    ($source:ty, $whole:ident $(, $($generics:tt)*)?) => {
        impl<'w, T: Component $(, $($generics)*)?> $source {
            /// Narrows the access to a part of the value, and marks nothing until that part is written.
            ///
            /// `project` must only pick the part: no reader, index or history learns of a write in it.
            /// A value with `history` is cloned here, unless it has been kept since the last checkpoint.
            #[inline]
            pub fn map_unchanged<V: ?Sized>(
                self,
                project: impl FnOnce(&mut $whole) -> &mut V,
            ) -> MappedMut<'w, T, V> {
                let Ok(part) = self.try_map_unchanged(|it| Ok::<_, Infallible>(project(it)));
                part
            }

            /// Like [`map_unchanged`](Self::map_unchanged), for a part that may be missing.
            #[inline]
            pub fn filter_map_unchanged<V: ?Sized>(
                self,
                project: impl FnOnce(&mut $whole) -> Option<&mut V>,
            ) -> Option<MappedMut<'w, T, V>> {
                self.try_map_unchanged(|it| project(it).ok_or(())).ok()
            }

            /// Like [`map_unchanged`](Self::map_unchanged), for a `project` that can fail.
            ///
            /// # Errors
            /// That of `project`.
            #[inline]
            pub fn try_map_unchanged<V: ?Sized, E>(
                self,
                project: impl FnOnce(&mut $whole) -> Result<&mut V, E>,
            ) -> Result<MappedMut<'w, T, V>, E> {
                self.into_mapped().narrow(project)
            }
        }
    };
}

mapping_methods!(Mut<'w, T>, T);
mapping_methods!(MappedMut<'w, T, U>, U, U: ?Sized);

impl<T: Component, U: ?Sized> Deref for MappedMut<'_, T, U> {
    type Target = U;

    #[inline(always)]
    fn deref(&self) -> &U {
        self.value
    }
}

impl<T: Component, U: ?Sized> DerefMut for MappedMut<'_, T, U> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut U {
        self.set_changed();
        self.value
    }
}

impl<T: Component, U: ?Sized> AsRef<U> for MappedMut<'_, T, U> {
    #[inline]
    fn as_ref(&self) -> &U {
        self
    }
}

impl<T: Component, U: ?Sized> AsMut<U> for MappedMut<'_, T, U> {
    #[inline]
    fn as_mut(&mut self) -> &mut U {
        self
    }
}

impl<T: Component, U: fmt::Debug + ?Sized> fmt::Debug for MappedMut<'_, T, U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
