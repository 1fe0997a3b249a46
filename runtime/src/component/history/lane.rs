//! A run of pages for one kind of node, written by one thread at a time.
#![expect(unsafe_code, reason = "stores values of a type known only at run time")]

use std::{
    alloc::Layout,
    collections::VecDeque,
    hint::select_unpredictable,
    mem,
    ops::Range,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use super::{Header, Link, Serial, give_back_room};
use crate::{
    base::{
        memory::Buffer,
        tick::{Rebase, Stamp},
    },
    component::reclaim::{Batch, Outbox, ValueType},
};

const SLOT_BITS: u32 = 10;

/// Large values get fewer slots, to keep a page near this size.
const PAGE_BYTES: usize = 64 << 10;

/// How many pages beyond the last period's needs a lane keeps for reuse.
const SPARE_PAGES: usize = 16;

/// [`Lane::shift`] for values of this size.
const fn shift_for(size: usize) -> u32 {
    let mut shift = SLOT_BITS;
    while shift > 0 && size > PAGE_BYTES >> shift {
        shift -= 1;
    }
    shift
}

struct Page {
    headers: Buffer,
    values: Buffer,
    /// The link of its first slot.
    first: Link,
}

impl Page {
    fn new(value: Layout, slots: usize) -> Self {
        let (mut headers, mut values) = (Buffer::new(Layout::new::<Header>()), Buffer::new(value));
        headers.grow(slots);
        values.grow(slots);
        Self {
            headers,
            values,
            first: Self::new_first_link(),
        }
    }

    /// The link of a new page's first slot. Users never see links, so all worlds share a counter.
    fn new_first_link() -> Link {
        static PAGES: AtomicU64 = AtomicU64::new(1);
        Link(PAGES.fetch_add(1, Relaxed) << SLOT_BITS)
    }
}

/// A kept value or field, without its type. [`KeptNode`](super::KeptNode) is the safe form.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub header: Header,
    pub value: *mut u8,
}

/// Slots are counted from the start of the first page.
///
/// Invariants: (1) the slots `live` hold nodes whose values the lane owns; (2) the pages' `first`
/// links ascend.
pub(crate) struct Lane {
    pages: Vec<Page>,
    live: Range<usize>,
    /// The slots below this are allocated. It counts only the pages asked for in this period, so
    /// that `mark` can tell how many to keep.
    room: usize,
    /// How many slots the period before this one asked for.
    asked_before: usize,
    /// A page has `1 << shift` slots.
    shift: u32,
    ty: ValueType,
    /// How many slots came before the first page.
    base: u64,
    /// Where `live` ended, plus `base`, at each checkpoint at which that had moved.
    marks: VecDeque<(Serial, u64)>,
    /// How many pages have been written. The others are only address space.
    touched: usize,
}

impl Lane {
    pub fn new(ty: ValueType) -> Self {
        let shift = shift_for(ty.layout().size());
        Self {
            pages: Vec::new(),
            live: 0..0,
            room: 0,
            asked_before: 0,
            shift,
            ty,
            base: 0,
            marks: VecDeque::new(),
            touched: 0,
        }
    }

    #[inline]
    pub fn ty(&self) -> &ValueType {
        &self.ty
    }

    /// The slot that the next node goes to.
    #[inline]
    pub fn end(&self) -> usize {
        self.live.end
    }

    /// Whether it has no node, and has not been asked for much room lately.
    pub fn is_unused(&self) -> bool {
        self.live.is_empty() && self.pages.len() <= SPARE_PAGES
    }

    /// Allocates every slot up to and including `slot`.
    #[inline]
    pub fn make_room(&mut self, slot: usize) {
        if slot >= self.room {
            self.grow(slot);
        }
    }

    #[cold]
    fn grow(&mut self, slot: usize) {
        let pages = (slot >> self.shift) + 1;
        while self.pages.len() < pages {
            self.pages
                .push(Page::new(self.ty.layout(), 1 << self.shift));
        }
        self.room = pages << self.shift;
    }

    /// Writes a node to the next slot, and keeps it only if `keep`. Returns the link that the row
    /// must have from now on. It has no branch, because whether a write is its row's first in the
    /// period is hard to predict, and a copy to a slot that is already cached costs less than a miss.
    ///
    /// # Safety
    /// `T` is the lane's type, and the next slot is allocated. Unless `keep`, the value is leaked.
    #[inline(always)]
    pub unsafe fn push_if<T>(&mut self, keep: bool, header: Header, value: T) -> Link {
        let shift = const { shift_for(size_of::<T>()) };
        let end = self.live.end;
        let slot = end & ((1 << shift) - 1);
        // SAFETY: the caller guarantees that slot `end` is allocated, in pages of `T`.
        let first = unsafe {
            let page = self.pages.as_ptr().add(end >> shift).as_ref_unchecked();
            let (headers, values, first) = (
                page.headers.start::<Header>(),
                page.values.start::<T>(),
                page.first,
            );
            headers.add(slot).write(header);
            values.add(slot).write(value);
            first
        };
        self.live.end = end + usize::from(keep);
        select_unpredictable(keep, Link(first.0 + slot as u64), header.link)
    }

    /// Appends a node.
    ///
    /// # Panics
    /// If `T` is not the lane's type.
    #[inline]
    pub fn push<T: 'static>(&mut self, header: Header, value: T) -> Link {
        assert!(std::any::TypeId::of::<T>() == self.ty.id());
        self.make_room(self.live.end);
        // SAFETY: both were checked just now.
        unsafe { self.push_if(true, header, value) }
    }

    /// # Panics
    /// If the slot is not live.
    #[inline]
    pub fn node(&self, slot: usize) -> Node {
        assert!(self.live.contains(&slot));
        let page = &self.pages[slot >> self.shift];
        let slot = slot & ((1 << self.shift) - 1);
        // SAFETY: (1).
        let header = unsafe { *page.headers.start::<Header>().add(slot) };
        Node {
            header,
            value: page.values.item(slot),
        }
    }

    /// The node that `link` names, if this lane has it still.
    pub fn follow(&self, link: Link) -> Option<Node> {
        let pages_until = self.pages.partition_point(|page| page.first <= link);
        let page = pages_until.checked_sub(1)?;
        let offset = usize::try_from(link.0 - self.pages[page].first.0).ok();
        let slot = (page << self.shift) + offset.filter(|offset| offset >> self.shift == 0)?;
        self.live.contains(&slot).then(|| self.node(slot))
    }

    /// How many marks are not after `checkpoint`.
    #[inline]
    fn marks_until(&self, checkpoint: Serial) -> usize {
        match self.marks.back() {
            Some(&(newest, _)) if newest <= checkpoint => self.marks.len(),
            _ => (self.marks).partition_point(|&(serial, _)| serial <= checkpoint),
        }
    }

    /// The slots of the nodes that were written after a kept checkpoint.
    #[inline]
    pub fn since(&self, checkpoint: Serial) -> Range<usize> {
        let marks = self.marks_until(checkpoint);
        let start = marks.checked_sub(1).map_or(self.live.start, |mark| {
            (self.marks[mark].1 - self.base) as usize
        });
        start..self.live.end
    }

    /// Notes where a new checkpoint falls. Writers must call `make_room` again after it.
    pub fn mark(&mut self, checkpoint: Serial) {
        let period = self.since(checkpoint);
        if !period.is_empty() {
            self.marks
                .push_back((checkpoint, self.base + period.end as u64));
        }
        // The next period is likely to ask for as much as this one.
        self.asked_before = self.room.saturating_sub(period.start);
        self.room = 0;
        self.keep_room_for(self.asked_before);
    }

    /// Frees the pages beyond those that `nodes` more nodes would need, and `SPARE_PAGES`.
    fn keep_room_for(&mut self, nodes: usize) {
        let slots = self.room.max(self.live.end + nodes);
        self.keep_pages((slots >> self.shift) + SPARE_PAGES);
    }

    /// `count` must cover `live` and `room`.
    fn keep_pages(&mut self, count: usize) {
        self.pages.truncate(count);
        self.touched = self.touched_pages().min(self.pages.len());
    }

    /// Frees every page without a node. Writers must call `make_room` again after it.
    pub fn shrink_to_fit(&mut self) {
        self.room = self.room.min(self.live.end);
        self.keep_pages(self.pages_in_use());
        self.pages.shrink_to_fit();
        self.marks.shrink_to_fit();
    }

    fn pages_in_use(&self) -> usize {
        self.live.end.div_ceil(1 << self.shift)
    }

    fn touched_pages(&self) -> usize {
        self.touched.max(self.pages_in_use())
    }

    /// The pages that `slots` lie in, and the part of each.
    fn parts(&self, slots: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> + use<> {
        let shift = self.shift;
        let pages = if slots.is_empty() {
            0..0
        } else {
            slots.start >> shift..slots.end.div_ceil(1 << shift)
        };
        pages.map(move |page| {
            let first = page << shift;
            let end = slots.end.min(first + (1 << shift));
            (page, slots.start.max(first) - first..end - first)
        })
    }

    /// # Safety
    /// The lane has just given up the values of `slots`, and `batch` is of its type.
    unsafe fn move_out(&self, slots: Range<usize>, batch: &mut Batch) {
        for (page, part) in self.parts(slots) {
            // SAFETY: the caller guarantees that these values have no owner, and fit `batch`.
            unsafe { batch.extend(self.pages[page].values.item(part.start), part.len()) };
        }
    }

    /// Removes the nodes written after `checkpoint`, and moves their values to `undone`.
    pub fn truncate(&mut self, checkpoint: Serial, undone: &mut Vec<Batch>) {
        let slots = self.since(checkpoint);
        self.touched = self.touched_pages();
        self.live.end = slots.start;
        self.marks.truncate(self.marks_until(checkpoint));
        if self.ty.needs_drop() && !slots.is_empty() {
            // SAFETY: `live` no longer covers them.
            unsafe { self.move_out(slots, Batch::of_type_in(undone, &self.ty)) };
        }
    }

    /// Removes the nodes written before `checkpoint`. Whole pages are recycled or handed over.
    pub fn forget_before(&mut self, checkpoint: Serial, outbox: &mut Outbox) {
        let first_kept = self.since(checkpoint).start;
        self.marks.drain(..self.marks_until(checkpoint));
        give_back_room(&mut self.marks, 1);
        self.forget_slots(first_kept, outbox);
        let asked = self.room.saturating_sub(self.since(Serial::MAX).start);
        self.keep_room_for(asked.max(self.asked_before));
    }

    /// Removes every node and page.
    pub fn forget_all(&mut self, outbox: &mut Outbox) {
        self.forget_slots(self.live.end, outbox);
        *self = Self::new(self.ty);
    }

    fn forget_slots(&mut self, first_kept: usize, outbox: &mut Outbox) {
        let forgotten = self.live.start..first_kept;
        let whole_pages = first_kept >> self.shift;
        let whole_slots = whole_pages << self.shift;
        self.touched = self.touched_pages();
        let mut batches = Vec::new();
        if self.ty.needs_disposal() {
            let mut rest = Batch::new(self.ty);
            // SAFETY: `live` is cut below, before anything can unwind.
            unsafe { self.move_out(forgotten.start.max(whole_slots)..first_kept, &mut rest) };
            batches.push(rest);
            for (page, part) in self.parts(forgotten.start..whole_slots) {
                let values =
                    mem::replace(&mut self.pages[page].values, Buffer::new(self.ty.layout()));
                // SAFETY: as above.
                batches.push(unsafe { Batch::from_parts(self.ty, values, part) });
            }
            self.pages.drain(..whole_pages);
            self.touched -= whole_pages;
        } else if whole_pages != 0 {
            // Recycled pages are used before those that were never written, which cost no memory yet.
            self.pages[..self.touched].rotate_left(whole_pages);
            let in_use = self.pages_in_use() - whole_pages;
            self.pages[in_use..]
                .iter_mut()
                .for_each(|page| page.first = Page::new_first_link());
        }
        self.base += whole_slots as u64;
        self.live = first_kept - whole_slots..self.live.end - whole_slots;
        self.room = self.room.saturating_sub(whole_slots);
        batches.into_iter().for_each(|batch| outbox.forget(batch));
    }

    /// The pages that wait to be used again are left out, as no checkpoint holds them.
    pub fn bytes(&self) -> usize {
        let page = (size_of::<Header>() + self.ty.layout().size()) << self.shift;
        self.pages_in_use() * (page + size_of::<Page>())
            + self.marks.capacity() * size_of::<(Serial, u64)>()
    }

    pub fn stamps_in_use(&self, found: &mut dyn FnMut(&[Stamp])) {
        self.live
            .clone()
            .for_each(|slot| found(&[self.node(slot).header.stamp]));
    }

    pub fn renumber(&mut self, rebase: &Rebase) {
        for (page, part) in self.parts(self.live.clone()) {
            for slot in part {
                // SAFETY: (1), and `&mut self`.
                rebase.apply(unsafe {
                    &mut (*self.pages[page].headers.start::<Header>().add(slot)).stamp
                });
            }
        }
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        for (page, part) in self.parts(self.live.clone()) {
            // SAFETY: (1), and the lane is not used again.
            unsafe {
                self.ty
                    .drop_values(self.pages[page].values.item(part.start), part.len())
            };
        }
    }
}
