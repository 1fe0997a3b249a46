//! The tracking modes that the derive chooses from, and what each adds to a `Mut`.

use std::sync::atomic::AtomicU32;

use super::{
    HistoryTarget,
    refs::{Bound, RowMark},
};
use crate::{base::tick::Stamp, component::history::Keeps};

/// What a column keeps beside its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Untracked,
    Rows,
    /// Also summaries, over pages of `1 << shift` rows.
    Pages {
        shift: u32,
    },
}

/// Where the tracking data of one row is. A mode uses only the pointers that it has data for.
#[derive(Clone, Copy)]
pub struct Site {
    /// Whether the row was added, and whether it was written, since the reader last looked.
    pub(crate) was: [bool; 2],
    pub(crate) changed: *mut Stamp,
    /// The row's page stamp, or its journal entry.
    pub(crate) bound: *const AtomicU32,
    pub(crate) history_target: HistoryTarget,
    pub(crate) now: Stamp,
}

pub(super) mod sealed {
    pub trait Sealed {}
}

/// A field of `Mut` that only some modes have. It is [`Present`] in those, and `()` in the others.
pub trait Optional<V>: Copy {
    /// Holds `value`, or drops it.
    fn hold(value: V) -> Self;

    /// The value, if it was held. An `Option<V>` could keep its tag in a `bool` of `V`, and the
    /// compiler would then test that at every write.
    fn get(&self) -> Option<&V>;

    /// Like `get`.
    fn get_mut(&mut self) -> Option<&mut V>;
}

#[derive(Clone, Copy)]
pub struct Present<V>(V);

impl<V: Copy> Optional<V> for Present<V> {
    #[inline(always)]
    fn hold(value: V) -> Self {
        Self(value)
    }

    #[inline(always)]
    fn get(&self) -> Option<&V> {
        Some(&self.0)
    }

    #[inline(always)]
    fn get_mut(&mut self) -> Option<&mut V> {
        Some(&mut self.0)
    }
}

impl<V> Optional<V> for () {
    #[inline(always)]
    fn hold(_: V) {}

    #[inline(always)]
    fn get(&self) -> Option<&V> {
        None
    }

    #[inline(always)]
    fn get_mut(&mut self) -> Option<&mut V> {
        None
    }
}

/// A tracking mode of `T`. It is sealed, as `Mut` trusts its types to agree with its constants.
pub trait Tracking<T>: sealed::Sealed + 'static {
    /// What columns of `T` keep.
    const MODE: Mode;

    /// What they keep of the past.
    const KEEPS: Keeps = Keeps::Nothing;

    /// Whether `T` has `#[index]`.
    const KEYED: bool = false;

    /// Whether `T` has history, and a clone of it is a plain copy.
    const CLONE_IS_COPY: bool = false;

    /// The row's own stamp, unless `MODE` is `Untracked`.
    type Row: Optional<RowMark>;

    /// The row's page or journal entry, if `MODE` is `Pages`.
    type Bound: Optional<Bound>;

    /// Where old values go, unless `KEEPS` is `Nothing`.
    type History: Optional<HistoryTarget>;

    /// A clone of the value, if the type has history.
    #[inline]
    fn duplicate(_value: &T) -> Option<T> {
        None
    }
}

/// A mode that stamps rows.
pub trait Stamping {}

/// A mode that can do without seeing every write.
pub trait Bypassable {}

/// `change = "none"`.
pub struct Untracked;

impl sealed::Sealed for Untracked {}
impl Bypassable for Untracked {}

impl<T> Tracking<T> for Untracked {
    const MODE: Mode = Mode::Untracked;
    type Row = ();
    type Bound = ();
    type History = ();
}

/// `change = "default"`.
pub struct RowTracked;

impl sealed::Sealed for RowTracked {}
impl Stamping for RowTracked {}
impl Bypassable for RowTracked {}

impl<T> Tracking<T> for RowTracked {
    const MODE: Mode = Mode::Rows;
    type Row = Present<RowMark>;
    type Bound = ();
    type History = ();
}

/// `change = "indexed"`, with `ROWS` rows a page. `KEYED` says that the type has `#[index]`.
pub struct PageTracked<const ROWS: usize, const KEYED: bool = false>;

impl<const ROWS: usize, const KEYED: bool> sealed::Sealed for PageTracked<ROWS, KEYED> {}
impl<const ROWS: usize, const KEYED: bool> Stamping for PageTracked<ROWS, KEYED> {}
impl<const ROWS: usize> Bypassable for PageTracked<ROWS> {}

impl<T, const ROWS: usize, const KEYED: bool> Tracking<T> for PageTracked<ROWS, KEYED> {
    const MODE: Mode = {
        assert!(ROWS.is_power_of_two() && 16 <= ROWS && ROWS <= 4096);
        Mode::Pages {
            shift: ROWS.ilog2(),
        }
    };
    const KEYED: bool = KEYED;
    type Row = Present<RowMark>;
    type Bound = Present<Bound>;
    type History = ();
}
