//! Moves rows within and between columns. Numbers cite the invariants of [`Column`].

use std::{mem, ptr};

use super::{Column, Extras};
use crate::{
    change::Signal,
    memory::{Buffer, copy_item},
    reclaim::Batch,
    tick::Stamp,
};

impl Column {
    /// Copies all but the value of `row` to the end of `target`.
    ///
    /// # Safety
    /// `row < len`, and `target` has the same type and room.
    #[inline(always)]
    unsafe fn copy_extras(&self, row: usize, target: &mut Self, extras: Extras) {
        for signal in [Signal::Added, Signal::Changed] {
            // SAFETY: (3), and the caller's word.
            let stamp = unsafe { *self.first_stamp(signal).add(row) };
            // SAFETY: as above.
            unsafe { target.first_stamp(signal).add(target.len).write(stamp) };
            target.summaries[signal as usize].raise_latest(stamp);
            if extras == Extras::More {
                target.summaries[signal as usize].raise_page(target.len, stamp);
            }
        }
        if extras == Extras::More && self.headers.item_size() != 0 {
            // SAFETY: (4), and the caller's word.
            unsafe {
                copy_item(
                    self.headers.item(row),
                    target.headers.item(target.len),
                    self.headers.item_size(),
                )
            };
        }
    }

    /// Moves all but the value of the row just past the end to `row`.
    ///
    /// # Safety
    /// `row <= len`, and the row at `len` was live until just now.
    #[inline(always)]
    unsafe fn fill_hole(&mut self, row: usize, extras: Extras) {
        for signal in [Signal::Added, Signal::Changed] {
            let stamps = self.first_stamp(signal);
            // SAFETY: (3), and the caller's word.
            let moved = unsafe { *stamps.add(self.len) };
            // SAFETY: as above.
            unsafe { stamps.add(row).write(moved) };
            if extras == Extras::More {
                self.summaries[signal as usize].refill(row, moved);
            }
        }
        if extras == Extras::More && self.headers.item_size() != 0 {
            // SAFETY: (4), and the caller's word.
            unsafe {
                copy_item(
                    self.headers.item(self.len),
                    self.headers.item(row),
                    self.headers.item_size(),
                )
            };
        }
    }

    /// Moves `row` to the end of `target` with its stamps, and the last row into its place.
    ///
    /// # Safety
    /// `row < len`, and `target` has the same type and room.
    #[inline(always)]
    pub unsafe fn transfer(&mut self, row: usize, target: &mut Self) {
        debug_assert!(row < self.len && self.id() == target.id() && target.len < target.capacity);
        let size = self.values.item_size();
        // SAFETY: by the caller's word. Each value ends up in exactly one live row.
        unsafe {
            let extras = self.extras;
            if extras == Extras::Stamps {
                self.copy_extras(row, target, Extras::Stamps);
            } else if extras == Extras::More {
                self.copy_extras(row, target, Extras::More);
            }
            copy_item(self.value_at(row), target.value_at(target.len), size);
            target.len += 1;
            self.shorten(row, extras);
            copy_item(self.value_at(self.len), self.value_at(row), size);
        }
    }

    /// Removes the last row, and moves all but its value to `row`.
    ///
    /// # Safety
    /// `row < len`, and the caller does the same to the value.
    #[inline(always)]
    unsafe fn shorten(&mut self, row: usize, extras: Extras) {
        debug_assert!(row < self.len);
        self.len -= 1;
        // SAFETY: by the caller's word.
        unsafe {
            match extras {
                Extras::None => {}
                Extras::Stamps => self.fill_hole(row, Extras::Stamps),
                Extras::More => self.fill_hole(row, Extras::More),
            }
        }
    }

    /// Removes `row`, and moves the last row into its place. No user code runs: the value waits
    /// just past the end for `drop_evicted` or, with `keep`, for whoever reads it from there.
    ///
    /// # Safety
    /// `row < len`.
    #[inline(always)]
    pub unsafe fn evict(&mut self, row: usize, keep: bool) {
        let size = self.values.item_size();
        // SAFETY: both rows were live, and two different rows do not overlap.
        unsafe {
            self.shorten(row, self.extras);
            if !keep && !self.needs_drop() {
                copy_item(self.value_at(self.len), self.value_at(row), size);
            } else if row != self.len {
                ptr::swap_nonoverlapping(self.value_at(self.len), self.value_at(row), size);
            }
        }
    }

    /// # Safety
    /// The last edit of the column was `evict`.
    #[inline]
    pub unsafe fn drop_evicted(&mut self) {
        // SAFETY: `evict` left the value there, outside the live rows.
        unsafe { self.ty.value().drop_values(self.value_at(self.len), 1) }
    }

    /// # Safety
    /// `T` is the column's type, and its last edit was `evict` with `keep`.
    #[inline]
    pub unsafe fn take_evicted<T>(&mut self) -> T {
        // SAFETY: `evict` left the value there, outside the live rows.
        unsafe { self.first_value::<T>().add(self.len).read() }
    }

    /// Moves the value of `row` to `batch`, and the last row into its place.
    ///
    /// # Panics
    /// If there is no such row, or the batch is of another type.
    #[inline]
    pub fn evict_into(&mut self, row: usize, batch: &mut Batch) {
        assert!(row < self.len && batch.ty().id() == self.id());
        // SAFETY: checked just now. The value leaves the column before the batch takes it.
        unsafe {
            self.evict(row, true);
            batch.extend(self.value_at(self.len), 1);
        }
    }

    /// Moves `row` to the end of `target`, which grows if it must.
    ///
    /// # Panics
    /// If there is no such row, or the target is of another type.
    pub fn move_to(&mut self, row: usize, target: &mut Self) {
        assert!(row < self.len && self.id() == target.id());
        target.reserve_one();
        // SAFETY: checked just now.
        unsafe { self.transfer(row, target) };
    }

    /// Exchanges `row` and the last row, which reverses the move that a removal makes.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn swap_with_last(&mut self, row: usize) {
        assert!(row < self.len);
        let last = self.len - 1;
        if row == last {
            return;
        }
        let stamped = if self.extras == Extras::None {
            &[][..]
        } else {
            &self.stamps
        };
        for buffer in [&self.values, &self.headers].into_iter().chain(stamped) {
            // SAFETY: the rows are live and differ.
            unsafe {
                ptr::swap_nonoverlapping(buffer.item(row), buffer.item(last), buffer.item_size())
            };
        }
        for (buffer, summary) in stamped.iter().zip(&mut self.summaries) {
            for row in [row, last] {
                // SAFETY: (3).
                summary.refill(row, unsafe { *buffer.start::<Stamp>().add(row) });
            }
        }
    }

    /// Gives up all values, and the room for them.
    pub fn take_values(&mut self) -> Batch {
        let values = mem::replace(&mut self.values, Buffer::new(self.ty.value().layout()));
        self.capacity = 0;
        // SAFETY: (1), and the column now has no rows.
        unsafe { Batch::from_parts(*self.ty.value(), values, 0..mem::take(&mut self.len)) }
    }
}
