//! References that know about change.
#![expect(
    unsafe_code,
    reason = "a `Mut` writes through pointers into its column"
)]

use std::{
    fmt,
    hint::select_unpredictable,
    mem,
    ops::{Deref, DerefMut},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use super::{Site, Tracking, tracking::Optional};
use crate::{
    base::tick::Stamp,
    component::{
        Bypass, Component, FieldHistory, Tracked,
        history::{Keeps, Recorder},
    },
};

/// A row's change stamp. `was_added` and `was_changed` are computed at the fetch, so `Mut` need not
/// store `since`. Once inlined, the loads that nobody needs are removed.
#[derive(Clone, Copy)]
pub struct RowMark {
    changed: *mut Stamp,
    pub(super) now: Stamp,
    pub(super) was_added: bool,
    was_changed: bool,
    /// Whether the row, and whether its bound, is known to have `now`. Only modes with a bound keep these.
    row_is_stamped: bool,
    bound_is_stamped: bool,
}

// SAFETY: the pointer stands for a `&mut Stamp`, and is used only by the `Mut` that owns the row.
unsafe impl Send for RowMark {}
// SAFETY: a shared `Mut` only reads through the pointer.
unsafe impl Sync for RowMark {}

/// The stamp of a row's page, or of its journal entry. One pointer serves both, so a write is the same
/// two stores either way.
#[derive(Clone, Copy)]
pub struct Bound(*const AtomicU32);

// SAFETY: it stands for a `&AtomicU32`.
unsafe impl Send for Bound {}
// SAFETY: as for `Send`.
unsafe impl Sync for Bound {}

/// Exclusive access to a component or resource, which marks it changed when it is written.
///
/// Reading marks nothing. Any mutable use counts as a write, whether the value differs or not.
///
/// ```
/// # use pagemark::prelude::*;
/// #[derive(Component)]
/// struct Health(u32);
///
/// let mut world = World::new();
/// let hero = world.spawn(Health(10)).id();
/// world.clear_trackers();
///
/// let mut health = world.get_mut::<Health>(hero).unwrap();
/// assert!(health.0 == 10 && !health.is_changed());
/// health.0 -= 1;
/// assert!(health.is_changed());
/// ```
pub struct Mut<'w, T: Component> {
    pub(super) value: &'w mut T,
    // Invariant: these are of the same row as `value`, and valid for as long.
    pub(super) row: <T::Tracking as Tracking<T>>::Row,
    pub(super) bound: <T::Tracking as Tracking<T>>::Bound,
    pub(super) history: <T::Tracking as Tracking<T>>::History,
}

impl<'w, T: Component> Mut<'w, T> {
    /// # Safety
    /// `site` is that of `value`. The pointers in it that the mode of `T` uses are valid for `'w`, and
    /// nothing else uses the row. With history, the recorder is this thread's and has a slot reserved.
    #[inline(always)]
    pub(crate) unsafe fn new(value: &'w mut T, site: Site) -> Self {
        Self {
            value,
            row: Optional::hold(RowMark {
                changed: site.changed,
                now: site.now,
                was_added: site.was[0],
                was_changed: site.was[1],
                row_is_stamped: false,
                bound_is_stamped: false,
            }),
            bound: Optional::hold(Bound(site.bound)),
            history: Optional::hold(site.history_target),
        }
    }

    /// Marks the value changed without writing it.
    #[inline(always)]
    pub fn set_changed(&mut self) {
        if const { !matches!(T::Tracking::KEEPS, Keeps::Nothing) } {
            self.keep_old_value();
        }
        self.stamp();
    }

    #[inline(always)]
    pub(super) fn keep_old_value(&mut self) {
        if let Some(keep_list) = T::KEEP_LIST {
            return keep_list(self);
        }
        let (Some(row), Some(target)) = (self.row.get(), self.history.get()) else {
            return;
        };
        let by_fields = const { matches!(T::Tracking::KEEPS, Keeps::Fields) };
        // SAFETY: the invariant. A blind copy has the slot that its fetch reserved, and any other
        // reserves one. The recorder is not borrowed while the user's `clone` runs, and nothing has
        // changed if that panics.
        unsafe {
            let old = if const { super::copies_blindly::<T>() } {
                T::Tracking::duplicate(self.value)
            } else if (*target.recorder).wants_whole(target.header, by_fields) {
                T::Tracking::duplicate(self.value).inspect(|_| (*target.recorder).reserve_only())
            } else {
                None
            };
            (*target.recorder).write_whole(target.header, by_fields, old, row.now);
        }
    }

    /// Whether a write of the field with number `index` would keep its old value.
    #[inline]
    pub(crate) fn has_yet_to_keep(&self, index: usize) -> bool {
        let by_fields = const { matches!(T::Tracking::KEEPS, Keeps::Fields) };
        // SAFETY: the invariant.
        (self.history.get()).is_some_and(|it| unsafe {
            (*it.recorder).kept(it.header, by_fields) >> index & 1 == 0
        })
    }

    /// Marks the value changed, but keeps no old value.
    #[inline(always)]
    fn stamp(&mut self) {
        // SAFETY: the invariant.
        unsafe { stamp::<T>(&mut self.row, &self.bound) };
    }

    /// Says whether the bound has the present stamp already, so that a write need not store to it.
    #[inline(always)]
    pub(crate) fn with_stamped_bound(mut self, is_stamped: bool) -> Self {
        if let Some(row) = self.row.get_mut() {
            row.bound_is_stamped = is_stamped;
        }
        self
    }

    /// Writes `value` only if it differs from the current one, and returns whether it did.
    #[inline]
    pub fn set_if_neq(&mut self, value: T) -> bool
    where
        T: PartialEq,
    {
        let differs = *self.value != value;
        if differs {
            **self = value;
        }
        differs
    }

    /// Writes `value` only if it differs from the current one, which it then returns.
    #[inline]
    pub fn replace_if_neq(&mut self, value: T) -> Option<T>
    where
        T: PartialEq,
    {
        (*self.value != value).then(|| mem::replace(&mut **self, value))
    }

    /// Gives access that marks nothing, so no reader learns of the write.
    #[inline]
    pub fn bypass_change_detection(&mut self) -> &mut T
    where
        T: Bypass,
    {
        self.value
    }

    /// Marks the value changed, and gives a plain reference for the whole borrow.
    #[inline]
    #[must_use = "use `set_changed` to mark the value without using it"]
    pub fn into_inner(mut self) -> &'w mut T {
        self.set_changed();
        self.value
    }

    /// Like `into_inner`, but keeps no old value, and so runs no `clone`.
    #[inline]
    pub(crate) fn into_unkept(mut self) -> &'w mut T {
        self.stamp();
        self.value
    }

    /// A shorter `Mut` to the same value, to pass on without giving this one up.
    #[inline]
    pub fn reborrow(&mut self) -> Mut<'_, T> {
        Mut {
            value: self.value,
            ..*self
        }
    }

    /// Whether the value was added since the reader last looked.
    #[inline]
    #[must_use]
    pub fn is_added(&self) -> bool
    where
        T: Tracked,
    {
        self.row.get().is_some_and(|row| row.was_added)
    }

    /// Whether the value was added or written since the reader last looked.
    #[inline]
    #[must_use]
    pub fn is_changed(&self) -> bool
    where
        T: Tracked,
    {
        // SAFETY: the invariant.
        (self.row.get()).is_some_and(|row| unsafe { is_changed(row) })
    }
}

impl<T: Component> Mut<'_, T> {
    /// Access field by field, for a struct with `history = "fields"`. It has a method for each
    /// field, which marks the value changed, keeps only that field, and returns `&mut` to it.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// #[derive(Component, Clone)]
    /// #[component(history = "fields")]
    /// struct Ship {
    ///     hull: u32,
    ///     cargo: Vec<String>,
    /// }
    ///
    /// let mut world = World::new();
    /// let ship = world.spawn(Ship { hull: 100, cargo: vec!["tea".into()] }).id();
    /// let docked = world.checkpoint();
    /// // The cargo is not cloned.
    /// *world.get_mut::<Ship>(ship).unwrap().fields().hull() -= 30;
    /// world.rewind(docked).unwrap();
    /// assert_eq!(world.get::<Ship>(ship).unwrap().hull, 100);
    /// ```
    // Returning `T::Fields` would make rustc report a missing method, and not the trait's message.
    #[inline]
    pub fn fields<'a, Fields>(&'a mut self) -> Fields
    where
        T: FieldHistory<Fields<'a> = Fields>,
    {
        T::fields(self.reborrow())
    }
}

/// Marks a row changed.
///
/// # Safety
/// `row` and `bound` are those of a `Mut` whose borrow is ours.
#[inline(always)]
pub(super) unsafe fn stamp<T: Component>(
    row: &mut <T::Tracking as Tracking<T>>::Row,
    bound: &<T::Tracking as Tracking<T>>::Bound,
) {
    let Some(row) = row.get_mut() else {
        return;
    };
    let now = row.now;
    let Some(&Bound(bound)) = bound.get() else {
        // SAFETY: the caller guarantees the pointer.
        return unsafe { *row.changed = now };
    };
    // The compiler may not merge atomic stores, so code that writes three fields would make three.
    // A store that is not needed therefore goes to the `Mut`'s own `now`, which it leaves as it is.
    // Where the compiler knows the flag it drops that store, and elsewhere it needs no branch.
    let row_is_stamped = mem::replace(&mut row.row_is_stamped, true);
    let bound_is_stamped = mem::replace(&mut row.bound_is_stamped, true);
    let own = &raw mut row.now;
    // SAFETY: the caller guarantees the pointers, and `own` is ours. Other rows share the bound, which is why it is atomic.
    unsafe {
        *select_unpredictable(row_is_stamped, own, row.changed) = now;
        (*select_unpredictable(bound_is_stamped, own.cast_const().cast(), bound))
            .store(now, Relaxed);
    }
}

/// # Safety
/// As for `stamp`.
#[inline(always)]
pub(super) unsafe fn is_changed(row: &RowMark) -> bool {
    // SAFETY: the caller guarantees the pointer.
    row.was_changed || unsafe { *row.changed } == row.now
}

/// What the accessors of [`Mut::fields`] call. `project` finds the field with number `index`.
#[inline]
pub fn write_field<'a, T: Component, V: Clone + Send + Sync + 'static>(
    whole: &'a mut Mut<'_, T>,
    index: usize,
    project: fn(&mut T) -> &mut V,
) -> &'a mut V {
    if T::Tracking::KEEPS != Keeps::Fields || !Recorder::has_lane_for(index) {
        return project(whole);
    }
    if let (Some(row), Some(target)) = (whole.row.get(), whole.history.get()) {
        let (recorder, header) = (target.recorder, target.header.cast());
        // SAFETY: the invariant of `Mut`. With `Keeps::Fields`, the header is a `FieldsHeader`.
        unsafe { Recorder::write_field(recorder, header, whole.value, index, project, row.now) };
        whole.stamp();
    }
    project(whole.value)
}

impl<T: Component> DerefMut for Mut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.set_changed();
        self.value
    }
}

impl<T: Component> AsMut<T> for Mut<'_, T> {
    #[inline]
    fn as_mut(&mut self) -> &mut T {
        self
    }
}

/// Shared access to a component or resource, which also tells whether it has changed.
pub struct Ref<'w, T> {
    pub(crate) value: &'w T,
    pub(crate) added: bool,
    pub(crate) changed: bool,
}

impl<'w, T> Ref<'w, T> {
    /// Whether the value was added since the reader last looked.
    #[inline]
    #[must_use]
    pub fn is_added(&self) -> bool {
        self.added
    }

    /// Whether the value was added or written since the reader last looked.
    #[inline]
    #[must_use]
    pub fn is_changed(&self) -> bool {
        self.changed
    }

    /// A plain reference for the whole borrow.
    #[inline]
    #[must_use]
    pub fn into_inner(self) -> &'w T {
        self.value
    }
}

impl<T> Clone for Ref<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ref<'_, T> {}

macro_rules! read_through {
    ($wrapper:ident $(: $bound:path)?) => {
        impl<T $(: $bound)?> Deref for $wrapper<'_, T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                self.value
            }
        }

        impl<T $(: $bound)?> AsRef<T> for $wrapper<'_, T> {
            #[inline]
            fn as_ref(&self) -> &T {
                self.value
            }
        }

        impl<T: fmt::Debug $(+ $bound)?> fmt::Debug for $wrapper<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.value.fmt(f)
            }
        }
    };
}

read_through!(Mut: Component);
read_through!(Ref);

#[cfg(target_pointer_width = "64")]
mod sizes {
    use std::marker::PhantomData;

    use static_assertions::{assert_impl_all, assert_not_impl_any, const_assert_eq};

    use super::*;
    use crate::component::change::{Kept, PageTracked, RowTracked, Untracked};

    struct Sample<M>(PhantomData<fn() -> M>);

    impl<M: Tracking<Self>> Component for Sample<M> {
        type Tracking = M;
    }

    const_assert_eq!(size_of::<Mut<Sample<Untracked>>>(), 8);
    const_assert_eq!(size_of::<Mut<Sample<RowTracked>>>(), 24);
    const_assert_eq!(size_of::<Mut<Sample<PageTracked<256>>>>(), 32);
    assert_impl_all!(Mut<Sample<PageTracked<256>>>: Send, Sync);

    #[derive(Clone)]
    struct Remembered;

    impl Component for Remembered {
        type Tracking = Kept<PageTracked<256>, true, false>;
    }

    const_assert_eq!(size_of::<Mut<Remembered>>(), 48);
    assert_not_impl_any!(Mut<Remembered>: Send, Sync);
}
