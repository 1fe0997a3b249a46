//! Advice to Linux about large arrays, with the `huge-pages` feature.

const ADVISES: bool = cfg!(all(feature = "huge-pages", target_os = "linux"));

#[derive(Clone, Copy)]
enum Advice {
    HugePages,
    Populate,
}

/// Scattered access to millions of rows mostly waits for the TLB, which huge pages relieve. Such
/// an array grows by copying, because `realloc` would remap it and break its huge pages up.
pub(super) fn wants_huge_pages(bytes: usize) -> bool {
    /// Below this, an unaligned range may hold no whole huge page.
    const LEAST_BYTES: usize = 3 << 20;
    ADVISES && bytes >= LEAST_BYTES
}

/// For a whole allocation.
pub(super) fn prefer_huge_pages(start: *const u8, bytes: usize) {
    if wants_huge_pages(bytes) {
        advise(start, bytes, Advice::HugePages);
    }
}

/// For a new part of an allocation that is about to be filled. One call maps its pages in half the
/// time of a fault for each. With huge pages there are few faults anyway.
pub(crate) fn expect_writes(start: *const u8, bytes: usize) {
    /// Below this, the memory is likely to have been used before.
    const LEAST_BYTES: usize = 64 << 10;
    if bytes >= LEAST_BYTES && !wants_huge_pages(bytes) {
        advise(start, bytes, Advice::Populate);
    }
}

#[cfg(all(feature = "huge-pages", target_os = "linux"))]
fn advise(start: *const u8, bytes: usize, advice: Advice) {
    let advice = match advice {
        Advice::HugePages => libc::MADV_HUGEPAGE,
        Advice::Populate => libc::MADV_POPULATE_WRITE,
    };
    // SAFETY: neither call changes the contents of memory. The advice changes only how the kernel
    // backs the pages, and a refusal leaves them as they were.
    unsafe {
        // Rounding outwards keeps the allocator's mapping in one piece.
        let lead = start.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(
            start.wrapping_sub(lead).cast_mut().cast(),
            bytes + lead,
            advice,
        );
    }
}

#[cfg(not(all(feature = "huge-pages", target_os = "linux")))]
fn advise(_: *const u8, _: usize, _: Advice) {}
