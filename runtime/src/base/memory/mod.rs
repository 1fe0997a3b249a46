//! Untyped arrays.
#![expect(unsafe_code, reason = "calls the allocator and the kernel")]

mod advice;
mod ahead;
mod large_vec;
mod mostly_empty;
mod prefetch;
mod sparing;
mod stable_slice;

use std::{
    alloc::{self, Layout},
    mem,
    ptr::{self, NonNull},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

pub(crate) use advice::expect_writes;
use advice::{end_huge_pages, prefer_huge_pages, wants_huge_pages};
pub(crate) use ahead::{ENTRIES_AHEAD, are_scattered, load_batch, look_ahead};
pub(crate) use large_vec::LargeVec;
pub(crate) use mostly_empty::MostlyEmpty;
pub use prefetch::Hint;
use prefetch::LINE;
pub(crate) use prefetch::{STREAM_BLOCK, STREAM_STEP, prefetch};
pub(crate) use sparing::{PushSparingly, push_weak};
pub(crate) use stable_slice::StableSlice;

/// An allocation for items of one layout. It never reads, writes or drops them.
///
/// Invariant: `start` is aligned for an item. If `bytes` is not 0, it lies `lead` bytes into a block
/// from the global allocator, whose layout is `layout_for(bytes)`.
pub(crate) struct Buffer {
    start: NonNull<u8>,
    bytes: usize,
    // These are narrow because each column has four buffers.
    item_size: u32,
    item_align_log2: u8,
    lead: u16,
}

// SAFETY: a buffer is plain memory. Its owner answers for what it stores there.
unsafe impl Send for Buffer {}
// SAFETY: as for `Send`.
unsafe impl Sync for Buffer {}

impl Buffer {
    pub fn new(item: Layout) -> Self {
        Self {
            start: item.dangling_ptr(),
            bytes: 0,
            item_size: (item.size().try_into()).expect("one value cannot take 4 GiB or more"),
            item_align_log2: item.align().ilog2() as u8,
            lead: 0,
        }
    }

    #[inline]
    pub fn start<T>(&self) -> *mut T {
        self.start.as_ptr().cast()
    }

    #[inline]
    pub fn item_size(&self) -> usize {
        self.item_size as usize
    }

    fn item_align(&self) -> usize {
        1 << self.item_align_log2
    }

    /// The address of an item.
    #[inline]
    pub fn item(&self, index: usize) -> *mut u8 {
        self.start::<u8>().wrapping_add(index * self.item_size())
    }

    /// The room for items.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Makes room for at least `capacity` items, and keeps the bytes of those before.
    pub fn grow(&mut self, capacity: usize) {
        let bytes = self.item_size().saturating_mul(capacity);
        if bytes <= self.bytes {
            return;
        }
        let starts_staggering = self.slack_for(bytes) != self.slack_for(self.bytes);
        if self.bytes == 0 {
            self.lead = if starts_staggering { next_lead() } else { 0 };
        } else if wants_huge_pages(self.layout_for(bytes).size()) || starts_staggering {
            return self.move_to_new(capacity);
        }
        let layout = self.layout_for(bytes);
        // SAFETY: the new size is valid and not 0, and `realloc` gets the block of the invariant.
        let block = unsafe {
            match self.bytes {
                0 => alloc::alloc(layout),
                _ => alloc::realloc(self.block(), self.layout_for(self.bytes), layout.size()),
            }
        };
        let block = NonNull::new(block).unwrap_or_else(|| alloc::handle_alloc_error(layout));
        // SAFETY: the lead is within the block's slack.
        (self.start, self.bytes) = (unsafe { block.add(self.lead.into()) }, bytes);
        prefer_huge_pages(block.as_ptr(), layout.size());
    }

    /// Gives up the room beyond `capacity` items, and keeps the bytes of those.
    pub fn shrink(&mut self, capacity: usize) {
        if self.item_size().saturating_mul(capacity) < self.bytes {
            self.move_to_new(capacity);
        }
    }

    fn move_to_new(&mut self, capacity: usize) {
        let item = Layout::from_size_align(self.item_size(), self.item_align());
        let mut new = Self::new(item.expect("these are the parts of a layout"));
        new.grow(capacity);
        let bytes = self.bytes.min(new.bytes);
        // SAFETY: both allocations have this many bytes, and they are distinct.
        unsafe { ptr::copy_nonoverlapping(self.start::<u8>(), new.start(), bytes) };
        *self = new;
    }

    fn block(&self) -> *mut u8 {
        self.start::<u8>().wrapping_sub(self.lead.into())
    }

    /// Room for any lead, so that the memory in use does not depend on which it got.
    fn slack_for(&self, bytes: usize) -> usize {
        /// From about this size, allocators start every block at the same place in a page.
        const LEAST_STAGGERED: usize = 128 << 10;
        if bytes >= LEAST_STAGGERED && self.item_align() <= LINE {
            PAGE
        } else {
            0
        }
    }

    fn layout_for(&self, bytes: usize) -> Layout {
        Layout::from_size_align(
            self.slack_for(bytes).saturating_add(bytes),
            self.item_align(),
        )
        .expect("a column cannot be larger than the address space")
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.bytes != 0 {
            let layout = self.layout_for(self.bytes);
            // SAFETY: the invariant, and nothing reads the block again.
            unsafe {
                if end_huge_pages(self.block(), layout.size()) {
                    alloc::dealloc(self.block(), layout);
                }
            }
        }
    }
}

/// The bytes after which addresses fall in the same set of the first cache.
const PAGE: usize = 4096;

/// The same row of all large arrays would compete for one set of the cache. So each starts a
/// different number of lines into its block.
fn next_lead() -> u16 {
    static ARRAYS: AtomicUsize = AtomicUsize::new(0);
    const LINES: usize = PAGE / LINE;
    /// Odd, so that all lines come, and large, so that those of one table lie far apart.
    const STEP: usize = 23;
    (ARRAYS.fetch_add(STEP, Relaxed) % LINES * LINE) as u16
}

/// Exchanges two items, and the common sizes without a loop.
///
/// # Safety
/// As for [`ptr::swap_nonoverlapping`].
#[inline(always)]
pub(crate) unsafe fn swap_items(a: *mut u8, b: *mut u8, size: usize) {
    /// Exchanges `N..=2 * N` bytes as two pieces that may overlap.
    #[inline(always)]
    unsafe fn ends<const N: usize>(a: *mut u8, b: *mut u8, size: usize) {
        let pieces = [a, a.wrapping_add(size - N), b, b.wrapping_add(size - N)]
            .map(<*mut u8>::cast::<mem::MaybeUninit<[u8; N]>>);
        // SAFETY: all pieces lie within `size` bytes, and are read before any is written.
        unsafe {
            let old = pieces.map(|piece| piece.read());
            (0..4).for_each(|piece| pieces[piece].write(old[piece ^ 2]));
        }
    }

    // SAFETY: the same contract.
    unsafe {
        match size {
            4..8 => ends::<4>(a, b, size),
            8..=16 => ends::<8>(a, b, size),
            17..=32 => ends::<16>(a, b, size),
            _ => ptr::swap_nonoverlapping(a, b, size),
        }
    }
}
