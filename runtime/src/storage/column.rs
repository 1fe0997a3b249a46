//! The values of one type, side by side with their stamps.
#![expect(unsafe_code, reason = "stores values of a type known only at run time")]

use std::{alloc::Layout, any::TypeId, mem, ptr, slice};

use crate::{
    change::{Mode, Signal, Summary, Tracking},
    component::{Component, TypeKey},
    memory::Buffer,
    tick::{Rebase, Stamp, Stamped},
};

/// What a column must know of its type. Only `of` makes one, so its parts agree.
#[derive(Clone, Copy)]
pub struct ColumnType {
    key: TypeKey,
    layout: Layout,
    mode: Mode,
    drop: Option<unsafe fn(*mut u8, usize)>,
}

impl ColumnType {
    pub(crate) fn of<T: Component>() -> Self {
        unsafe fn drop_values<T>(first: *mut u8, count: usize) {
            // SAFETY: the caller gives up `count` live values of `T`.
            unsafe { ptr::slice_from_raw_parts_mut(first.cast::<T>(), count).drop_in_place() }
        }

        Self {
            key: TypeKey::of::<T>(),
            layout: Layout::new::<T>(),
            mode: T::Tracking::MODE,
            drop: mem::needs_drop::<T>().then_some(drop_values::<T> as _),
        }
    }

    #[inline]
    pub(crate) fn key(&self) -> &TypeKey {
        &self.key
    }
}

/// One kind of stamp for every row.
struct Stamps {
    rows: Buffer,
    summary: Summary,
}

impl Stamps {
    fn new(mode: Mode) -> Self {
        let summary = match mode {
            Mode::Pages { shift } => Summary::paged(shift),
            Mode::Untracked | Mode::Rows => Summary::default(),
        };
        Self {
            rows: Buffer::new(Layout::new::<Stamp>()),
            summary,
        }
    }

    /// # Safety
    /// `row` is allocated.
    #[inline]
    unsafe fn set(&mut self, row: usize, stamp: Stamp) {
        // SAFETY: by the caller's word.
        unsafe { self.rows.start::<Stamp>().add(row).write(stamp) };
        self.summary.raise(row, stamp);
    }

    /// Moves the stamp of `last` to `row`, and returns the one that was there.
    ///
    /// # Safety
    /// Both rows are stamped.
    #[inline]
    unsafe fn fill_hole(&mut self, row: usize, last: usize) -> Stamp {
        let stamps = self.rows.start::<Stamp>();
        // SAFETY: by the caller's word.
        let (moved, removed) = unsafe {
            (
                *stamps.add(last),
                stamps.add(row).replace(*stamps.add(last)),
            )
        };
        self.summary.refill(row, moved);
        removed
    }
}

/// A row's two stamps: when it was added, and when it was last written.
pub(crate) type RowStamps = [Stamp; 2];

/// Invariants: (1) rows `0..len` hold live values of `ty`; (2) `len <= capacity`, and every buffer
/// in use has room for `capacity` rows; (3) if the type is tracked, rows `0..len` are stamped and
/// the summaries bound them, except between `push_unstamped` and `stamp_from`.
///
/// Queries write values and stamps through `&Column`, so whoever reads them must know that there
/// is no such writer.
pub(crate) struct Column {
    values: Buffer,
    len: usize,
    capacity: usize,
    stamps: [Stamps; 2],
    ty: ColumnType,
}

impl Column {
    pub fn new(ty: ColumnType) -> Self {
        let stamps = [Stamps::new(ty.mode), Stamps::new(ty.mode)];
        Self {
            values: Buffer::new(ty.layout),
            len: 0,
            capacity: 0,
            stamps,
            ty,
        }
    }

    #[inline]
    pub fn ty(&self) -> &ColumnType {
        &self.ty
    }

    #[inline]
    pub fn id(&self) -> TypeId {
        self.ty.key.id
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn needs_drop(&self) -> bool {
        self.ty.drop.is_some()
    }

    #[inline]
    fn is_tracked(&self) -> bool {
        !matches!(self.ty.mode, Mode::Untracked)
    }

    #[inline]
    pub fn first_value<T>(&self) -> *mut T {
        self.values.start()
    }

    #[inline]
    pub fn first_stamp(&self, signal: Signal) -> *mut Stamp {
        self.stamps[signal as usize].rows.start()
    }

    #[inline]
    pub fn summary(&self, signal: Signal) -> &Summary {
        &self.stamps[signal as usize].summary
    }

    /// The stamps of all rows, or none if the type is not tracked.
    ///
    /// # Safety
    /// Nobody writes the column while the slice is in use.
    #[inline]
    pub unsafe fn stamps(&self, signal: Signal) -> &[Stamp] {
        // SAFETY: (3), and the caller's word.
        unsafe { slice::from_raw_parts(self.first_stamp(signal), self.stamped_rows()) }
    }

    #[inline]
    fn stamped_rows(&self) -> usize {
        if self.is_tracked() { self.len } else { 0 }
    }

    /// Makes room for `capacity` rows in all.
    pub fn grow(&mut self, capacity: usize) {
        self.values.grow(capacity);
        if self.is_tracked() {
            for stamps in &mut self.stamps {
                stamps.rows.grow(capacity);
                stamps.summary.grow(capacity);
            }
        }
        self.capacity = self.capacity.max(capacity);
    }

    #[inline]
    pub fn reserve_one(&mut self) {
        if self.len == self.capacity {
            self.grow((self.len * 2).max(1));
        }
    }

    /// Appends a value. Its stamps are missing until `stamp_from`.
    ///
    /// # Safety
    /// `T` is the column's type, and there is room.
    #[inline]
    pub unsafe fn push_unstamped<T>(&mut self, value: T) {
        debug_assert!(self.len < self.capacity);
        // SAFETY: by the caller's word, and (2).
        unsafe { self.first_value::<T>().add(self.len).write(value) };
        self.len += 1;
    }

    /// Stamps the rows from `first` on as added `now`.
    pub fn stamp_from(&mut self, first: usize, now: Stamp) {
        let rows = first..self.stamped_rows();
        if rows.is_empty() {
            return;
        }
        for stamps in &mut self.stamps {
            for row in rows.clone() {
                // SAFETY: (2).
                unsafe { stamps.rows.start::<Stamp>().add(row).write(now) };
            }
            stamps.summary.raise_all(rows.clone(), now);
        }
    }

    /// # Safety
    /// `T` is the column's type, and there is room.
    #[inline]
    pub unsafe fn push<T: Component>(&mut self, value: T, stamps: RowStamps) {
        // SAFETY: the same contract, and the new row is allocated.
        unsafe {
            if T::Tracking::MODE != Mode::Untracked {
                self.stamp(self.len, stamps);
            }
            self.push_unstamped(value);
        }
    }

    /// # Safety
    /// The type is tracked, and `row` is allocated.
    #[inline]
    unsafe fn stamp(&mut self, row: usize, [added, changed]: RowStamps) {
        // SAFETY: the same contract.
        unsafe {
            self.stamps[0].set(row, added);
            self.stamps[1].set(row, changed);
        }
    }

    /// Writes `row`, and returns the value that it had.
    ///
    /// # Safety
    /// `T` is the column's type, and `row < len`.
    #[inline]
    pub unsafe fn replace<T: Component>(&mut self, row: usize, value: T, now: Stamp) -> T {
        // SAFETY: by the caller's word, and (1).
        unsafe {
            if T::Tracking::MODE != Mode::Untracked {
                self.stamps[Signal::Changed as usize].set(row, now);
            }
            self.first_value::<T>().add(row).replace(value)
        }
    }

    #[inline]
    fn value_at(&self, row: usize) -> *mut u8 {
        self.values
            .start::<u8>()
            .wrapping_add(row * self.values.item_size())
    }

    /// Shortens the column by moving the last row's stamps to `row`, and returns those of `row`.
    ///
    /// # Safety
    /// `row < len`, and the caller does the same to the values.
    #[inline]
    unsafe fn remove_stamps(&mut self, row: usize) -> Option<RowStamps> {
        debug_assert!(row < self.len);
        self.len -= 1;
        let last = self.len;
        // SAFETY: both rows were below `len`, so they are stamped (3).
        self.is_tracked().then(|| unsafe {
            [
                self.stamps[0].fill_hole(row, last),
                self.stamps[1].fill_hole(row, last),
            ]
        })
    }

    /// Moves `row` to the end of `target` with its stamps, and the last row into its place.
    ///
    /// # Safety
    /// `row < len`, and `target` has the same type and room.
    #[inline]
    pub unsafe fn transfer(&mut self, row: usize, target: &mut Self) {
        debug_assert!(self.id() == target.id() && target.len < target.capacity);
        let size = self.values.item_size();
        // SAFETY: by the caller's word. Each value ends up in exactly one live row.
        unsafe {
            if let Some(stamps) = self.remove_stamps(row) {
                target.stamp(target.len, stamps);
            }
            copy_value(self.value_at(row), target.value_at(target.len), size);
            copy_value(self.value_at(self.len), self.value_at(row), size);
        }
        target.len += 1;
    }

    /// Removes `row`, and moves the last row into its place. No user code runs: the value waits
    /// just past the end for `drop_evicted` or, with `keep`, for `take_evicted`.
    ///
    /// # Safety
    /// `row < len`.
    #[inline]
    pub unsafe fn evict(&mut self, row: usize, keep: bool) -> Option<RowStamps> {
        let size = self.values.item_size();
        // SAFETY: both rows were live, and two different rows do not overlap.
        unsafe {
            let stamps = self.remove_stamps(row);
            if !keep && !self.needs_drop() {
                copy_value(self.value_at(self.len), self.value_at(row), size);
            } else if row != self.len {
                ptr::swap_nonoverlapping(self.value_at(self.len), self.value_at(row), size);
            }
            stamps
        }
    }

    /// # Safety
    /// The last edit of the column was `evict`.
    #[inline]
    pub unsafe fn drop_evicted(&mut self) {
        if let Some(drop) = self.ty.drop {
            // SAFETY: `evict` left the value there, outside the live rows.
            unsafe { drop(self.value_at(self.len), 1) }
        }
    }

    /// # Safety
    /// `T` is the column's type, and its last edit was `evict` with `keep`.
    #[inline]
    pub unsafe fn take_evicted<T>(&mut self) -> T {
        // SAFETY: `evict` left the value there, outside the live rows.
        unsafe { self.first_value::<T>().add(self.len).read() }
    }
}

/// Copies the common sizes without calling `memmove`.
///
/// # Safety
/// As for [`ptr::copy`].
#[inline(always)]
unsafe fn copy_value(from: *const u8, to: *mut u8, size: usize) {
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

impl Stamped for Column {
    fn stamps_in_use(&self, found: &mut dyn FnMut(&[Stamp])) {
        for signal in [Signal::Added, Signal::Changed] {
            // SAFETY: only the clock calls this, while it has exclusive access to the storage.
            found(unsafe { self.stamps(signal) });
        }
    }

    fn renumber(&mut self, rebase: &Rebase) {
        let len = self.stamped_rows();
        for Stamps { rows, summary } in &mut self.stamps {
            // SAFETY: (3), and `&mut self`.
            let rows = unsafe { slice::from_raw_parts_mut(rows.start::<Stamp>(), len) };
            rows.iter_mut().for_each(|stamp| rebase.apply(stamp));
            summary.renumber(rebase);
        }
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        if let Some(drop) = self.ty.drop {
            // SAFETY: (1), and the column is not used again.
            unsafe { drop(self.values.start(), self.len) }
        }
    }
}
