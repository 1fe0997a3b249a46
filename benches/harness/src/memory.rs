//! Asks the C allocator and the kernel about memory. Without Linux and glibc, the calls do nothing.

#![cfg_attr(
    all(target_os = "linux", target_env = "gnu"),
    expect(unsafe_code, reason = "calls the allocator and the kernel")
)]

/// Returns the heap bytes that dropping `value` frees. Unlike a Rust allocator's count, this sees
/// what C code holds, and it does not slow the allocations that are timed.
pub fn bytes_freed_by<T>(value: T) -> usize {
    let value = std::hint::black_box(value);
    let before = bytes_in_use();
    drop(value);
    before.saturating_sub(bytes_in_use())
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn bytes_in_use() -> usize {
    // SAFETY: the call has no precondition.
    let info = unsafe { libc::mallinfo2() };
    info.uordblks + info.hblkhd
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn bytes_in_use() -> usize {
    0
}

/// Gives free memory back to the kernel, so that no contender inherits pages that are mapped
/// already while another has to fault its own in.
pub fn release_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call has no precondition.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Makes an empty `Vec` that asks for huge pages, as a large column of pagemark does.
pub fn vec_on_huge_pages<T>(capacity: usize) -> Vec<T> {
    let items = Vec::<T>::with_capacity(capacity);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if capacity * size_of::<T>() >= 2 << 20 {
        // SAFETY: neither call touches memory. The advice changes only how pages are backed.
        unsafe {
            let lead = items.as_ptr().addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let start = items.as_ptr().wrapping_byte_sub(lead).cast_mut().cast();
            libc::madvise(start, capacity * size_of::<T>() + lead, libc::MADV_HUGEPAGE);
        }
    }
    items
}

/// Makes the allocator keep all freed memory from now on, so that a new world finds mapped pages.
pub fn keep_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the calls only set options, and both values are within their documented ranges.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, -1);
    }
}

/// Starts to load `items[at]` into the cache, on x86-64. `at` may be out of bounds.
#[inline]
#[cfg_attr(
    target_arch = "x86_64",
    allow(unsafe_code, reason = "the instruction has no safe form")
)]
pub fn prefetch<T>(items: &[T], at: usize) {
    let address = items.as_ptr().wrapping_add(at);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
