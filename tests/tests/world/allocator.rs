//! Makes every test of this binary check that memory is freed with the layout it was asked for.
#![expect(unsafe_code, reason = "an allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

#[global_allocator]
static ALLOCATOR: LayoutChecker = LayoutChecker;

/// Keeps each block's layout just before the block.
struct LayoutChecker;

/// The layout with room for that note, and the block's offset in it.
fn padded(layout: Layout) -> Option<(Layout, usize)> {
    Layout::new::<Layout>().extend(layout).ok()
}

// SAFETY: each block lies inside a block of `System`, at an offset that keeps its alignment.
unsafe impl GlobalAlloc for LayoutChecker {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some((outer, offset)) = padded(layout) else {
            return std::ptr::null_mut();
        };
        // SAFETY: `outer` is not empty, and `offset` is a multiple of the note's size.
        unsafe {
            let start = System.alloc(outer);
            if start.is_null() {
                return start;
            }
            start.add(offset).cast::<Layout>().sub(1).write(layout);
            start.add(offset)
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `alloc` wrote the note.
        let asked = unsafe { block.cast::<Layout>().sub(1).read() };
        let Some((outer, offset)) = padded(asked).filter(|_| asked == layout) else {
            // An allocator must not unwind.
            let _ = writeln!(
                std::io::stderr(),
                "allocated as {asked:?}, freed as {layout:?}"
            );
            std::process::abort();
        };
        // SAFETY: this undoes `alloc`.
        unsafe { System.dealloc(block.sub(offset), outer) }
    }
}
