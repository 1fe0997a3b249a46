//! The stamps that values had before a rewind brought them back.
//!
//! To ordinary readers such a value is added at the rewind, and its row is stamped so. Readers in
//! simulated time must not see that, and ask here.
#![expect(unsafe_code, reason = "all columns of a type share one table")]

use std::cell::UnsafeCell;

use crate::base::{
    entity::{ByIndex, Entity},
    tick::{Rebase, Stamp},
};

/// The row's ordinary `added` stamp, and the value's `added` and `changed` stamps from before the rewind.
/// The first is that of the rewind, unless that only undid a replacement.
type PreRewindEntry = [Stamp; 3];

/// For one kind of column, by the index of the entity.
#[derive(Default)]
pub(crate) struct PreRewindStamps(UnsafeCell<ByIndex<PreRewindEntry>>);

// SAFETY: the methods that write are unsafe, and their callers keep everyone else away.
unsafe impl Sync for PreRewindStamps {}

/// The index of an owner's entry. Resources belong to `Entity::PLACEHOLDER`, which wraps to 0.
#[inline(always)]
fn index_of(owner: Entity) -> usize {
    (owner.index() as u32).wrapping_add(1) as usize
}

impl PreRewindStamps {
    #[inline(always)]
    fn table(&self) -> &ByIndex<PreRewindEntry> {
        // SAFETY: the methods that write require that nobody else is using the storage.
        unsafe { &*self.0.get() }
    }

    /// The value's own stamps, if a rewind is what stamped it `added`. Each rewind has a stamp to
    /// itself, so the entry of an earlier value never matches.
    #[inline(always)]
    pub fn own_stamps(&self, owner: Entity, added: Stamp) -> Option<[Stamp; 2]> {
        let [rewind, stamps @ ..] = *self.table().get(index_of(owner))?;
        (rewind == added).then_some(stamps)
    }

    /// # Safety
    /// Nobody else is using the storage.
    pub unsafe fn note(&self, owner: Entity, rewind: Stamp, [added, changed]: [Stamp; 2]) {
        // SAFETY: the caller guarantees that nobody else reads or writes the table.
        *unsafe { &mut *self.0.get() }.get_or_default(index_of(owner)) = [rewind, added, changed];
    }

    /// Keeps only those of resources and of live entities. `RemovedValues` store their own stamps.
    ///
    /// # Safety
    /// Nobody else is using the storage.
    pub unsafe fn retain(&self, is_alive: impl Fn(u32) -> bool) {
        // SAFETY: the caller guarantees that nobody else reads or writes the table.
        unsafe { &mut *self.0.get() }.retain(|index, entry| {
            *entry != PreRewindEntry::default() && (index == 0 || is_alive(index as u32 - 1))
        });
    }

    pub fn stamps_in_use(&self, found: &mut dyn FnMut(&[Stamp])) {
        self.table()
            .pages()
            .for_each(|page| found(page.as_flattened()));
    }

    /// # Safety
    /// Nobody else is using the storage.
    pub unsafe fn renumber(&self, rebase: &Rebase) {
        // SAFETY: the caller guarantees that nobody else reads or writes the table.
        unsafe { &mut *self.0.get() }
            .values_mut()
            .flatten()
            .for_each(|stamp| rebase.apply(stamp));
    }
}
