//! The tracking modes that the derive chooses from, and what each adds to a write.
#![expect(unsafe_code, reason = "marks point into columns")]

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::HistoryTarget;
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

/// A tracking mode of `T`.
pub trait Tracking<T>: sealed::Sealed + 'static {
    /// What columns of `T` keep.
    const MODE: Mode;

    /// What they keep of the past.
    const KEEPS: Keeps = Keeps::Nothing;

    /// Whether `T` has `#[index]`.
    const KEYED: bool = false;

    /// What a `Mut<T>` holds beside its reference.
    type Mark: Copy;

    /// Makes the mark of one row.
    ///
    /// # Safety
    /// The pointers of `site` that this mode uses are valid, and nothing else uses the row.
    /// With history, its recorder is this thread's and has a slot reserved for the row.
    unsafe fn mark(site: Site) -> Self::Mark;

    /// Notes that `value` is about to be written.
    ///
    /// # Safety
    /// What `mark` needed still holds, and `value` is the row's.
    unsafe fn write(mark: &Self::Mark, value: &T);

    /// The part of a mark that concerns the row's own stamps.
    fn row(mark: &Self::Mark) -> Option<&RowMark>;

    /// Like `write`, but keeps no old value.
    ///
    /// # Safety
    /// As for `write`.
    #[inline(always)]
    unsafe fn stamp(mark: &Self::Mark, value: &T) {
        // SAFETY: the same contract.
        unsafe { Self::write(mark, value) }
    }

    /// The part of a mark that concerns history.
    #[inline(always)]
    fn history_target(_mark: &Self::Mark) -> Option<HistoryTarget> {
        None
    }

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

/// The answers about the past are read at the fetch, because `Mut` has no room for what it takes
/// to ask later. Once inlined, the loads that nobody needs are removed.
#[derive(Clone, Copy)]
pub struct RowMark {
    changed: *mut Stamp,
    pub(super) now: Stamp,
    pub(super) was_added: bool,
    was_changed: bool,
}

// SAFETY: the pointer stands for a `&mut Stamp`, and is used only by the `Mut` that owns the row.
unsafe impl Send for RowMark {}
// SAFETY: a shared `Mut` only reads through the pointer.
unsafe impl Sync for RowMark {}

impl RowMark {
    /// # Safety
    /// As for [`Tracking::write`].
    #[inline]
    pub(super) unsafe fn is_changed(&self) -> bool {
        // SAFETY: the stamp is valid, by the caller's word.
        self.was_changed || unsafe { *self.changed } == self.now
    }
}

#[derive(Clone, Copy)]
pub struct PageMark {
    row: RowMark,
    bound: *const AtomicU32,
}

// SAFETY: `bound` stands for a `&AtomicU32`.
unsafe impl Send for PageMark {}
// SAFETY: as for `Send`.
unsafe impl Sync for PageMark {}

/// `change = "none"`.
pub struct Untracked;

impl sealed::Sealed for Untracked {}
impl Bypassable for Untracked {}

impl<T> Tracking<T> for Untracked {
    const MODE: Mode = Mode::Untracked;
    type Mark = ();

    #[inline(always)]
    unsafe fn mark(_: Site) {}

    #[inline(always)]
    unsafe fn write((): &(), _: &T) {}

    #[inline(always)]
    fn row((): &()) -> Option<&RowMark> {
        None
    }
}

/// `change = "default"`.
pub struct RowTracked;

impl sealed::Sealed for RowTracked {}
impl Stamping for RowTracked {}
impl Bypassable for RowTracked {}

impl<T> Tracking<T> for RowTracked {
    const MODE: Mode = Mode::Rows;
    type Mark = RowMark;

    #[inline(always)]
    unsafe fn mark(site: Site) -> RowMark {
        let ([was_added, was_changed], now) = (site.was, site.now);
        RowMark {
            changed: site.changed,
            now,
            was_added,
            was_changed,
        }
    }

    #[inline(always)]
    unsafe fn write(mark: &RowMark, _: &T) {
        // SAFETY: the stamp is valid and ours alone, by the caller's word.
        unsafe { *mark.changed = mark.now }
    }

    #[inline(always)]
    fn row(mark: &RowMark) -> Option<&RowMark> {
        Some(mark)
    }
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
    type Mark = PageMark;

    #[inline(always)]
    unsafe fn mark(site: Site) -> PageMark {
        // SAFETY: the same contract.
        let row = unsafe { <RowTracked as Tracking<T>>::mark(site) };
        PageMark {
            row,
            bound: site.bound,
        }
    }

    #[inline(always)]
    unsafe fn write(mark: &PageMark, value: &T) {
        // SAFETY: the same contract. Other rows share the bound, which is why it is atomic.
        unsafe {
            RowTracked::write(&mark.row, value);
            (*mark.bound).store(mark.row.now, Relaxed);
        }
    }

    #[inline(always)]
    fn row(mark: &PageMark) -> Option<&RowMark> {
        Some(&mark.row)
    }
}
