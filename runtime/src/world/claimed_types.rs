//! Finds the written rows of several types, 64 at a time.
#![expect(unsafe_code, reason = "reads the stamps of types that are claimed")]

use std::any::TypeId;

use super::{TypeReader, WorldCell};
use crate::{
    base::{
        entity::{Entity, Location},
        tick::{NEVER, Stamp, Tick},
    },
    component::{
        Tracked, TypeKey,
        change::{Bits, Signal, WORD},
    },
    storage::{Column, Storage},
};

/// Some of the 64 rows of `table` from row `64 * word`.
#[derive(Clone, Copy)]
pub(crate) struct TableWord {
    pub table: u32,
    pub word: u32,
    pub mask: u64,
}

impl From<Location> for TableWord {
    #[inline]
    fn from(Location { table, row }: Location) -> Self {
        let (word, mask) = (row / WORD as u32, 1 << (row % WORD as u32));
        Self { table, word, mask }
    }
}

/// Like a [`TypeReader`], for a list of types.
///
/// Invariant: `types` are tracked, and nobody writes them during `'w`.
#[derive(Clone, Copy)]
pub(crate) struct ClaimedTypes<'w> {
    world: WorldCell<'w>,
    types: &'w [TypeKey],
}

impl<'w> ClaimedTypes<'w> {
    /// # Safety
    /// The invariant holds.
    #[inline]
    pub unsafe fn new(world: WorldCell<'w>, types: &'w [TypeKey]) -> Self {
        Self { world, types }
    }

    #[inline]
    pub fn cell(self) -> WorldCell<'w> {
        self.world
    }

    /// # Panics
    /// If `T` is not one of the types.
    pub fn reader<T: Tracked>(self) -> TypeReader<'w, T> {
        assert!(self.types.iter().any(|key| key.id == TypeId::of::<T>()));
        // SAFETY: the invariant.
        unsafe { self.world.reader() }
    }

    #[inline]
    fn storage(self) -> &'w Storage {
        // SAFETY: the methods here use only the columns of `types`, and when others were added.
        unsafe { self.world.storage() }
    }

    /// No value of the types is newer than this.
    #[inline]
    pub fn latest(self) -> Stamp {
        let latest = |key: &TypeKey| self.storage().latest_change(key.id, key.sparse);
        self.types.iter().map(latest).max().unwrap_or(NEVER)
    }

    /// A tick that lies between the values of the types and their later writes.
    pub fn close_tick(self) -> Tick {
        self.world.close_tick(self.latest())
    }

    /// Whether `entity` has gained one of `keys` after `since`, in simulated time. They need no claim.
    #[cfg(feature = "save")]
    pub fn has_gained(self, entity: Entity, keys: &[TypeKey], since: Stamp) -> bool {
        let storage = self.storage();
        let find = |key: &TypeKey| {
            storage.find(
                key.id,
                key.sparse,
                entity,
                storage.directory().locate(entity)?,
            )
        };
        (keys.iter().filter_map(find)).any(|(column, row)| column.own_added(row, entity) > since)
    }

    /// Shows the rows in which any of the types is stamped after `since`, unsorted and perhaps twice.
    /// If `simulated`, it leaves out those that only a rewind has stamped. It need not show those of
    /// a table that is not `wanted`.
    pub fn for_each_newer(
        self,
        (since, simulated): (Stamp, bool),
        wanted: impl Fn(u32) -> bool,
        mut found: impl FnMut(TableWord),
    ) {
        let storage = self.storage();
        let hides_rewinds = simulated && storage.undo().last_rewind > since;
        for key in self.types {
            if key.sparse {
                let Some(set) = storage.sparse().find(key.id) else {
                    continue;
                };
                let owners = set.entities();
                let show = |word: usize, mask| {
                    let owners = Bits(mask).map(|bit| owners[word * WORD + bit]);
                    (owners.filter_map(|owner| storage.directory().locate(owner)))
                        .for_each(|at| found(at.into()));
                };
                // SAFETY: the invariant.
                unsafe { scan(set.column(), owners, since, hides_rewinds, show) };
            } else if let Some(columns) = storage.tables().with_column(key.id) {
                columns.for_each_candidate(Signal::Changed, since, |table, column| {
                    if wanted(table) {
                        let of = &storage.tables()[table];
                        let show = |word, mask| {
                            let word = word as u32;
                            found(TableWord { table, word, mask });
                        };
                        let column = &of.columns()[column];
                        // SAFETY: the invariant.
                        unsafe { scan(column, of.entities(), since, hides_rewinds, show) };
                    }
                });
            }
        }
    }
}

/// Shows the words of `column` that have rows after `since`, with their masks.
///
/// # Safety
/// The column is of a tracked type, and nobody writes it.
#[inline]
unsafe fn scan(
    column: &Column,
    owners: &[Entity],
    since: Stamp,
    hides_rewinds: bool,
    mut found: impl FnMut(usize, u64),
) {
    let summary = column.summary(Signal::Changed);
    if summary.latest() <= since {
        return;
    }
    let show = |word: usize, mut mask: u64| {
        if hides_rewinds {
            for bit in Bits(mask) {
                let row = word * WORD + bit;
                // SAFETY: the same contract, and the summary gave the row.
                let stamps = unsafe { column.simulated_stamps(row, owners[row]) };
                mask ^= u64::from(stamps[Signal::Changed as usize] <= since) << bit;
            }
        }
        if mask != 0 {
            found(word, mask);
        }
    };
    // SAFETY: the same contract.
    unsafe { (summary.reader()).for_each_newer(column.stamps(Signal::Changed), since, show) };
}
