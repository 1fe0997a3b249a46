//! Advice to Linux about large arrays, with the `huge-pages` feature.

const ADVISES: bool = cfg!(all(feature = "huge-pages", target_os = "linux"));

/// Scattered access to millions of rows mostly waits for the TLB, which huge pages relieve. Such
/// an array grows by copying, because `realloc` would remap it and break its huge pages up.
pub(super) fn wants_huge_pages(bytes: usize) -> bool {
    /// Below this, an unaligned range may hold no whole huge page.
    const LEAST_BYTES: usize = 3 << 20;
    ADVISES && bytes >= LEAST_BYTES
}

/// For a whole allocation, which must get [`end_huge_pages`] before it is freed or resized.
pub(super) fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    if wants_huge_pages(bytes) {
        kernel::prefer_huge_pages(start, bytes);
    }
}

/// Undoes [`prefer_huge_pages`], or whoever gets the memory next would pay 2 MiB for touching a
/// byte. Returns whether the allocation may be freed; if not, it may have lost its pages.
///
/// # Safety
/// The caller owns the allocation, and will not read it again.
#[must_use]
pub(super) unsafe fn end_huge_pages(start: *mut u8, bytes: usize) -> bool {
    // SAFETY: the same contract.
    !wants_huge_pages(bytes) || unsafe { kernel::map_afresh(start, bytes) }
}

/// For a new part of an allocation that is about to be filled. One call maps its pages in half the
/// time of a fault for each. With huge pages there are few faults anyway.
pub(crate) fn expect_writes(start: *const u8, bytes: usize) {
    /// Below this, the memory is likely to have been used before.
    const LEAST_BYTES: usize = 64 << 10;
    if bytes >= LEAST_BYTES && !wants_huge_pages(bytes) {
        kernel::populate(start, bytes);
    }
}

#[cfg(all(feature = "huge-pages", target_os = "linux"))]
mod kernel {
    use libc::{MAP_ANONYMOUS, MAP_FIXED, MAP_PRIVATE, PROT_READ, PROT_WRITE, c_void};

    /// The part of a large allocation that huge pages can cover. It shares no page with another.
    fn whole_huge_pages(start: *mut u8, bytes: usize) -> (*mut c_void, usize) {
        /// The usual huge page, and a multiple of every size of ordinary page.
        const HUGE: usize = 2 << 20;
        let lead = start.addr().next_multiple_of(HUGE) - start.addr();
        let first = start.wrapping_add(lead);
        (first.cast(), (bytes - lead) / HUGE * HUGE)
    }

    pub fn prefer_huge_pages(start: *mut u8, bytes: usize) {
        let (start, bytes) = whole_huge_pages(start, bytes);
        // SAFETY: this changes only how the kernel backs the pages, if it does not refuse.
        unsafe { libc::madvise(start, bytes, libc::MADV_HUGEPAGE) };
    }

    /// No advice means "as before": `MADV_NOHUGEPAGE` would deny later users the huge pages that
    /// they get in the mode `always`. Only a new mapping has none.
    ///
    /// # Safety
    /// As for [`end_huge_pages`](super::end_huge_pages).
    pub unsafe fn map_afresh(start: *mut u8, bytes: usize) -> bool {
        let (start, bytes) = whole_huge_pages(start, bytes);
        let (access, kind) = (PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
        // SAFETY: the pages are the caller's alone, and their contents are not needed. `MADV_FREE`
        // accepts only private, anonymous memory that is not locked, which is what replaces it. An
        // allocator that hands out another kind relies on its mapping, which therefore stays.
        unsafe {
            bytes == 0
                || libc::madvise(start, bytes, libc::MADV_FREE) != 0
                || libc::mmap(start, bytes, access, kind | MAP_FIXED, -1, 0) == start
        }
    }

    pub fn populate(start: *const u8, bytes: usize) {
        // SAFETY: it only reads a constant.
        let lead = start.addr() % unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let first = start.wrapping_sub(lead).cast_mut();
        // SAFETY: this leaves the contents of memory as they are, and no lasting advice.
        unsafe { libc::madvise(first.cast(), bytes + lead, libc::MADV_POPULATE_WRITE) };
    }
}

#[cfg(not(all(feature = "huge-pages", target_os = "linux")))]
mod kernel {
    pub fn prefer_huge_pages(_: *mut u8, _: usize) {}

    pub unsafe fn map_afresh(_: *mut u8, _: usize) -> bool {
        true
    }

    pub fn populate(_: *const u8, _: usize) {}
}
