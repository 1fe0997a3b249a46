//! Loads memory ahead of its use.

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

/// The bytes of a cache line.
pub(super) const LINE: usize = 64;

/// [`stream`] loads the block of so many rows that follows the reader's.
pub(crate) const STREAM_BLOCK: usize = 4096;

/// The rows that one call of [`stream`] accounts for.
pub(crate) const STREAM_STEP: usize = 64;

/// For a reader that goes through a large array, and is at `row`: loads as many rows of the next
/// block. It takes them from four places, which one core does faster than from one.
#[inline(always)]
fn stream<T>(array: *const T, row: usize) {
    const BLOCK: usize = STREAM_BLOCK;
    const STREAMS: usize = 4;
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

/// The processor goes on by itself from so many bytes.
const MOST_BYTES: usize = 32 * LINE;

/// What to load ahead of a reader.
#[derive(Clone, Copy)]
pub enum Hint {
    /// This row.
    Row(usize),
    /// From this row, so many, as far as they fit in `MOST_BYTES`.
    Rows(usize, usize),
    /// The first lines of the array, from which the processor goes on by itself.
    Start,
    /// What [`stream`] does from this row.
    Stream(usize),
}

impl Hint {
    #[inline(always)]
    pub(crate) fn apply<T>(self, array: *const T) {
        match self {
            _ if size_of::<T>() == 0 => {}
            Self::Row(row) => prefetch(array.wrapping_add(row)),
            Self::Rows(first, count) => {
                let start = array.wrapping_add(first).cast::<u8>();
                let end = start.wrapping_add((count * size_of::<T>()).min(MOST_BYTES));
                let mut line = start.wrapping_sub(start.addr() % LINE);
                while line < end {
                    prefetch(line);
                    line = line.wrapping_add(LINE);
                }
            }
            Self::Start => (0..4).for_each(|line| prefetch(array.wrapping_byte_add(line * LINE))),
            Self::Stream(row) => stream(array, row),
        }
    }
}
