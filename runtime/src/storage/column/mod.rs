//! The values of one type, side by side with their stamps and the heads of their history.
#![expect(unsafe_code, reason = "stores values of a type known only at run time")]

pub(super) mod census;
mod moves;
mod only_row;
mod past;

use std::{alloc::Layout, any::TypeId, slice, sync::Arc};

pub(super) use moves::Movers;
pub(super) use only_row::RowState;

use super::ColumnType;
use crate::{
    base::{
        entity::Entity,
        memory::{Buffer, expect_writes},
        tick::{Rebase, Stamp, Stamped},
    },
    component::{
        Component,
        change::{Mode, Signal, Summary, Tracking},
        history::{FieldsHeader, Header, Keeps, PreRewindStamps, TypeHistories, TypeHistory},
    },
};

/// A row's two stamps: when it was added, and when it was last written.
pub(crate) type RowStamps = [Stamp; 2];

/// Invariants: (1) rows `0..len` hold live values of `ty`; (2) `len <= capacity`, and every buffer
/// in use has room for `capacity` rows; (3) if the type is tracked, rows `0..len` are stamped and
/// the summaries bound them, except between `push_unstamped` and `stamp_from`; (4) if it has
/// history, rows `0..len` have headers.
///
/// Queries write rows through `&Column`, so whoever reads them must know that there is no such
/// writer.
pub(crate) struct Column {
    values: Buffer,
    len: usize,
    capacity: usize,
    stamps: [Buffer; 2],
    summaries: [Summary; 2],
    headers: Buffer,
    /// For a type with history, unless the column holds removed values.
    type_history: Option<Arc<TypeHistory>>,
    /// Unless the column holds removed values.
    pre_rewind_stamps: Option<Arc<PreRewindStamps>>,
    ty: ColumnType,
}

impl Column {
    pub fn new(ty: ColumnType, mut histories: Option<&mut TypeHistories>) -> Self {
        let (header, keeps) = match ty.keeps() {
            Keeps::Nothing => (Layout::new::<()>(), false),
            Keeps::Values => (Layout::new::<Header>(), true),
            Keeps::Fields => (Layout::new::<FieldsHeader>(), true),
        };
        let shift = match ty.mode() {
            Mode::Untracked | Mode::Rows => None,
            // Nobody searches removed values for changes.
            Mode::Pages { shift } => histories.is_some().then_some(shift),
        };
        Self {
            values: Buffer::new(ty.value().layout()),
            len: 0,
            capacity: 0,
            stamps: [(); 2].map(|()| Buffer::new(Layout::new::<Stamp>())),
            summaries: [(); 2].map(|()| shift.map_or_else(Summary::default, Summary::paged)),
            headers: Buffer::new(header),
            pre_rewind_stamps: histories
                .as_mut()
                .map(|histories| histories.pre_rewind_stamps(ty.kind())),
            type_history: histories
                .filter(|_| keeps)
                .map(|histories| histories.get_or_add(ty.kind(), *ty.value())),
            ty,
        }
    }

    #[inline]
    pub fn ty(&self) -> &ColumnType {
        &self.ty
    }

    #[inline]
    pub fn id(&self) -> TypeId {
        self.ty.key().id
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn needs_drop(&self) -> bool {
        self.ty.value().needs_drop()
    }

    #[inline]
    pub fn type_history(&self) -> Option<&TypeHistory> {
        self.type_history.as_deref()
    }

    #[inline]
    pub fn first_value<T>(&self) -> *mut T {
        self.values.start()
    }

    #[inline]
    pub fn value_size(&self) -> usize {
        self.values.item_size()
    }

    #[inline]
    pub fn value_at(&self, row: usize) -> *mut u8 {
        self.values.item(row)
    }

    #[inline]
    pub fn first_stamp(&self, signal: Signal) -> *mut Stamp {
        self.stamps[signal as usize].start()
    }

    /// It dangles if the type has no history.
    #[inline]
    pub fn header_at(&self, row: usize) -> *mut Header {
        self.headers.item(row).cast()
    }

    pub fn header_size(&self) -> usize {
        self.headers.item_size()
    }

    #[inline]
    pub fn summary(&self, signal: Signal) -> &Summary {
        &self.summaries[signal as usize]
    }

    pub fn summary_mut(&mut self, signal: Signal) -> &mut Summary {
        &mut self.summaries[signal as usize]
    }

    /// The stamps of all rows, or none if the type is not tracked.
    ///
    /// # Safety
    /// Nobody writes the column while the slice is in use.
    #[inline]
    pub unsafe fn stamps(&self, signal: Signal) -> &[Stamp] {
        // SAFETY: the rows are stamped (3), and the caller keeps writers away.
        unsafe { slice::from_raw_parts(self.first_stamp(signal), self.stamped_rows()) }
    }

    #[inline]
    fn is_stamped(&self) -> bool {
        self.ty.mode() != Mode::Untracked
    }

    #[inline]
    fn stamped_rows(&self) -> usize {
        if self.is_stamped() { self.len } else { 0 }
    }

    fn rows_with_headers(&self) -> usize {
        if self.ty.keeps() == Keeps::Nothing {
            0
        } else {
            self.len
        }
    }

    /// The memory of the rows, without the summaries.
    pub fn bytes(&self) -> usize {
        [&self.values, &self.headers]
            .into_iter()
            .chain(&self.stamps)
            .map(Buffer::bytes)
            .sum()
    }

    /// Makes room for `capacity` rows in all.
    pub fn grow(&mut self, capacity: usize) {
        self.values.grow(capacity);
        if self.is_stamped() {
            self.stamps
                .iter_mut()
                .chain([&mut self.headers])
                .for_each(|buffer| buffer.grow(capacity));
            self.summaries
                .iter_mut()
                .for_each(|summary| summary.grow(capacity));
        }
        self.capacity = self.capacity.max(capacity);
    }

    /// Notes that `count` rows, which there is room for, are about to be written.
    pub fn expect_pushes(&self, count: usize) {
        let stamps = self.stamps.iter().filter(|_| self.is_stamped());
        for buffer in [&self.values, &self.headers].into_iter().chain(stamps) {
            expect_writes(buffer.item(self.len), count * buffer.item_size());
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.capacity = self.len;
        let buffers = [&mut self.values, &mut self.headers].into_iter();
        (buffers.chain(&mut self.stamps)).for_each(|buffer| buffer.shrink(self.len));
        (self.summaries.iter_mut()).for_each(|summary| summary.shrink(self.len));
    }

    #[inline]
    pub fn has_room(&self) -> bool {
        self.len != self.capacity
    }

    #[inline]
    pub fn reserve_one(&mut self) {
        if self.len == self.capacity {
            self.grow((self.len * 2).max(1));
        }
    }

    /// Appends the value of the entity with index `owner`. Its stamps are missing until
    /// `stamp_from`.
    ///
    /// # Safety
    /// `T` is the column's type, and there is room.
    #[inline(always)]
    pub unsafe fn push_unstamped<T: Component>(&mut self, value: T, owner: usize, now: Stamp) {
        debug_assert!(self.len < self.capacity);
        let (row, fresh) = (self.len, FieldsHeader::new(owner as u32, now));
        // SAFETY: the caller guarantees the type and the room, which all buffers have (2).
        unsafe {
            self.first_value::<T>().add(row).write(value);
            match T::Tracking::KEEPS {
                Keeps::Nothing => {}
                Keeps::Values => self.header_at(row).write(fresh.header),
                Keeps::Fields => self.header_at(row).cast::<FieldsHeader>().write(fresh),
            }
        }
        self.len = row + 1;
    }

    /// Takes in the values that were written just past the end, one for each of `owners`, as added
    /// `now`.
    ///
    /// # Safety
    /// There was room for them, and they are of the column's type.
    pub unsafe fn adopt(&mut self, owners: &[Entity], now: Stamp) {
        let first = self.len;
        self.len += owners.len();
        for (row, owner) in (first..self.rows_with_headers()).zip(owners) {
            let (fresh, header) = (
                FieldsHeader::new(owner.index() as u32, now),
                self.header_at(row),
            );
            // SAFETY: (2).
            unsafe {
                match self.ty.keeps() {
                    Keeps::Fields => header.cast::<FieldsHeader>().write(fresh),
                    Keeps::Nothing | Keeps::Values => header.write(fresh.header),
                }
            }
        }
        self.stamp_from(first, now);
    }

    /// Stamps the rows from `first` on as added `now`.
    pub fn stamp_from(&mut self, first: usize, now: Stamp) {
        let rows = first..self.stamped_rows();
        if rows.is_empty() {
            return;
        }
        for (stamps, summary) in self
            .stamps
            .iter()
            .map(Buffer::start::<Stamp>)
            .zip(&mut self.summaries)
        {
            // SAFETY: (2).
            rows.clone()
                .for_each(|row| unsafe { stamps.add(row).write(now) });
            summary.raise_all(rows.clone(), now);
        }
    }

    /// Appends a value that is added `now`.
    ///
    /// # Safety
    /// `T` is the column's type, and there is room.
    #[inline(always)]
    pub unsafe fn push<T: Component>(&mut self, value: T, owner: usize, now: Stamp) {
        let row = self.len;
        // SAFETY: the same contract, and the new row is allocated.
        unsafe {
            self.stamp_typed::<T>(Signal::Added, row, now);
            self.stamp_typed::<T>(Signal::Changed, row, now);
            self.push_unstamped(value, owner, now);
        }
    }

    /// # Safety
    /// `T` is the column's type, and `row` is allocated.
    #[inline(always)]
    unsafe fn stamp_typed<T: Component>(&mut self, signal: Signal, row: usize, now: Stamp) {
        if T::Tracking::MODE != Mode::Untracked {
            // SAFETY: the caller guarantees that `row` is allocated.
            unsafe { self.first_stamp(signal).add(row).write(now) };
            self.summaries[signal as usize].raise_now(row, now, T::Tracking::MODE != Mode::Rows);
        }
    }

    /// Gives a row new stamps, if the type has any.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn restamp(&mut self, row: usize, stamps: RowStamps) {
        assert!(row < self.len);
        if self.is_stamped() {
            for ((buffer, summary), stamp) in
                self.stamps.iter().zip(&mut self.summaries).zip(stamps)
            {
                // SAFETY: (3).
                unsafe { buffer.start::<Stamp>().add(row).write(stamp) };
                summary.refill(row, stamp);
                summary.raise_latest(stamp);
            }
        }
    }

    /// Writes `row`, and returns the value that it had, unless history keeps that.
    ///
    /// # Safety
    /// `T` is the column's type, `row < len`, and no `Mut` of the type is alive.
    #[inline]
    pub unsafe fn replace<T: Component>(&mut self, row: usize, value: T, now: Stamp) -> Option<T> {
        // SAFETY: the caller guarantees the type and the row, whose value is live (1).
        unsafe {
            let old = self.first_value::<T>().add(row).replace(value);
            self.note_replaced(row, Some(old), now)
        }
    }
}

impl Stamped for Column {
    fn stamps_in_use(&mut self, found: &mut dyn FnMut(&[Stamp])) {
        // SAFETY: (4), and `&mut self`.
        unsafe {
            found(self.stamps(Signal::Added));
            found(self.stamps(Signal::Changed));
            (0..self.rows_with_headers()).for_each(|row| found(&[(*self.header_at(row)).stamp]));
        }
    }

    fn renumber(&mut self, rebase: &Rebase) {
        for signal in [Signal::Added, Signal::Changed] {
            // SAFETY: (3), and `&mut self`.
            let rows =
                unsafe { slice::from_raw_parts_mut(self.first_stamp(signal), self.stamped_rows()) };
            rows.iter_mut().for_each(|stamp| rebase.apply(stamp));
            self.summaries[signal as usize].renumber(rebase);
        }
        // SAFETY: (4), and `&mut self`.
        (0..self.rows_with_headers())
            .for_each(|row| rebase.apply(unsafe { &mut (*self.header_at(row)).stamp }));
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        // SAFETY: (1), and the column is not used again.
        unsafe { self.ty.value().drop_values(self.values.start(), self.len) }
    }
}
