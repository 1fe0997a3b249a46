//! Change detection: how a write is marked, and how marked rows are found.

mod column_bounds;
mod detached;
mod exclusive;
mod journal;
mod kept;
mod kernel;
mod mapped;
mod refs;
mod row_set;
mod row_sorter;
mod summary;
mod tracking;

pub(crate) use column_bounds::{ColumnBounds, TypeBound};
pub(crate) use detached::WriteFlag;
pub(crate) use exclusive::Exclusive;
pub(crate) use journal::{Entry as JournalEntry, Journal};
pub(crate) use kept::copies_blindly;
pub use kept::{CopyProbe, HistoryTarget, Keeping, Kept, KeptList, NotCopy};
pub(crate) use kernel::{Kernel, Scan, newer_in_word, run as run_scan};
pub use mapped::MappedMut;
pub use refs::{Mut, Ref, write_field};
pub(crate) use row_set::{Bits, RowSet, WORD, low_bits};
pub(crate) use row_sorter::{RowMask, RowSorter};
pub(crate) use summary::{Summary, SummaryReader};
pub use tracking::{Bypassable, PageTracked, RowTracked, Stamping, Tracking, Untracked};
pub(crate) use tracking::{Mode, Site};

/// Which of a row's two stamps is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Added,
    Changed,
}
