//! Untyped arrays, and advice to the kernel about large ones.
#![expect(unsafe_code, reason = "calls the allocator and the kernel")]

use std::{
    alloc::{self, Layout},
    mem,
    ptr::{self, NonNull},
};

/// An allocation for items of one layout. It never reads, writes or drops them.
///
/// Invariant: `start` is aligned for `item`, and if `bytes` is not 0 it came from the global
/// allocator with that size and alignment.
pub(crate) struct Buffer {
    start: NonNull<u8>,
    item: Layout,
    bytes: usize,
}

// SAFETY: a buffer is plain memory. Its owner answers for what it stores there.
unsafe impl Send for Buffer {}
// SAFETY: as for `Send`.
unsafe impl Sync for Buffer {}

impl Buffer {
    pub fn new(item: Layout) -> Self {
        Self {
            start: item.dangling_ptr(),
            item,
            bytes: 0,
        }
    }

    #[inline]
    pub fn start<T>(&self) -> *mut T {
        self.start.as_ptr().cast()
    }

    #[inline]
    pub fn item_size(&self) -> usize {
        self.item.size()
    }

    /// The address of an item.
    #[inline]
    pub fn item(&self, place: usize) -> *mut u8 {
        self.start::<u8>().wrapping_add(place * self.item.size())
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Makes room for at least `capacity` items, and keeps the bytes of those before.
    pub fn grow(&mut self, capacity: usize) {
        let layout = (self.item.size().checked_mul(capacity))
            .and_then(|bytes| Layout::from_size_align(bytes, self.item.align()).ok())
            .expect("a column cannot be larger than the address space");
        if layout.size() <= self.bytes {
            return;
        }
        if wants_huge_pages(layout.size()) && self.bytes != 0 {
            return self.move_to_new(capacity);
        }
        // SAFETY: the new size is valid and not 0, and `realloc` gets the layout of the invariant.
        let start = unsafe {
            match self.bytes {
                0 => alloc::alloc(layout),
                _ => alloc::realloc(self.start(), self.layout(), layout.size()),
            }
        };
        self.start = NonNull::new(start).unwrap_or_else(|| alloc::handle_alloc_error(layout));
        self.bytes = layout.size();
        prefer_huge_pages(start, self.bytes);
    }

    /// Gives up the room beyond `capacity` items, and keeps the bytes of those.
    pub fn shrink(&mut self, capacity: usize) {
        if self.item.size().saturating_mul(capacity) < self.bytes {
            self.move_to_new(capacity);
        }
    }

    fn move_to_new(&mut self, capacity: usize) {
        let mut new = Self::new(self.item);
        new.grow(capacity);
        let bytes = self.bytes.min(new.bytes);
        // SAFETY: both allocations have this many bytes, and they are distinct.
        unsafe { ptr::copy_nonoverlapping(self.start::<u8>(), new.start(), bytes) };
        *self = new;
    }

    fn layout(&self) -> Layout {
        Layout::from_size_align(self.bytes, self.item.align()).expect("checked by `grow`")
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.bytes != 0 {
            // SAFETY: the invariant.
            unsafe { alloc::dealloc(self.start(), self.layout()) }
        }
    }
}

/// Makes room in `items` for `capacity` in all, as a [`Buffer`] would.
pub(crate) fn grow_vec<T: Copy>(items: &mut Vec<T>, capacity: usize) {
    if wants_huge_pages(capacity.saturating_mul(size_of::<T>())) {
        let mut larger: Vec<T> = Vec::with_capacity(capacity);
        prefer_huge_pages(larger.as_ptr().cast(), capacity * size_of::<T>());
        larger.extend_from_slice(items);
        *items = larger;
    } else {
        items.reserve_exact(capacity - items.len());
    }
}

/// Scattered access to millions of rows mostly waits for the TLB, which huge pages relieve. Such
/// an array grows by copying, because `realloc` would remap it and break its huge pages up.
fn wants_huge_pages(bytes: usize) -> bool {
    /// Below this, an unaligned range may hold no whole huge page.
    const LEAST_BYTES: usize = 3 << 20;
    cfg!(all(feature = "huge-pages", target_os = "linux")) && bytes >= LEAST_BYTES
}

#[cfg(all(feature = "huge-pages", target_os = "linux"))]
fn prefer_huge_pages(start: *const u8, bytes: usize) {
    if !wants_huge_pages(bytes) {
        return;
    }
    // SAFETY: neither call touches memory. The advice changes only how the kernel backs the
    // pages of our allocation, and a refusal leaves them as they were.
    unsafe {
        // Rounding outwards keeps the allocator's mapping in one piece.
        let lead = start.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(
            start.wrapping_sub(lead).cast_mut().cast(),
            bytes + lead,
            libc::MADV_HUGEPAGE,
        );
    }
}

#[cfg(not(all(feature = "huge-pages", target_os = "linux")))]
fn prefer_huge_pages(_: *const u8, _: usize) {}

/// Copies the common sizes without calling `memmove`.
///
/// # Safety
/// As for [`ptr::copy`].
#[inline(always)]
pub(crate) unsafe fn copy_item(from: *const u8, to: *mut u8, size: usize) {
    /// Copies `N..=2 * N` bytes as two pieces that may overlap.
    #[inline(always)]
    unsafe fn ends<const N: usize>(from: *const u8, to: *mut u8, size: usize) {
        type Piece<const N: usize> = mem::MaybeUninit<[u8; N]>;
        // SAFETY: both pieces lie within `size` bytes, and are read before either is written.
        unsafe {
            let (head, tail) = (
                from.cast::<Piece<N>>().read(),
                from.add(size - N).cast::<Piece<N>>().read(),
            );
            to.cast::<Piece<N>>().write(head);
            to.add(size - N).cast::<Piece<N>>().write(tail);
        }
    }

    // SAFETY: the same contract.
    unsafe {
        match size {
            0 => {}
            4..8 => ends::<4>(from, to, size),
            8..=16 => ends::<8>(from, to, size),
            17..=32 => ends::<16>(from, to, size),
            _ => ptr::copy(from, to, size),
        }
    }
}

/// Starts loading the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    prefetch_to::<false, T>(address);
}

/// With `OUTER`, x86-64 stops at the second level of cache.
#[inline(always)]
fn prefetch_to<const OUTER: bool, T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch cannot fault, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if OUTER {
            _mm_prefetch::<_MM_HINT_T1>(address.cast());
        } else {
            _mm_prefetch::<_MM_HINT_T0>(address.cast());
        }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch cannot fault, and changes no register.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// The rows that one call of [`stream`] accounts for.
pub(crate) const STREAM_STEP: usize = 64;

/// For a reader that goes through a large array, and is at `row`: loads as many rows of the next
/// block. It takes them from four places, which one core does faster than from one.
#[inline(always)]
fn stream<T>(array: *const T, row: usize) {
    const BLOCK: usize = 4096;
    const STREAMS: usize = 4;
    const LINE: usize = 64;
    // Of a larger value, the reader may want only a part.
    if size_of::<T>() > LINE {
        return;
    }
    let first = (row / BLOCK + 1) * BLOCK + row % BLOCK / STREAMS;
    for stream in 0..STREAMS {
        let part = array
            .wrapping_add(first + stream * (BLOCK / STREAMS))
            .cast::<u8>();
        for offset in (0..size_of::<T>() * STREAM_STEP / STREAMS).step_by(LINE) {
            prefetch_to::<true, _>(part.wrapping_add(offset));
        }
    }
}

/// What to load ahead of a reader.
#[derive(Clone, Copy)]
pub enum Hint {
    /// This row.
    Row(usize),
    /// What [`stream`] does from this row.
    Stream(usize),
}

impl Hint {
    #[inline(always)]
    pub(crate) fn apply<T>(self, array: *const T) {
        match self {
            _ if size_of::<T>() == 0 => {}
            Self::Row(row) => prefetch(array.wrapping_add(row)),
            Self::Stream(row) => stream(array, row),
        }
    }
}
