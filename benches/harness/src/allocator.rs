//! Counts the heap.

#![expect(
    unsafe_code,
    reason = "a global allocator cannot be written without it"
)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The system allocator, with a count of live bytes. A bench installs it as `#[global_allocator]`.
#[derive(Default)]
pub struct CountingAllocator {
    live: AtomicUsize,
    peak: AtomicUsize,
}

impl CountingAllocator {
    /// Starts at zero.
    pub const fn new() -> Self {
        Self {
            live: AtomicUsize::new(0),
            peak: AtomicUsize::new(0),
        }
    }

    /// Returns the bytes that the result of `build` holds on the heap.
    pub fn bytes_held_by<T>(&self, build: impl FnOnce() -> T) -> usize {
        let built = std::hint::black_box(build());
        let with = self.live.load(Relaxed);
        drop(built);
        with - self.live.load(Relaxed)
    }

    /// Returns the most bytes that `work` has added to the heap at any one time.
    pub fn peak_of<T>(&self, work: impl FnOnce() -> T) -> usize {
        let before = self.live.load(Relaxed);
        self.peak.store(before, Relaxed);
        drop(std::hint::black_box(work()));
        self.peak.load(Relaxed) - before
    }

    /// Counts a block of `new` bytes in place of one of `old`, if the allocation succeeded.
    fn count(&self, block: *mut u8, old: usize, new: usize) -> *mut u8 {
        if !block.is_null() {
            let growth = new.wrapping_sub(old);
            let live = self.live.fetch_add(growth, Relaxed).wrapping_add(growth);
            if live > self.peak.load(Relaxed) {
                self.peak.fetch_max(live, Relaxed);
            }
        }
        block
    }
}

// SAFETY: every call goes to `System` unchanged, and its result comes back unchanged. That includes
// the two optional methods, whose defaults would be slower than what a user's program gets.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is `System`'s.
        self.count(unsafe { System.alloc(layout) }, 0, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is `System`'s.
        self.count(unsafe { System.alloc_zeroed(layout) }, 0, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: `block` came from `System`, and the caller vouches for `layout` and `size`.
        let moved = unsafe { System.realloc(block, layout, size) };
        self.count(moved, layout.size(), size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.live.fetch_sub(layout.size(), Relaxed);
        // SAFETY: `block` came from `System`, and the caller vouches for `layout`.
        unsafe { System.dealloc(block, layout) }
    }
}
