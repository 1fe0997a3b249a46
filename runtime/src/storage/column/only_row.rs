//! Checked, typed access to a column of at most one row, as a resource has. Each method panics if
//! `T` is not the column's type. Numbers cite the invariants of [`Column`].

use std::any::TypeId;

use super::{Column, RowStamps};
use crate::{
    base::{entity::Entity, tick::Stamp},
    component::{
        Component, Tracked,
        change::{Exclusive, Signal, Tracking},
        history::{FieldsHeader, Keeps},
    },
};

/// All that a column keeps of a row beside its value.
#[derive(Clone, Copy)]
pub(crate) struct RowState {
    stamps: RowStamps,
    header: FieldsHeader,
}

impl RowState {
    /// When the row was last written, as simulated time sees it.
    pub fn written(&self, keeps: Keeps) -> Stamp {
        match keeps {
            Keeps::Nothing => self.stamps[Signal::Changed as usize],
            _ => self.header.header.stamp,
        }
    }

    pub fn all_stamps(&mut self) -> [&mut Stamp; 3] {
        let [added, changed] = &mut self.stamps;
        [added, changed, &mut self.header.header.stamp]
    }
}

impl Column {
    #[inline]
    pub fn only<T: Component>(&mut self) -> Option<&T> {
        assert!(self.id() == TypeId::of::<T>() && self.len <= 1);
        // SAFETY: the type and the row are checked, and `&mut self` keeps writers away.
        (self.len != 0).then(|| unsafe { &*self.first_value() })
    }

    /// Returns the value that this replaces, unless history keeps it.
    pub fn put_only<T: Component>(&mut self, value: T, now: Stamp) -> Option<T> {
        if self.only::<T>().is_some() {
            // SAFETY: the type and the row are checked, and `&mut self` rules out any `Mut`.
            return unsafe { self.replace(0, value, now) };
        }
        self.reserve_one();
        // SAFETY: the type is checked, and there is room.
        unsafe { self.push(value, Entity::PLACEHOLDER.index(), now) };
        None
    }

    pub fn take_only<T: Component>(&mut self) -> Option<T> {
        self.only::<T>()?;
        // SAFETY: the type and the row are checked.
        unsafe {
            self.evict(0, true);
            Some(self.take_evicted())
        }
    }

    /// The row's state, and a clone of its value if history would keep that at the next write.
    pub fn state_of_only<T: Tracked>(&mut self, now: Stamp) -> (RowState, Option<T>) {
        assert!(self.only::<T>().is_some());
        let (mut header, has_fields) = (
            FieldsHeader::new(0, now),
            T::Tracking::KEEPS == Keeps::Fields,
        );
        // SAFETY: (3), (4), and `&mut self` keeps writers away. A header is a `FieldsHeader` or its
        // first part.
        let (stamps, is_wanted) = unsafe {
            (self.header_at(0).cast::<u8>()).copy_to((&raw mut header).cast(), self.header_size());
            (
                [Signal::Added, Signal::Changed].map(|signal| self.stamps(signal)[0]),
                (self.type_history()).is_some_and(|it| {
                    let recorder = &mut *it.recorder(Some(Exclusive::new()));
                    recorder.wake();
                    recorder.wants_whole(self.header_at(0), has_fields)
                }),
            )
        };
        let clone = self
            .only()
            .filter(|_| is_wanted)
            .and_then(T::Tracking::duplicate);
        (RowState { stamps, header }, clone)
    }

    pub fn set_state_of_only(&mut self, state: RowState) {
        self.restamp(0, state.stamps);
        let header = (&raw const state.header).cast();
        // SAFETY: `restamp` checked the row, and (4). A header is a `FieldsHeader` or its first part.
        unsafe { (self.header_at(0).cast::<u8>()).copy_from(header, self.header_size()) };
    }

    /// Marks the row written `now`. `old` is what `state_of_only` gave, and comes back unless history
    /// keeps it.
    pub fn note_only_written<T: Component>(&mut self, old: Option<T>, now: Stamp) -> Option<T> {
        assert!(self.only::<T>().is_some());
        // SAFETY: the type and the row are checked, and `&mut self` rules out any `Mut`.
        unsafe { self.note_replaced(0, old, now) }
    }
}
