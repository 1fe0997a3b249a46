//! What a column does for history and simulated time. Numbers cite the invariants of [`Column`].

use std::sync::atomic::Ordering::Relaxed;

use super::{Column, RowStamps};
use crate::{
    base::{entity::Entity, memory::prefetch, tick::Stamp},
    component::{
        Component,
        change::{Exclusive, Mode, Signal, Tracking},
        history::{Header, Keeps},
    },
};

impl Column {
    /// The stamps of one row as readers in simulated time see them: as if there had been no rewind.
    ///
    /// It only loads, so that the compiler removes it where nobody uses the answer.
    ///
    /// # Safety
    /// The type is tracked, the column has `row`, and nobody writes that meanwhile.
    #[inline(always)]
    pub unsafe fn simulated_stamps(&self, row: usize, owner: Entity) -> RowStamps {
        // SAFETY: the caller guarantees the row, which is stamped (3) and may have a header (4).
        unsafe {
            let added = *self.first_stamp(Signal::Added).add(row);
            let changed = *self.first_stamp(Signal::Changed).add(row);
            let own = match &self.pre_rewind_stamps {
                Some(pre_rewind_stamps) => pre_rewind_stamps.own_stamps(owner, added),
                None => None,
            };
            let [own_added, own_changed] = own.unwrap_or([added, changed]);
            if self.ty.keeps() != Keeps::Nothing {
                [own_added, (*self.header_at(row)).stamp]
            } else {
                // The entry of an immutable value is kept up to date, as a rewind can replace one.
                let is_own = changed == added || own.is_some() && self.ty.info().immutable;
                [own_added, if is_own { own_changed } else { changed }]
            }
        }
    }

    /// The stamps that `row` must keep once it is removed, since `PreRewindStamps` covers only live values.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn own_stamps(&mut self, row: usize, owner: Entity) -> RowStamps {
        assert!(row < self.len);
        if !self.is_stamped() {
            return RowStamps::default();
        }
        // SAFETY: checked just now, and `&mut self`.
        unsafe { self.simulated_stamps(row, owner) }
    }

    /// When `row` was added, as ordinary readers see it, if the type is tracked.
    pub fn added_stamp(&mut self, row: usize) -> Stamp {
        // SAFETY: `&mut self` keeps writers away.
        let stamps = unsafe { self.stamps(Signal::Added) };
        stamps.get(row).copied().unwrap_or_default()
    }

    /// When `row` was added, as simulated time sees it, or never if the type is not tracked.
    #[cfg(feature = "save")]
    pub fn own_added(&self, row: usize, owner: Entity) -> Stamp {
        if row >= self.stamped_rows() {
            return Stamp::default();
        }
        // SAFETY: the row is stamped (3), and only an edit, which has `&mut self`, writes this stamp.
        let added = unsafe { *self.first_stamp(Signal::Added).add(row) };
        let own = (self.pre_rewind_stamps.as_ref()).and_then(|it| it.own_stamps(owner, added));
        own.map_or(added, |[added, _]| added)
    }

    /// Gives a row that has no history yet other stamps, in both times.
    ///
    /// # Panics
    /// If there is no such row.
    #[cfg(feature = "save")]
    pub fn redate(&mut self, row: usize, stamps: RowStamps) {
        self.restamp(row, stamps);
        if row < self.rows_with_headers() {
            // SAFETY: (4), and `&mut self`.
            unsafe { (*self.header_at(row)).stamp = stamps[Signal::Changed as usize] };
        }
    }

    /// Tells simulated time that the immutable value in `row` changes `now`.
    ///
    /// # Safety
    /// Nobody else is using the storage.
    #[inline]
    pub unsafe fn note_own_change(&mut self, row: usize, owner: Entity, now: Stamp) {
        let added = self.added_stamp(row);
        if let Some(pre_rewind_stamps) = &self.pre_rewind_stamps
            && self.is_stamped()
            && let Some([own_added, _]) = pre_rewind_stamps.own_stamps(owner, added)
        {
            // SAFETY: the same contract.
            unsafe { pre_rewind_stamps.note(owner, added, [own_added, now]) };
        }
    }

    /// Gives the last row, which a rewind has just brought back, the `stamps` that ordinary readers see.
    ///
    /// # Safety
    /// Nobody else is using the storage.
    pub unsafe fn note_brought_back(&mut self, owner: Entity, stamps: RowStamps) {
        let row = self.len - 1;
        if self.is_stamped()
            && let Some(pre_rewind_stamps) = &self.pre_rewind_stamps
        {
            // SAFETY: the row is stamped (3), and the caller has the storage to itself.
            unsafe {
                pre_rewind_stamps.note(
                    owner,
                    stamps[Signal::Added as usize],
                    [Signal::Added, Signal::Changed].map(|signal| self.stamps(signal)[row]),
                )
            };
        }
        self.restamp(row, stamps);
    }

    /// Notes that `row` has had a new value since `now`. Returns `old`, unless history keeps it.
    ///
    /// # Safety
    /// As for `replace`.
    #[inline]
    pub unsafe fn note_replaced<T: Component>(
        &mut self,
        row: usize,
        old: Option<T>,
        now: Stamp,
    ) -> Option<T> {
        // SAFETY: the caller guarantees the type and the row, which has a header if it needs one (4).
        unsafe {
            self.stamp_typed::<T>(Signal::Changed, row, now);
            if T::Tracking::KEEPS != Keeps::Nothing
                && let Some(type_history) = self.type_history()
            {
                return (*type_history.recorder(Some(Exclusive::new()))).replaced(
                    self.header_at(row),
                    T::Tracking::KEEPS == Keeps::Fields,
                    old,
                    now,
                );
            }
            old
        }
    }

    /// The value in `row`, for a write that marks nothing.
    ///
    /// # Panics
    /// If there is no such row, or the column is of another type.
    pub fn unmarked_mut<T: Component>(&mut self, row: usize) -> &mut T {
        assert!(row < self.len && self.id() == std::any::TypeId::of::<T>());
        // SAFETY: checked just now, the value is live (1), and `&mut self` keeps everyone else away.
        unsafe { &mut *self.first_value::<T>().add(row) }
    }

    #[inline]
    pub fn prefetch_for_restoring(&self, row: usize) {
        prefetch(self.value_at(row));
        prefetch(self.header_at(row));
        prefetch(self.first_stamp(Signal::Changed).wrapping_add(row));
    }

    /// Notes that a rewind or a seek gives `row` another value, and returns its header for that to edit.
    ///
    /// # Panics
    /// If there is no such row, or the type has no history.
    ///
    /// # Safety
    /// Nobody else is using the column.
    #[inline(always)]
    pub unsafe fn note_restored(&self, row: usize, now: Stamp) -> *mut Header {
        assert!(row < self.rows_with_headers());
        let summary = &self.summaries[Signal::Changed as usize];
        // SAFETY: (3), and the caller has the column to itself.
        unsafe {
            self.first_stamp(Signal::Changed).add(row).write(now);
            if let Mode::Pages { .. } = self.ty.mode() {
                (*summary.open_only_row(row, now, self.len)).store(now, Relaxed);
            } else {
                summary.open_unpaged(now);
            }
        }
        self.header_at(row)
    }
}
