//! What is timed.

use crate::{Addition, Op};

/// How large a world is.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// Entities in all.
    pub rows: u32,
    /// How many archetypes share them equally, at most 1,000.
    pub archetypes: u32,
    /// How often one sample repeats a write of every row, or a whole frame.
    pub passes: u64,
}

/// The rows that one sample deals with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    /// No row.
    None,
    /// This many from the start, in the order in which they were spawned.
    First(u32),
    /// This many neighbours, from a new start each time.
    Clustered(u32),
    /// This many distinct rows in random order, drawn anew each time.
    Scattered(u32),
    /// Each row with this chance in a hundred, in order, drawn anew each time.
    Percent(u8),
    /// Every row. A frame writes them by iteration, and the other picks by `get_mut`.
    All,
}

/// The part of a frame that is timed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timed {
    /// Ending the last frame, and writing.
    Write,
    /// Visiting the rows that changed.
    Read,
    /// Both.
    Whole,
}

/// A piece of work, at any [`Size`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    /// Visit the rows that changed. The writes before it are not timed.
    ReadChanged(Pick),
    /// The same, a run of neighbours at a time.
    ReadChangedSlices(Pick),
    /// The same among 14 columns, by [`Op::Changed`] or [`Op::AnyChanged`].
    ReadWide(Op, Pick),
    /// Visit the rows that were added, which is all of them.
    ReadAdded,
    /// A whole frame: end the last one, write, and visit the rows that changed.
    Frame(Pick),
    /// A frame that writes by [`Op::WriteListed`], or by `get_mut` in a crate that has no such call.
    ListedFrame(Pick, Timed),
    /// Read every row.
    ReadAll,
    /// Write every row by this operation.
    WriteAll(Op),
    /// Read single rows.
    Get(Pick),
    /// Write single rows by this operation.
    WriteEach(Op, Pick),
    /// Spawn every row into a new world, whose memory is new too. It has one archetype.
    Spawn {
        /// Whether by the bulk call.
        batch: bool,
    },
    /// Spawn every row into a new world just after the last was dropped, and keep no ids. Its
    /// memory is warm after [`keep_free_pages`](pagemark_harness::memory::keep_free_pages).
    Fill {
        /// Whether by the bulk call.
        batch: bool,
    },
    /// Insert, remove and despawn through a queue of commands.
    Commands(Pick),
    /// Spawn entities in place of as many that were just despawned.
    Respawn {
        /// Whether by the bulk call.
        batch: bool,
        /// How many.
        count: u32,
    },
    /// Insert on one half of the picked entities, and remove from the other.
    AddRemove(Addition, Pick),
    /// Despawn entities one by one.
    Despawn(Pick),
}

impl Work {
    /// The operation that a crate must have to take part.
    pub(crate) fn needs(self) -> Op {
        match self {
            Self::ReadChanged(_) | Self::Frame(_) | Self::ListedFrame(..) => Op::Changed,
            Self::ReadChangedSlices(_) => Op::ChangedSlices,
            Self::ReadWide(..) => Op::AnyChanged,
            Self::ReadAdded => Op::Added,
            Self::ReadAll | Self::Spawn { .. } | Self::Fill { .. } => Op::Read,
            Self::Commands(_) => Op::Commands,
            Self::WriteAll(op) | Self::WriteEach(op, _) => op,
            Self::Get(_) => Op::Get,
            Self::AddRemove(addition, _) => Op::Insert(addition),
            Self::Respawn { .. } | Self::Despawn(_) => Op::Despawn,
        }
    }
}
