//! What the simulation has yet to read: messages, removals, the stamps of rows, and the readers.
//!
//! Ticks mean nothing in another world, so a save has *moments*: the distinct times at which its readers
//! last looked, numbered from 1. A row has the number of those that came before its stamp. Loading makes
//! moment `m` the tick `m`, and gives a row that follows `n` of them the stamp `n + 1`.

mod read;
mod write;

use serde::{Deserialize, Serialize};

pub(super) use read::read;
pub(super) use write::write;

/// 0 is before everything.
type Moment = u32;

/// Even a ledger with one entry has a list of pages that spans the world. Each page counts for as much
/// as an id against the limit.
const IDS_PER_LEDGER_PAGE: u64 = 1024;

/// The readers of the group follow it, and then nil.
#[derive(Serialize, Deserialize)]
struct SavedGroup {
    names: u64,
    label: Option<u64>,
    /// 0 unless two groups have the same `names`, so that other saves do not depend on the build.
    types: u64,
}

#[derive(Serialize, Deserialize)]
enum SavedReader {
    /// It starts as a new reader in a resumed game does.
    Unknown,
    LastRun(Moment),
    Flag(bool),
    /// A type's name, and how many of its saved removals are unread.
    Removals(String, u64),
    Messages(String, u64),
    /// A list of its entries follows.
    Ledger(SavedLedger),
}

#[derive(Serialize, Deserialize)]
struct SavedLedger {
    kind: SavedKind,
    seen: Option<Moment>,
    /// The names of the types whose losses it must hear of, and of those whose inserts.
    losses: Vec<String>,
    inserts: Vec<String>,
    marked: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
enum SavedKind {
    /// Its entries are ids.
    Members,
    /// Its entries are pairs of an id and a value of the type of this name.
    Values(String),
    /// It has no entries.
    Bookmark { simulated: bool },
}
