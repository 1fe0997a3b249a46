//! A journal's entries, and the blanks after them.

use std::{
    mem::offset_of,
    ptr,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use crate::{
    base::{
        memory::prefetch,
        tick::{LAST_STAMP, NEVER, Stamp},
    },
    component::change::RowMask,
};

/// With `written` first, an entry's address is the bound that its `Mut` stamps.
#[repr(C)]
pub(crate) struct Entry {
    /// `fetched` once the `Mut` has been written through, and `NEVER` until then.
    pub written: AtomicU32,
    pub row: u32,
    pub(super) fetched: Stamp,
}

impl Entry {
    #[inline(always)]
    pub(super) const fn unwritten(row: usize, fetched: Stamp) -> Self {
        Self {
            written: AtomicU32::new(NEVER),
            row: row as u32,
            fetched,
        }
    }

    #[inline(always)]
    pub fn is_written(&self) -> bool {
        self.written.load(Relaxed) != NEVER
    }

    /// Its row if that was written, or else an empty row mask.
    #[inline(always)]
    pub fn row_mask(&self) -> RowMask {
        RowMask::of_row(self.row as usize, self.is_written())
    }
}

const ENTRIES_PER_LINE: usize = 64 / size_of::<Entry>();

/// In place of a stamp, it marks the end of the blanks.
const END: Stamp = Stamp::MAX;

static NO_BLANKS: Entry = Entry::unwritten(0, END);

/// A blank has the stamp at which it was laid out, so one comparison tells a fetch both that there is a
/// blank and that the column has been opened at this tick.
///
/// Invariant: either `next` points at `NO_BLANKS`, and all of `all` is in use; or it points at the first
/// item of `all` that is not in use, and the last item is fetched at `END`.
pub(super) struct Entries {
    all: Vec<Entry>,
    next: *const Entry,
}

// SAFETY: the pointer stands for an index into `all`.
unsafe impl Send for Entries {}
// SAFETY: as for `Send`.
unsafe impl Sync for Entries {}

impl Default for Entries {
    fn default() -> Self {
        Self {
            all: Vec::new(),
            next: &NO_BLANKS,
        }
    }
}

impl Entries {
    /// How many are in use.
    #[inline(always)]
    pub fn len(&self) -> usize {
        if ptr::eq(self.next, &NO_BLANKS) {
            return self.all.len();
        }
        // SAFETY: by the invariant, `next` points into `all`.
        unsafe { self.next.offset_from_unsigned(self.all.as_ptr()) }
    }

    /// Whether it has `count` items, blanks included. That is quicker to tell than `len`.
    #[inline(always)]
    pub fn has_only(&self, count: usize) -> bool {
        self.all.len() == count
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.all.capacity()
    }

    #[inline(always)]
    pub fn in_use(&self) -> &[Entry] {
        &self.all[..self.len()]
    }

    /// Drops the blanks, and lends the rest.
    #[inline(always)]
    pub fn edit(&mut self) -> &mut Vec<Entry> {
        self.all.truncate(self.len());
        self.next = &NO_BLANKS;
        &mut self.all
    }

    /// Lays out up to `count` blanks in the room that there is. The column is open at `now`.
    #[inline]
    pub fn lay_blanks(&mut self, count: usize, now: Stamp) {
        let len = self.edit().len();
        let end = (len + count).min(self.capacity().saturating_sub(1));
        if end > len {
            // At the last stamp, a reader can close the column again within the tick.
            let opened = if now == LAST_STAMP { NEVER } else { now };
            self.all.resize_with(end, || Entry::unwritten(0, opened));
            self.all.push(Entry::unwritten(0, END));
            // Laying out the next ones would otherwise wait for each line in turn.
            let later = self.all.as_ptr().wrapping_add(end);
            let room = count.min(self.capacity() - end);
            for ahead in (ENTRIES_PER_LINE..room).step_by(ENTRIES_PER_LINE) {
                prefetch(later.wrapping_add(ahead));
            }
            self.next = self.all.as_mut_ptr().wrapping_add(len);
        }
    }

    /// Starts loading the next blank, and returns whether there is one. It reads no entry.
    #[inline(always)]
    pub fn prefetch_blank(&self) -> bool {
        prefetch(self.next.wrapping_byte_add(offset_of!(Entry, fetched)));
        self.len() + 1 < self.all.len()
    }

    /// Makes an entry of the next blank, if there is one. It first calls `open_column`, unless there is
    /// one that was laid out at this tick.
    ///
    /// # Safety
    /// `now` is at most `LAST_STAMP`.
    #[inline(always)]
    pub unsafe fn take_blank(
        &mut self,
        row: usize,
        now: Stamp,
        open_column: impl FnOnce(),
    ) -> Option<&AtomicU32> {
        let blank = self.next.cast_mut();
        // SAFETY: by the invariant `blank` can be read. Unless it is fetched at `END`, which `now` is not,
        // it is an item of `all` that nobody uses, and not the last.
        unsafe {
            if (*blank).fetched != now {
                open_column();
                if (*blank).fetched == END {
                    return None;
                }
                (*blank).fetched = now;
            }
            (*blank).row = row as u32;
            self.next = blank.add(1);
            Some(&(*blank).written)
        }
    }
}
