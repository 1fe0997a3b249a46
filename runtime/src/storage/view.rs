//! Typed access to the rows of a column.
#![expect(unsafe_code, reason = "makes references into columns")]

use std::{
    hint::assert_unchecked,
    ops::Range,
    ptr, slice,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use super::Column;
use crate::{
    base::{
        entity::Entity,
        memory::{Hint, prefetch},
        tick::{Stamp, Window},
    },
    component::{
        Component, Tracked,
        change::{
            Exclusive, HistoryTarget, Mode, Mut, Ref, Signal, Site, Summary, Tracking,
            copies_blindly,
        },
        history::{FieldsHeader, Header, Keeps, Recorder},
    },
};

/// What a fetch of one row goes through. `Column` leads to `Row` and `Summary`, and that to `Bound`.
#[derive(Clone, Copy)]
pub enum Part {
    /// The column's own fields.
    Column,
    /// The value, and what is kept beside it.
    Row,
    /// The fields that lead to the pages and the journal.
    Summary,
    /// The row's page, and with the token the next entry of the journal.
    Bound(Option<Exclusive>),
}

/// The pointers of a column of `T`, loaded once so that a loop keeps them in registers.
pub struct View<'w, T> {
    column: &'w Column,
    values: *mut T,
    added: *const Stamp,
    /// The entity of each row.
    owners: *const Entity,
    changed: *mut Stamp,
    /// Null unless the type has pages and the view is for writing.
    pages: *const AtomicU32,
    headers: *mut Header,
    /// Null unless the type has history and the view is for writing.
    recorder: *mut Recorder,
    /// `None` unless the view is for writing.
    exclusive: Option<Exclusive>,
    window: Window,
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

impl<'w, T: Component> View<'w, T> {
    /// # Safety
    /// `column` holds live values of `T` (not removed ones that history keeps), `owners` has the entity of each of its rows, and `window` is
    /// of its world's present.
    #[inline(always)]
    pub(crate) unsafe fn new(column: &'w Column, owners: &'w [Entity], window: Window) -> Self {
        debug_assert_eq!(column.id(), std::any::TypeId::of::<T>());
        Self {
            column,
            values: column.first_value(),
            owners: owners.as_ptr(),
            added: column.first_stamp(Signal::Added),
            changed: column.first_stamp(Signal::Changed),
            pages: ptr::null(),
            headers: column.header_at(0),
            recorder: ptr::null_mut(),
            exclusive: None,
            window,
        }
    }

    /// The view of a resource, whose only row is 0.
    ///
    /// # Safety
    /// As for `new`.
    #[inline(always)]
    pub(crate) unsafe fn of_resource(column: &'w Column, window: Window) -> Self {
        // SAFETY: the same contract.
        unsafe { Self::new(column, &[Entity::PLACEHOLDER], window) }
    }

    /// Readies the view for writing on this thread.
    #[inline(always)]
    pub(crate) fn for_writing(mut self, exclusive: Option<Exclusive>) -> Self {
        self.exclusive = exclusive;
        if let Mode::Pages { .. } = T::Tracking::MODE {
            // SAFETY: a column of live values has the pages that its mode asks for.
            self.pages = unsafe { self.summary().first_page() };
        }
        if T::Tracking::KEEPS != Keeps::Nothing {
            // SAFETY: a view is of a world's column, and those have a type history if they have history.
            let type_history = unsafe { self.column.type_history().unwrap_unchecked() };
            self.recorder = type_history.recorder(exclusive);
        }
        self
    }

    /// Like `for_writing`, with the recorder of `model`, which saves a lock. Its `Mut`s are only to be
    /// written: they do not tell what is new in simulated time.
    ///
    /// # Safety
    /// `model` is of the same world, and is `for_writing` on this thread.
    #[inline(always)]
    pub(crate) unsafe fn for_overwriting_like(mut self, model: &Self) -> Self {
        (self.exclusive, self.recorder) = (model.exclusive, model.recorder);
        self.window.simulated = false;
        if let Mode::Pages { .. } = T::Tracking::MODE {
            // SAFETY: a column of live values has the pages that its mode asks for.
            self.pages = unsafe { self.summary().first_page() };
        }
        self
    }

    /// Reserves room in the history for `fetches` new `Mut`s.
    ///
    /// # Safety
    /// The view is `for_writing`, on this thread.
    #[inline(always)]
    unsafe fn reserve(&self, fetches: usize) {
        if const { copies_blindly::<T>() } {
            // SAFETY: the recorder is this thread's, and is borrowed only within such calls.
            unsafe { (*self.recorder).reserve(fetches, self.window.now) };
        } else if T::Tracking::KEEPS != Keeps::Nothing {
            // SAFETY: as above.
            unsafe { (*self.recorder).wake() };
        }
    }

    #[inline(always)]
    fn summary(&self) -> &'w Summary {
        self.column.summary(Signal::Changed)
    }

    /// Starts loading rows that will be fetched soon.
    #[inline(always)]
    pub(crate) fn prefetch(&self, hint: Hint, for_writing: bool) {
        hint.apply(self.values);
        if for_writing && T::Tracking::MODE != Mode::Untracked {
            hint.apply(self.changed);
            match T::Tracking::KEEPS {
                Keeps::Nothing => {}
                Keeps::Values => hint.apply(self.headers),
                Keeps::Fields => hint.apply(self.headers.cast::<FieldsHeader>()),
            }
        }
    }

    /// Starts loading a part of what a fetch of `row` on its own would, in a column of `T`.
    ///
    /// # Safety
    /// If `for_writing`, an `Exclusive` in `part` covers the column.
    #[inline(always)]
    pub(crate) unsafe fn prefetch_part(column: &Column, part: Part, row: usize, for_writing: bool) {
        let stamps = for_writing && T::Tracking::MODE != Mode::Untracked;
        let summary = column.summary(Signal::Changed);
        match (part, T::Tracking::MODE) {
            (Part::Column, _) => column.prefetch_fields(stamps),
            (Part::Row, _) => {
                Hint::Row(row).apply(column.first_value::<T>());
                if stamps {
                    prefetch(column.first_stamp(Signal::Changed).wrapping_add(row));
                    if T::Tracking::KEEPS != Keeps::Nothing {
                        prefetch(column.header_at(row));
                    }
                }
            }
            (Part::Summary, Mode::Pages { .. }) if stamps => summary.prefetch_fields(),
            (Part::Bound(exclusive), Mode::Pages { shift }) if stamps => {
                // SAFETY: the same contract.
                unsafe { summary.prefetch_bound(row, shift, exclusive) };
            }
            (Part::Summary | Part::Bound(_), _) => {}
        }
    }

    /// The values of `rows`, which the column must have before this is used.
    #[inline(always)]
    pub(crate) fn slice(&self, rows: Range<usize>) -> *mut [T] {
        debug_assert!(rows.end <= self.column.len());
        ptr::slice_from_raw_parts_mut(self.values.wrapping_add(rows.start), rows.len())
    }

    /// # Safety
    /// The column has `row`, and nobody writes it during `'w`.
    #[inline(always)]
    pub(crate) unsafe fn get(&self, row: usize) -> &'w T {
        debug_assert!(row < self.column.len());
        // SAFETY: the caller guarantees that the row exists and is not being written.
        unsafe { &*self.value_at(row) }
    }

    /// # Safety
    /// The column has `row`.
    #[inline(always)]
    unsafe fn value_at(&self, row: usize) -> *mut T {
        // SAFETY: the row exists, and a buffer's start is never null. Without the hint, a `for` loop
        // tests for null for each row, to tell the item from `None`.
        unsafe {
            assert_unchecked(!self.values.is_null());
            self.values.add(row)
        }
    }

    /// # Safety
    /// As for `get`.
    #[inline(always)]
    pub(crate) unsafe fn get_ref(&self, row: usize) -> Ref<'w, T>
    where
        T: Tracked,
    {
        // SAFETY: the same contract.
        let ([added, changed], value) = unsafe { (self.unseen(row), self.get(row)) };
        Ref {
            value,
            added,
            changed,
        }
    }

    /// Whether `row` was added, and whether it was written, since the reader last looked.
    ///
    /// # Safety
    /// The column has `row`, and nobody else writes it meanwhile.
    #[inline(always)]
    unsafe fn unseen(&self, row: usize) -> [bool; 2] {
        if T::Tracking::MODE == Mode::Untracked {
            return [false; 2];
        }
        // SAFETY: the row exists and is not being written, and the rows of a tracked type have stamps.
        let [added, changed] = unsafe {
            if self.window.simulated {
                self.column.simulated_stamps(row, *self.owners.add(row))
            } else {
                [*self.added.add(row), *self.changed.add(row)]
            }
        };
        [added > self.window.since, changed > self.window.since]
    }

    /// Readies `rows`, at least one, for `get_opened`.
    ///
    /// # Safety
    /// The column has them. The view is `for_writing`, on this thread, as it must be for the
    /// methods below, up to `get_scattered`.
    #[inline(always)]
    pub(crate) unsafe fn open(&self, rows: Range<usize>) {
        // SAFETY: the same contract.
        unsafe { self.reserve(rows.len()) };
        match T::Tracking::MODE {
            Mode::Untracked => {}
            Mode::Rows => self.summary().open_unpaged(self.window.now),
            // SAFETY: the column has these pages, and the rows.
            Mode::Pages { shift } => unsafe { self.summary().open(rows, shift, self.window.now) },
        }
    }

    /// Access for a loop over many rows.
    ///
    /// # Safety
    /// The column has `row`, `open` or `open_unreported` covered it, and nothing else uses it during `'w`.
    #[inline(always)]
    pub(crate) unsafe fn get_opened(&self, row: usize) -> Mut<'w, T> {
        let bound = match T::Tracking::MODE {
            Mode::Pages { shift } => self.pages.wrapping_add(row >> shift),
            Mode::Untracked | Mode::Rows => ptr::null(),
        };
        // SAFETY: the same contract, and every row has a page.
        unsafe { self.mut_at(row, self.site(row, bound)) }
    }

    /// Whether the page of `row`, if it has one, has the present stamp.
    ///
    /// # Safety
    /// The column has `row`, and the view is `for_writing`.
    #[inline(always)]
    pub(crate) unsafe fn page_is_stamped(&self, row: usize) -> bool {
        let Mode::Pages { shift } = T::Tracking::MODE else {
            return true;
        };
        // SAFETY: every row has a page.
        unsafe { (*self.pages.add(row >> shift)).load(Relaxed) == self.window.now }
    }

    /// Like `open`, for so many calls of `get_opened` whose writes will leave their pages alone. Readers
    /// may miss each row until it is reported, by one of the two methods below.
    ///
    /// # Safety
    /// The view is `for_writing`, on this thread.
    #[inline(always)]
    pub(crate) unsafe fn open_unreported(&self, fetches: usize) {
        // SAFETY: the same contract.
        unsafe { self.reserve(fetches) };
        self.summary().open_unpaged(self.window.now);
    }

    /// Stamps the pages of `rows`, at least one.
    ///
    /// # Safety
    /// The column has them, and the view is `for_writing`.
    #[inline(always)]
    pub(crate) unsafe fn report_all(&self, rows: Range<usize>) {
        let (Mode::Pages { shift }, now) = (T::Tracking::MODE, self.window.now) else {
            return;
        };
        for page in rows.start >> shift..((rows.end - 1) >> shift) + 1 {
            let first = page << shift;
            // SAFETY: the column has these pages, and the first row of each. The bounds above a page that
            // has the present stamp are as new, and skipping the store keeps threads from fighting.
            unsafe {
                if !self.page_is_stamped(first) {
                    self.summary().open(first..first + 1, shift, now);
                    (*self.pages.add(page)).store(now, Relaxed);
                }
            }
        }
    }

    /// Tells the journal or the page of `row`, if that has the present stamp. The view need not be
    /// `for_writing`.
    ///
    /// # Safety
    /// The column has `row`, no other thread is using it, and no `Mut` into it is used again.
    #[inline]
    pub(crate) unsafe fn report_if_written(&self, row: usize) {
        if let Mode::Pages { .. } = T::Tracking::MODE {
            // SAFETY: the same contract, and with pages the row has a stamp and gets a bound.
            unsafe {
                if *self.changed.add(row) == self.window.now {
                    (*self.open_only(row)).store(self.window.now, Relaxed);
                }
            }
        }
    }

    /// Does what a write through a `Mut` of each of `rows`, at least one, would.
    ///
    /// # Safety
    /// As for `get_opened`, for as long as this call takes.
    #[inline]
    pub(crate) unsafe fn mark_opened(&self, rows: Range<usize>) {
        if T::Tracking::KEEPS != Keeps::Nothing {
            // SAFETY: the same contract.
            return rows.for_each(|row| unsafe { self.get_opened(row) }.set_changed());
        }
        let now = self.window.now;
        if T::Tracking::MODE != Mode::Untracked {
            // SAFETY: the rows have stamps, and the caller guarantees that nothing else uses them.
            unsafe { slice::from_raw_parts_mut(self.changed.add(rows.start), rows.len()) }
                .fill(now);
        }
        if let Mode::Pages { shift } = T::Tracking::MODE {
            for page in rows.start >> shift..=(rows.end - 1) >> shift {
                // SAFETY: every row has a page.
                unsafe { (*self.pages.add(page)).store(now, Relaxed) };
            }
        }
    }

    /// Readies the column for `fetches` calls of `get_scattered`. They work without it, but leave
    /// readers more to scan.
    ///
    /// # Safety
    /// No other thread is using the column, and no `Mut` into it is used again. With history, that
    /// goes for all columns of the type.
    #[inline(always)]
    pub(crate) unsafe fn expect_scattered(&self, fetches: usize) {
        if T::Tracking::KEEPS != Keeps::Nothing {
            // SAFETY: the same contract.
            unsafe { (*self.recorder).release() };
        }
        if let Mode::Pages { .. } = T::Tracking::MODE {
            // SAFETY: the same contract.
            unsafe { self.summary().make_room(fetches, self.column.len()) };
        }
    }

    /// Access to a row on its own.
    ///
    /// # Safety
    /// The column has `row`, and nothing else uses it during `'w`. If `only`, no earlier `Mut` that the
    /// caller took of the type is used again.
    #[inline(always)]
    pub(crate) unsafe fn get_scattered(&self, row: usize, only: bool) -> Mut<'w, T> {
        // SAFETY: the same contract, and the mode says whether there are pages. If the view is
        // exclusive, nobody but the caller has a `Mut`.
        unsafe {
            if only && self.exclusive.is_some() {
                return self.fetch_only(row);
            }
            if let Mode::Pages { .. } = T::Tracking::MODE {
                self.reserve(1);
                let bound = self
                    .summary()
                    .open_row(row, self.window.now, self.exclusive);
                return self.mut_at(row, self.site(row, bound));
            }
            self.open(row..row + 1);
            self.get_opened(row)
        }
    }

    /// Access to the only row that will be in use. The view need not be `for_writing`.
    ///
    /// # Safety
    /// The column has `row`, and nothing else uses the type during `'w`.
    #[inline(always)]
    pub(crate) unsafe fn get_only(self, row: usize) -> Mut<'w, T> {
        if T::Tracking::KEEPS != Keeps::Nothing {
            // The row is likely not cached, and the write reaches it only after the history's work.
            self.prefetch(Hint::Row(row), true);
        }
        // SAFETY: the caller guarantees that nothing else uses the type.
        unsafe { self.for_writing(Some(Exclusive::new())).fetch_only(row) }
    }

    /// # Safety
    /// The view is exclusive, the column has `row`, and no earlier `Mut` that the view covers is used again.
    #[inline(always)]
    unsafe fn fetch_only(&self, row: usize) -> Mut<'w, T> {
        // SAFETY: the same contract.
        unsafe {
            if T::Tracking::KEEPS != Keeps::Nothing {
                (*self.recorder).reserve_only();
            }
            let bound = self.open_only(row);
            // Pointers that are loaded after the rare calls above need not be saved across those.
            let view = Self {
                values: self.column.first_value(),
                changed: self.column.first_stamp(Signal::Changed),
                ..*self
            };
            view.mut_at(row, view.site(row, bound))
        }
    }

    /// Notes that `row` may be written, and returns its bound.
    ///
    /// # Safety
    /// The column has `row`, no other thread is using it, and no `Mut` into it is used again.
    #[inline(always)]
    unsafe fn open_only(&self, row: usize) -> *const AtomicU32 {
        let (summary, now) = (self.summary(), self.window.now);
        match T::Tracking::MODE {
            Mode::Untracked => {}
            Mode::Rows => summary.open_unpaged(now),
            Mode::Pages { shift } => {
                // SAFETY: the same contract, and the mode says that there are such pages.
                return unsafe {
                    summary.open_only_row_typed(row, shift, now, || self.column.len())
                };
            }
        }
        ptr::null()
    }

    /// Like `get_only`, but old values go to `target` and not to the world's history.
    ///
    /// # Safety
    /// As for `get_only`. The target is valid and ours during `'w`, its header is a `FieldsHeader`, and
    /// its recorder is of `T` with a slot reserved.
    #[inline(always)]
    pub(crate) unsafe fn get_kept_by(self, row: usize, target: HistoryTarget) -> Mut<'w, T> {
        // SAFETY: the same contract.
        unsafe {
            let mut site = self.site(row, self.open_only(row));
            (site.was, site.history_target) = ([false; 2], target);
            self.mut_at(row, site)
        }
    }

    /// # Safety
    /// The column has `row`, and nobody else writes it meanwhile.
    #[inline(always)]
    unsafe fn site(&self, row: usize, bound: *const AtomicU32) -> Site {
        let header = match T::Tracking::KEEPS {
            Keeps::Fields => self.headers.cast::<FieldsHeader>().wrapping_add(row).cast(),
            Keeps::Nothing | Keeps::Values => self.headers.wrapping_add(row),
        };
        let recorder = self.recorder;
        Site {
            // SAFETY: the same contract.
            was: unsafe { self.unseen(row) },
            // Without tracking the stamps dangle, and are not used.
            changed: self.changed.wrapping_add(row),
            bound,
            history_target: HistoryTarget { header, recorder },
            now: self.window.now,
        }
    }

    /// # Safety
    /// The column has `row`, nothing else uses it during `'w`, and `site` is that of the row.
    #[inline(always)]
    unsafe fn mut_at(&self, row: usize, site: Site) -> Mut<'w, T> {
        debug_assert!(row < self.column.len());
        // SAFETY: the same contract.
        unsafe { Mut::new(&mut *self.value_at(row), site) }
    }
}
