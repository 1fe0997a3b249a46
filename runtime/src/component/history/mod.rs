//! Old values, in dense pages.
//!
//! The current value stays in its column, beside a [`Header`]. The first write after a checkpoint
//! appends the value and the header to a lane as a node, and links the row to that node. So each
//! row heads a chain of its old values, newest first.

mod checked;
mod lane;
mod pre_rewind_stamps;
mod recorder;
mod rewindable;
#[cfg(test)]
mod tests;
mod type_history;
mod undo_stack;
mod write_index;

pub(crate) use checked::{KeptNode, SideHistory};
pub(crate) use lane::{Lane, LooseNodes};
pub(crate) use pre_rewind_stamps::PreRewindStamps;
pub(crate) use recorder::{Period, Projection, Recorder};
pub(crate) use rewindable::{HistoryEvent, Rewindable, give_back_room};
pub(crate) use type_history::{TypeHistories, TypeHistory, UndoneWrites};
pub(crate) use undo_stack::{UndoEntry, UndoStack};
pub(crate) use write_index::{IndexedWrite, WriteIndex};

use crate::base::tick::Stamp;

/// What a type keeps of its past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeps {
    Nothing,
    Values,
    /// Single fields too.
    Fields,
}

/// Names a checkpoint within its world. They ascend, and none is used twice.
pub(crate) type Serial = u64;

/// A page's serial number and a slot in it. No page number is used twice, so a link into a page
/// that was freed or recycled finds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link(u64);

impl Link {
    pub const NONE: Self = Self(0);

    /// The link so many slots further on in the same page.
    #[inline(always)]
    pub fn plus(self, slots: usize) -> Self {
        Self(self.0 + slots as u64)
    }
}

/// What a row or a node says about the value beside it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Header {
    /// The node with the value before this one.
    pub link: Link,
    /// When this value was written. Unlike the row's own stamp, a rewind restores it.
    pub stamp: Stamp,
    /// The index of the entity or, in a [`SideHistory`], the number of the writer.
    pub owner: u32,
}

/// The header of a row with [`Keeps::Fields`].
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct FieldsHeader {
    pub header: Header,
    /// If the row was written since the last checkpoint: a bit for each field that is kept
    /// already, or all bits if the whole value is.
    pub kept: u64,
}

impl FieldsHeader {
    /// For a row that is added `now`. It has no past to keep.
    #[inline]
    pub fn new(owner: u32, now: Stamp) -> Self {
        Self {
            header: Header {
                link: Link::NONE,
                stamp: now,
                owner,
            },
            kept: u64::MAX,
        }
    }
}
