//! The allocator of the tests. It checks that memory is freed once, with the layout that it was
//! asked for, and counts bytes by thread so that other tests do not disturb them.
#![expect(unsafe_code, reason = "an allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;

/// Makes [`LayoutChecker`] the allocator of a test program.
#[macro_export]
macro_rules! check_layouts {
    () => {
        #[global_allocator]
        static ALLOCATOR: $crate::heap::LayoutChecker = $crate::heap::LayoutChecker;
    };
}

thread_local! {
    static ASKED: Cell<usize> = const { Cell::new(0) };
    static FREED: Cell<usize> = const { Cell::new(0) };
}

fn assert_counting() {
    drop(std::hint::black_box(Box::new(0_u8)));
    assert_ne!(ASKED.get(), 0, "the test needs `check_layouts!()`");
}

/// What this thread has allocated, less what it has freed.
pub fn held() -> isize {
    assert_counting();
    ASKED.get().wrapping_sub(FREED.get()).cast_signed()
}

/// The result of `work`, and the sum of all that it allocated on this thread.
pub fn bytes_asked<T>(work: impl FnOnce() -> T) -> (T, usize) {
    assert_counting();
    let before = ASKED.get();
    let result = work();
    (result, ASKED.get().wrapping_sub(before))
}

/// Keeps each block's size and alignment just before the block.
pub struct LayoutChecker;

type Note = [usize; 2];

/// The layout with room for the note, and the block's offset in it.
fn padded(layout: Layout) -> Option<(Layout, usize)> {
    Layout::new::<Note>().extend(layout).ok()
}

// SAFETY: each block lies inside a block of `System`, at an offset that keeps its alignment.
unsafe impl GlobalAlloc for LayoutChecker {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some((outer, offset)) = padded(layout) else {
            return std::ptr::null_mut();
        };
        ASKED.set(ASKED.get().wrapping_add(layout.size()));
        // SAFETY: `outer` is not empty, and `offset` is a multiple of the note's size.
        unsafe {
            let start = System.alloc(outer);
            if start.is_null() {
                return start;
            }
            let note = start.add(offset).cast::<Note>().sub(1);
            note.write([layout.size(), layout.align()]);
            start.add(offset)
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `alloc` wrote the note. Volatile, as a store before a free would be removed.
        let asked = unsafe {
            let note = block.cast::<Note>().sub(1);
            let asked = note.read();
            note.write_volatile([0; 2]);
            asked
        };
        let matches = asked == [layout.size(), layout.align()];
        let Some((outer, offset)) = padded(layout).filter(|_| matches) else {
            // An allocator must not unwind.
            let _ = writeln!(
                std::io::stderr(),
                "allocated with the size and alignment {asked:?}, freed as {layout:?}"
            );
            std::process::abort();
        };
        FREED.set(FREED.get().wrapping_add(layout.size()));
        // SAFETY: this undoes `alloc`.
        unsafe { System.dealloc(block.sub(offset), outer) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{env, process::Command};

    #[test]
    fn a_wrong_layout_aborts() {
        const CHILD: &str = "PAGEMARK_FREE_WRONGLY";
        if env::var_os(CHILD).is_some() {
            // SAFETY: this allocator looks only at the note before it refuses a layout.
            unsafe {
                let block = LayoutChecker.alloc(Layout::new::<[u8; 8]>());
                return LayoutChecker.dealloc(block, Layout::new::<u64>());
            }
        }
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child.arg("a_wrong_layout").env(CHILD, "").output().unwrap();
        assert!(!output.status.success());
        assert!(String::from_utf8_lossy(&output.stderr).contains("[8, 1], freed as"));
    }
}
