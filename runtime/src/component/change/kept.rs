//! The tracking mode of types with `history`: a write first keeps the old value.

use std::marker::PhantomData;

use super::tracking::{Mode, Present, Stamping, Tracking, sealed::Sealed};
use crate::component::{
    Component,
    history::{Header, Keeps, Recorder},
};

/// Whether every write copies the old value, without a branch on whether it is needed. A fetch must
/// then reserve a slot for it, where other types allocate as they are written.
pub(crate) const fn copies_blindly<T: Component>() -> bool {
    /// Up to this size, the copy costs less than the branch.
    const LARGEST: usize = 128;
    T::Tracking::CLONE_IS_COPY && !std::mem::needs_drop::<T>() && size_of::<T>() <= LARGEST
}

/// `history`, on top of the mode `Inner`. `COPY` says that a clone is a plain copy.
pub struct Kept<Inner, const FIELDS: bool, const COPY: bool>(PhantomData<Inner>);

/// A mode that keeps old values.
pub trait Keeping {}

/// A type whose old values can be kept.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has `history`, so it must be `Clone`",
    label = "old values are kept by cloning them",
    note = "add `#[derive(Clone)]` to `{Self}`, or remove `history`"
)]
pub trait Restorable: Sized {
    /// Clones the value.
    fn duplicate(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Restorable for T {
    #[inline(always)]
    fn duplicate(&self) -> Self {
        self.clone()
    }
}

/// Where a row's history goes. Its pointers keep a `Mut` on the thread that owns the recorder.
#[derive(Clone, Copy)]
pub struct HistoryTarget {
    pub(crate) header: *mut Header,
    pub(crate) recorder: *mut Recorder,
}

impl<Inner, const FIELDS: bool, const COPY: bool> Sealed for Kept<Inner, FIELDS, COPY> {}
impl<Inner, const FIELDS: bool, const COPY: bool> Stamping for Kept<Inner, FIELDS, COPY> {}
impl<Inner, const FIELDS: bool, const COPY: bool> Keeping for Kept<Inner, FIELDS, COPY> {}

impl<T: Restorable, Inner: Plain<T>, const FIELDS: bool, const COPY: bool> Tracking<T>
    for Kept<Inner, FIELDS, COPY>
{
    const MODE: Mode = Inner::MODE;
    const KEYED: bool = Inner::KEYED;
    const KEEPS: Keeps = if FIELDS { Keeps::Fields } else { Keeps::Values };
    const CLONE_IS_COPY: bool = COPY;
    type Row = Inner::Row;
    type Bound = Inner::Bound;
    type History = Present<HistoryTarget>;

    #[inline(always)]
    fn duplicate(value: &T) -> Option<T> {
        Some(value.duplicate())
    }
}

/// The mode of a relationship's target, on top of `Inner`. A write keeps what `Component::KEEP_LIST`
/// does. That is enough for a rewind, but not for a read of the past, so this is not `Keeping`.
pub struct KeptList<Inner>(PhantomData<Inner>);

impl<Inner> Sealed for KeptList<Inner> {}
impl<Inner> Stamping for KeptList<Inner> {}

impl<T, Inner: Plain<T>> Tracking<T> for KeptList<Inner> {
    const MODE: Mode = Inner::MODE;
    const KEYED: bool = Inner::KEYED;
    const KEEPS: Keeps = Keeps::Fields;
    type Row = Inner::Row;
    type Bound = Inner::Bound;
    type History = Present<HistoryTarget>;
}

/// A mode that stamps rows and keeps nothing.
pub trait Plain<T>: Tracking<T> + Stamping {}

impl<T> Plain<T> for super::RowTracked {}
impl<T, const ROWS: usize, const KEYED: bool> Plain<T> for super::PageTracked<ROWS, KEYED> {}

/// `CopyProbe::<T>::IS_COPY` tells whether `T` is known to be `Copy` where it is written: the
/// inherent constant wins if its bound holds, and that of [`NotCopy`] otherwise.
pub struct CopyProbe<T>(PhantomData<T>);

impl<T: Copy> CopyProbe<T> {
    /// The type is `Copy`.
    pub const IS_COPY: bool = true;
}

/// The fallback of [`CopyProbe`].
pub trait NotCopy {
    /// The type is not known to be `Copy`.
    const IS_COPY: bool = false;
}

impl<T> NotCopy for CopyProbe<T> {}
