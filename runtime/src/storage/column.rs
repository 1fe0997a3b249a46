//! The values of one type, side by side with their stamps and the heads of their history.
#![expect(unsafe_code, reason = "stores values of a type known only at run time")]

use std::{
    alloc::Layout, any::TypeId, mem, ptr, slice, sync::Arc, sync::atomic::Ordering::Relaxed,
};

use super::ColumnType;
use crate::{
    change::{Mode, Signal, Summary, Tracking},
    component::Component,
    entity::Entity,
    history::{FieldsHeader, Header, Keeps, Ledger, Ledgers, Revivals},
    memory::{Buffer, copy_item, prefetch},
    reclaim::Batch,
    tick::{Rebase, Stamp, Stamped},
};

/// A row's two stamps: when it was added, and when it was last written.
pub(crate) type RowStamps = [Stamp; 2];

/// How much an edit must do beside moving the value, so that one test serves the common cases.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extras {
    None,
    Stamps,
    /// Stamps, and pages or headers or both.
    More,
}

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
    extras: Extras,
    stamps: [Buffer; 2],
    summaries: [Summary; 2],
    headers: Buffer,
    /// For a type with history, unless this is a grave.
    ledger: Option<Arc<Ledger>>,
    /// Unless this is a grave.
    revivals: Option<Arc<Revivals>>,
    ty: ColumnType,
}

impl Column {
    pub fn new(ty: ColumnType, mut ledgers: Option<&mut Ledgers>) -> Self {
        let (header, keeps) = match ty.keeps() {
            Keeps::Nothing => (Layout::new::<()>(), false),
            Keeps::Values => (Layout::new::<Header>(), true),
            Keeps::Fields => (Layout::new::<FieldsHeader>(), true),
        };
        let (extras, shift) = match ty.mode() {
            Mode::Untracked => (Extras::None, None),
            Mode::Rows => (if keeps { Extras::More } else { Extras::Stamps }, None),
            // Nobody searches a grave for changes.
            Mode::Pages { shift } => (Extras::More, ledgers.is_some().then_some(shift)),
        };
        Self {
            values: Buffer::new(ty.value().layout()),
            len: 0,
            capacity: 0,
            extras,
            stamps: [(); 2].map(|()| Buffer::new(Layout::new::<Stamp>())),
            summaries: [(); 2].map(|()| shift.map_or_else(Summary::default, Summary::paged)),
            headers: Buffer::new(header),
            revivals: ledgers.as_mut().map(|ledgers| ledgers.revivals(ty.kind())),
            ledger: ledgers
                .filter(|_| keeps)
                .map(|ledgers| ledgers.get_or_add(ty.kind(), *ty.value())),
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
    pub fn ledger(&self) -> Option<&Ledger> {
        self.ledger.as_deref()
    }

    #[inline]
    pub fn first_value<T>(&self) -> *mut T {
        self.values.start()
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

    /// The stamps of all rows, or none if the type is not tracked.
    ///
    /// # Safety
    /// Nobody writes the column while the slice is in use.
    #[inline]
    pub unsafe fn stamps(&self, signal: Signal) -> &[Stamp] {
        // SAFETY: (3), and the caller's word.
        unsafe { slice::from_raw_parts(self.first_stamp(signal), self.stamped_rows()) }
    }

    /// The stamps of one row as readers in simulated time see them: as if there had been no rewind.
    ///
    /// It only loads, so that the compiler removes it where nobody uses the answer.
    ///
    /// # Safety
    /// The type is tracked, the column has `row`, and nobody writes that meanwhile.
    #[inline(always)]
    pub unsafe fn simulated_stamps(&self, row: usize, owner: Entity) -> RowStamps {
        // SAFETY: (3), (4), and the caller's word.
        unsafe {
            let added = *self.first_stamp(Signal::Added).add(row);
            let changed = *self.first_stamp(Signal::Changed).add(row);
            let own = match &self.revivals {
                Some(revivals) => revivals.own_stamps(owner, added),
                None => None,
            };
            let [own_added, own_changed] = own.unwrap_or([added, changed]);
            if self.ty.keeps() != Keeps::Nothing {
                [own_added, (*self.header_at(row)).stamp]
            } else {
                [
                    own_added,
                    if changed == added {
                        own_changed
                    } else {
                        changed
                    },
                ]
            }
        }
    }

    /// The stamps that `row` must have in a grave, which knows nothing of revivals.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn own_stamps(&mut self, row: usize, owner: Entity) -> RowStamps {
        assert!(row < self.len);
        if self.extras == Extras::None {
            return RowStamps::default();
        }
        // SAFETY: checked just now, and `&mut self`.
        unsafe { self.simulated_stamps(row, owner) }
    }

    /// Stamps the last row, which has just come back from its grave, as added by the rewind `now`.
    ///
    /// # Safety
    /// Nobody else is using the storage.
    pub unsafe fn note_revived(&mut self, owner: Entity, now: Stamp) {
        let row = self.len - 1;
        if self.extras != Extras::None
            && let Some(revivals) = &self.revivals
        {
            // SAFETY: (3), and the caller's word.
            unsafe {
                revivals.note(
                    owner,
                    now,
                    [Signal::Added, Signal::Changed].map(|signal| self.stamps(signal)[row]),
                )
            };
        }
        self.restamp(row, [now; 2]);
    }

    #[inline]
    fn stamped_rows(&self) -> usize {
        if self.extras == Extras::None {
            0
        } else {
            self.len
        }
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
        if self.extras != Extras::None {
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
        let fresh = FieldsHeader::new(owner as u32, now);
        // SAFETY: by the caller's word, and (2).
        unsafe {
            self.first_value::<T>().add(self.len).write(value);
            match T::Tracking::KEEPS {
                Keeps::Nothing => {}
                Keeps::Values => self.header_at(self.len).write(fresh.header),
                Keeps::Fields => self.header_at(self.len).cast::<FieldsHeader>().write(fresh),
            }
        }
        self.len += 1;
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
        // SAFETY: the same contract, and the new row is allocated.
        unsafe {
            self.stamp_typed::<T>(Signal::Added, self.len, now);
            self.stamp_typed::<T>(Signal::Changed, self.len, now);
            self.push_unstamped(value, owner, now);
        }
    }

    /// # Safety
    /// `T` is the column's type, and `row` is allocated.
    #[inline(always)]
    unsafe fn stamp_typed<T: Component>(&mut self, signal: Signal, row: usize, now: Stamp) {
        if T::Tracking::MODE != Mode::Untracked {
            // SAFETY: by the caller's word.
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
        for ((buffer, summary), stamp) in self.stamps.iter().zip(&mut self.summaries).zip(stamps) {
            if self.extras != Extras::None {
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
        // SAFETY: by the caller's word, and (1).
        unsafe {
            let old = self.first_value::<T>().add(row).replace(value);
            self.note_replaced(row, Some(old), now)
        }
    }

    /// Notes that `row` has had a new value since `now`. Returns `old`, unless history keeps it.
    ///
    /// # Safety
    /// As for `replace`. `old` is `None` only if history does not want it.
    #[inline]
    pub unsafe fn note_replaced<T: Component>(
        &mut self,
        row: usize,
        old: Option<T>,
        now: Stamp,
    ) -> Option<T> {
        // SAFETY: by the caller's word, and (4).
        unsafe {
            self.stamp_typed::<T>(Signal::Changed, row, now);
            if T::Tracking::KEEPS != Keeps::Nothing
                && let Some(ledger) = self.ledger()
            {
                return (*ledger.recorder(true)).replaced(
                    self.header_at(row),
                    T::Tracking::KEEPS == Keeps::Fields,
                    old,
                    now,
                );
            }
            old
        }
    }

    #[inline]
    pub fn prefetch_for_restoring(&self, row: usize) {
        prefetch(self.value_at(row));
        prefetch(self.header_at(row));
        prefetch(self.first_stamp(Signal::Changed).wrapping_add(row));
    }

    /// Notes that a rewind has given `row` its old value, which came with `header`.
    ///
    /// # Panics
    /// If there is no such row, or the type has no history.
    #[inline]
    pub fn note_restored(&mut self, row: usize, header: Header, now: Stamp) {
        assert!(row < self.rows_with_headers());
        let summary = &self.summaries[Signal::Changed as usize];
        // SAFETY: (3), (4), and `&mut self`.
        unsafe {
            let own = &mut *self.header_at(row);
            // A row can have nodes for several fields, and must end up with the oldest header.
            if header.stamp < own.stamp {
                *own = header;
            }
            self.first_stamp(Signal::Changed).add(row).write(now);
            if let Mode::Pages { .. } = self.ty.mode() {
                summary.make_room(1, self.len);
                (*summary.open_row(row, now, true)).store(now, Relaxed);
            } else {
                summary.open_unpaged(now);
            }
        }
    }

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

impl Stamped for Column {
    fn stamps_in_use(&self, found: &mut dyn FnMut(&[Stamp])) {
        // SAFETY: (4). Only the clock calls this, while it has exclusive access to the storage.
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
