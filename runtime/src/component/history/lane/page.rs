//! The memory of a lane's page, which in a short lane covers only the slots near its nodes.

use std::{
    alloc::Layout,
    mem::{self, MaybeUninit},
    ops::Range,
    ptr,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use super::{Header, Link, SLOT_BITS};
use crate::base::memory::{Buffer, StableSlice};

/// It never drops a value, and reads one only to move it.
///
/// Invariant: both buffers have room for `capacity` items, of which the first is slot `skipped`.
/// The origins lie `skipped` items before them.
pub(super) struct Page {
    /// Where slot 0 would be, so that a write need not subtract `skipped`.
    header_origin: *mut Header,
    value_origin: *mut u8,
    /// The link of slot 0.
    pub first: Link,
    skipped: u32,
    capacity: u32,
    headers: StableSlice<MaybeUninit<Header>>,
    values: Buffer,
}

// SAFETY: the pointers only name places in the buffers, which are `Send` and `Sync`.
unsafe impl Send for Page {}
// SAFETY: as for `Send`.
unsafe impl Sync for Page {}

impl Page {
    /// A page with links of its own, and no memory.
    pub fn new(value: Layout) -> Self {
        Self {
            header_origin: ptr::null_mut(),
            value_origin: ptr::null_mut(),
            first: Self::new_first_link(),
            skipped: 0,
            capacity: 0,
            headers: Box::new_uninit_slice(0).into(),
            values: Buffer::new(value),
        }
    }

    /// Users never see links, so all worlds share a counter.
    pub fn new_first_link() -> Link {
        static PAGES: AtomicU64 = AtomicU64::new(1);
        Link(PAGES.fetch_add(1, Relaxed) << SLOT_BITS)
    }

    /// The slots that have memory.
    #[inline]
    pub fn held(&self) -> Range<usize> {
        self.skipped as usize..(self.skipped + self.capacity) as usize
    }

    #[inline(always)]
    pub fn header(&self, slot: usize) -> *mut Header {
        self.header_origin.wrapping_add(slot)
    }

    #[inline(always)]
    pub fn value(&self, slot: usize) -> *mut u8 {
        (self.value_origin).wrapping_add(slot * self.values.item_size())
    }

    /// Like `value`, where the type is known.
    #[inline(always)]
    pub fn typed_value<T>(&self, slot: usize) -> *mut T {
        self.value_origin.cast::<T>().wrapping_add(slot)
    }

    /// Gives memory to exactly `slots`, and keeps the contents of `kept`. It allocates only if
    /// their number changes.
    ///
    /// # Panics
    /// If `kept` is not held both before and after, or `slots` or `value` do not fit the page.
    pub fn hold(&mut self, slots: Range<usize>, kept: Range<usize>, value: Layout) {
        let covers = |held: &Range<usize>| held.start <= kept.start && kept.end <= held.end;
        assert!(kept.is_empty() || covers(&self.held()) && covers(&slots));
        assert!(slots.end <= 1 << SLOT_BITS);
        assert_eq!(value.size(), self.values.item_size());
        let (old_headers, old_values) = (self.header(kept.start), self.value(kept.start));
        let _old_buffers = (slots.len() != self.held().len()).then(|| {
            let headers = Box::new_uninit_slice(slots.len()).into();
            let mut values = Buffer::new(value);
            values.grow(slots.len());
            (
                mem::replace(&mut self.headers, headers),
                mem::replace(&mut self.values, values),
            )
        });
        (self.skipped, self.capacity) = (slots.start as u32, slots.len() as u32);
        let first_header = self.headers.address(0).cast::<Header>().cast_mut();
        self.header_origin = first_header.wrapping_sub(slots.start);
        self.value_origin = (self.values.start::<u8>()).wrapping_sub(slots.start * value.size());
        if !kept.is_empty() {
            // SAFETY: `kept` has memory in both places, and the old buffers are not yet freed.
            unsafe {
                old_headers.copy_to(self.header(kept.start), kept.len());
                old_values.copy_to(self.value(kept.start), kept.len() * value.size());
            }
        }
    }

    /// The buffer of values, and where `slots` lie in it.
    pub fn into_values(self, slots: Range<usize>) -> (Buffer, Range<usize>) {
        let skipped = self.held().start;
        (self.values, slots.start - skipped..slots.end - skipped)
    }
}
