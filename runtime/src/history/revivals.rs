//! The stamps that values had before a rewind brought them back.
//!
//! To ordinary readers such a value is added at the rewind, and its row is stamped so. Readers in
//! simulated time must not see that, and ask here.
#![expect(unsafe_code, reason = "all columns of a type share one table")]

use std::cell::UnsafeCell;

use crate::{
    entity::Entity,
    tick::{Rebase, Stamp},
};

const PAGE: usize = 64;

/// The stamp of the rewind, and then the value's own two.
type Revival = [Stamp; 3];

/// For one kind of column, by the index of the entity.
#[derive(Default)]
pub(crate) struct Revivals(UnsafeCell<Vec<Option<Box<[Revival; PAGE]>>>>);

// SAFETY: the methods that write are unsafe, and their callers keep everyone else away.
unsafe impl Sync for Revivals {}

/// A resource belongs to the placeholder, which this puts first.
#[inline(always)]
fn place_of(owner: Entity) -> usize {
    (owner.index() as u32).wrapping_add(1) as usize
}

impl Revivals {
    #[inline(always)]
    fn pages(&self) -> &[Option<Box<[Revival; PAGE]>>] {
        // SAFETY: writers keep readers away.
        unsafe { &*self.0.get() }
    }

    /// The value's own stamps, if a rewind is what stamped it `added`. Each rewind has a stamp to
    /// itself, so the entry of an earlier value never matches.
    #[inline(always)]
    pub fn own_stamps(&self, owner: Entity, added: Stamp) -> Option<[Stamp; 2]> {
        let place = place_of(owner);
        let [rewind, stamps @ ..] = self.pages().get(place / PAGE)?.as_ref()?[place % PAGE];
        (rewind == added).then_some(stamps)
    }

    /// # Safety
    /// Nobody else is using the storage.
    pub unsafe fn note(&self, owner: Entity, rewind: Stamp, [added, changed]: [Stamp; 2]) {
        // SAFETY: by the caller's word.
        let (pages, place) = (unsafe { &mut *self.0.get() }, place_of(owner));
        pages.resize(pages.len().max(place / PAGE + 1), None);
        pages[place / PAGE].get_or_insert_with(|| Box::new([[0; 3]; PAGE]))[place % PAGE] =
            [rewind, added, changed];
    }

    pub fn stamps_in_use(&self, found: &mut dyn FnMut(&[Stamp])) {
        self.pages()
            .iter()
            .flatten()
            .for_each(|page| found(page.as_flattened()));
    }

    /// # Safety
    /// Nobody else is using the storage.
    pub unsafe fn renumber(&self, rebase: &Rebase) {
        // SAFETY: by the caller's word.
        let pages = unsafe { &mut *self.0.get() }.iter_mut().flatten();
        pages
            .flat_map(|page| page.as_flattened_mut())
            .for_each(|stamp| rebase.apply(stamp));
    }
}
