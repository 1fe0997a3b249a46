//! A `Mut` for a value that is in no column.
#![expect(unsafe_code, reason = "points a `Mut` at stamps of its own")]

use std::sync::atomic::AtomicU32;

use super::{HistoryTarget, Mut, Site, Tracking};
use crate::{
    base::tick::{NEVER, Stamp},
    component::{
        Component,
        history::{FieldsHeader, Keeps, SideHistory},
    },
};

const UNWRITTEN: Stamp = 1;
const WRITTEN: Stamp = 2;

/// Stands in for a row's stamps and header, and tells only whether there was a write.
pub(crate) struct WriteFlag {
    changed: Stamp,
    bound: AtomicU32,
    /// Says that the whole value is kept already, so that no write keeps anything.
    header: FieldsHeader,
}

impl WriteFlag {
    #[inline]
    pub fn new() -> Self {
        Self {
            changed: UNWRITTEN,
            bound: AtomicU32::new(NEVER),
            header: FieldsHeader::new(0, UNWRITTEN),
        }
    }

    #[inline]
    pub fn is_set(&self) -> bool {
        self.changed == WRITTEN
    }

    /// A `Mut` whose writes set the flag. `was` has its answers to `is_added` and `is_changed`.
    /// `scratch`, which must be of `T`, gains no node: a write only needs a slot to copy into.
    #[inline]
    pub fn watch<'a, T: Component>(
        &'a mut self,
        value: &'a mut T,
        was: [bool; 2],
        scratch: &'a mut SideHistory,
    ) -> Mut<'a, T> {
        let history_target = match T::Tracking::KEEPS {
            Keeps::Nothing => HistoryTarget {
                header: std::ptr::null_mut(),
                recorder: std::ptr::null_mut(),
            },
            Keeps::Values | Keeps::Fields => scratch.target::<T>(&mut self.header),
        };
        let site = Site {
            was,
            changed: &raw mut self.changed,
            bound: &raw const self.bound,
            history_target,
            now: WRITTEN,
        };
        // SAFETY: the `Mut` borrows all that `site` points to, and `target` reserved a slot for it.
        unsafe { Mut::new(value, site) }
    }
}
