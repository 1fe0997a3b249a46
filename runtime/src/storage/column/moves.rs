//! Moves rows within and between columns. Numbers cite the invariants of [`Column`].

use std::{mem, ptr};

use super::{Column, RowStamps};
use crate::{
    base::{
        memory::{Buffer, prefetch},
        tick::{NEVER, Stamp},
    },
    component::{
        Component,
        change::{Mode, Signal, Tracking},
        history::{FieldsHeader, Header, Keeps},
        reclaim::Batch,
    },
};

/// The moves of one type, compiled for its size and mode. A call costs less than asking for those.
#[derive(Clone, Copy)]
pub(crate) struct Movers {
    transfer: unsafe fn(&mut Column, usize, &mut Column),
    evict: unsafe fn(&mut Column, usize, bool),
}

impl Movers {
    pub fn of<T: Component>() -> Self {
        Self {
            transfer: Column::transfer_as::<T>,
            evict: Column::evict_as::<T>,
        }
    }
}

/// Copies the header of one row to another, if `T` has any.
///
/// # Safety
/// Both buffers are the headers of a column of `T`, and have room for their rows.
#[inline(always)]
unsafe fn copy_header<T: Component>(from: (&Buffer, usize), to: (&Buffer, usize)) {
    #[inline(always)]
    unsafe fn copy<H>(from: (&Buffer, usize), to: (&Buffer, usize)) {
        // SAFETY: the same contract, and `H` is the buffers' item.
        unsafe {
            ptr::copy(
                from.0.start::<H>().add(from.1),
                to.0.start::<H>().add(to.1),
                1,
            )
        }
    }

    // SAFETY: the same contract.
    unsafe {
        match T::Tracking::KEEPS {
            Keeps::Nothing => {}
            Keeps::Values => copy::<Header>(from, to),
            Keeps::Fields => copy::<FieldsHeader>(from, to),
        }
    }
}

impl Column {
    /// Starts loading all that a move of `row` touches. The row need not exist.
    #[inline(always)]
    pub fn prefetch_row(&self, row: usize) {
        self.prefetch_parts(
            row,
            self.values.item_size(),
            self.is_stamped(),
            self.header_size() != 0,
        );
    }

    /// The same for a column of `T`.
    #[inline(always)]
    pub fn prefetch_row_as<T: Component>(&self, row: usize) {
        let (stamped, kept) = (
            T::Tracking::MODE != Mode::Untracked,
            T::Tracking::KEEPS != Keeps::Nothing,
        );
        self.prefetch_parts(row, size_of::<T>(), stamped, kept);
    }

    /// Starts loading the fields that lead to the values, and if `stamps` those that a write needs.
    #[inline(always)]
    pub fn prefetch_fields(&self, stamps: bool) {
        prefetch(&self.values);
        if stamps {
            prefetch(&self.stamps[Signal::Changed as usize]);
            prefetch(self.summary(Signal::Changed));
        }
    }

    #[inline(always)]
    pub fn prefetch_len(&self) {
        prefetch(&self.len);
    }

    #[inline(always)]
    fn prefetch_parts(&self, row: usize, size: usize, stamped: bool, kept: bool) {
        prefetch(self.first_value::<u8>().wrapping_add(row * size));
        if stamped {
            prefetch(self.first_stamp(Signal::Added).wrapping_add(row));
            prefetch(self.first_stamp(Signal::Changed).wrapping_add(row));
        }
        if kept {
            prefetch(self.header_at(row));
        }
    }

    /// Moves `row` to the end of `target` with its stamps, and the last row into its place.
    ///
    /// # Safety
    /// `row < len`, and `target` has the same type and room.
    #[inline(always)]
    pub unsafe fn transfer(&mut self, row: usize, target: &mut Self) {
        debug_assert!(row < self.len && self.id() == target.id() && target.len < target.capacity);
        // SAFETY: the same contract, and the movers are of the column's type.
        unsafe { (self.ty.movers().transfer)(self, row, target) }
    }

    /// # Safety
    /// As for `transfer`, and `T` is the column's type.
    unsafe fn transfer_as<T: Component>(&mut self, row: usize, target: &mut Self) {
        let (values, end) = (self.first_value::<T>(), target.len);
        let mut stamps = [NEVER; 2];
        // SAFETY: the caller guarantees the row and the room, and (3) and (4) the stamps and headers.
        // Each value ends up in exactly one live row.
        unsafe {
            ptr::copy_nonoverlapping(values.add(row), target.first_value::<T>().add(end), 1);
            copy_header::<T>((&self.headers, row), (&target.headers, end));
            for signal in [Signal::Added, Signal::Changed] {
                if T::Tracking::MODE != Mode::Untracked {
                    let stamp = *self.first_stamp(signal).add(row);
                    target.first_stamp(signal).add(end).write(stamp);
                    stamps[signal as usize] = stamp;
                    if T::Tracking::MODE != Mode::Rows {
                        target.summaries[signal as usize].raise_page(end, stamp);
                    }
                }
            }
            target.len = end + 1;
            let last = self.shorten::<T>(row);
            ptr::copy(values.add(last), values.add(row), 1);
        }
        // With its only call at the end, the function has no registers to save.
        let is_newer = |signal| stamps[signal as usize] > target.summary(signal).latest();
        if T::Tracking::MODE != Mode::Untracked
            && (is_newer(Signal::Added) || is_newer(Signal::Changed))
        {
            target.raise_latest(stamps);
        }
    }

    #[cold]
    #[inline(never)]
    fn raise_latest(&mut self, stamps: RowStamps) {
        for (summary, stamp) in self.summaries.iter_mut().zip(stamps) {
            summary.raise_latest(stamp);
        }
    }

    /// Removes the last row, moves all but its value to `row`, and returns its number.
    ///
    /// # Safety
    /// `T` is the column's type, `row < len`, and the caller does the same to the value.
    #[inline(always)]
    unsafe fn shorten<T: Component>(&mut self, row: usize) -> usize {
        debug_assert!(row < self.len);
        let last = self.len - 1;
        self.len = last;
        // SAFETY: the caller guarantees `row < len`, and (3) and (4) the stamps and headers.
        unsafe {
            copy_header::<T>((&self.headers, last), (&self.headers, row));
            for signal in [Signal::Added, Signal::Changed] {
                if T::Tracking::MODE != Mode::Untracked {
                    let stamps = self.first_stamp(signal);
                    let moved = *stamps.add(last);
                    stamps.add(row).write(moved);
                    if T::Tracking::MODE != Mode::Rows {
                        self.summaries[signal as usize].refill(row, moved);
                    }
                }
            }
        }
        last
    }

    /// Removes `row`, and moves the last row into its place. No user code runs: the value waits
    /// just past the end for `drop_evicted` or, with `keep`, for whoever reads it from there.
    ///
    /// # Safety
    /// `row < len`.
    #[inline(always)]
    pub unsafe fn evict(&mut self, row: usize, keep: bool) {
        // SAFETY: the same contract, and the movers are of the column's type.
        unsafe { (self.ty.movers().evict)(self, row, keep) }
    }

    /// # Safety
    /// As for `evict`, and `T` is the column's type.
    #[inline(always)]
    pub unsafe fn evict_as<T: Component>(&mut self, row: usize, keep: bool) {
        // Stores that miss the cache wait for each other. After prefetches, the misses overlap.
        self.prefetch_row_as::<T>(row);
        // SAFETY: both rows were live, and two different rows do not overlap.
        unsafe {
            let (values, end) = (self.first_value::<T>(), self.shorten::<T>(row));
            let [last, hole] = [end, row].map(|row| values.add(row));
            if !keep && !mem::needs_drop::<T>() {
                ptr::copy(last, hole, 1);
            } else if row != end {
                ptr::swap_nonoverlapping(last, hole, 1);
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
        let stamped = if self.is_stamped() {
            &self.stamps[..]
        } else {
            &[]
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
