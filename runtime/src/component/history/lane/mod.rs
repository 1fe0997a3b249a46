//! A run of pages for one kind of node, written by one thread at a time.
#![expect(unsafe_code, reason = "stores values of a type known only at run time")]

mod loose;
mod page;

use std::{collections::VecDeque, hint::select_unpredictable, ops::Range, ptr};

pub(crate) use loose::LooseNodes;
use page::Page;

use super::{Header, Link, Serial, give_back_room};
use crate::{
    base::{
        memory::PushSparingly,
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

/// A kept value or field, without its type. [`KeptNode`](super::KeptNode) is the safe form.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub header: Header,
    pub value: *mut u8,
}

/// Slots are counted from the start of the first page.
///
/// Invariants: (1) the slots `live` hold nodes whose values the lane owns; (2) the pages' `first`
/// links ascend; (3) the slots from `live.start` up to `live.end` and to `room` have memory.
///
/// A short lane, of up to a quarter of a page, has memory only near its nodes, and slides them back
/// as it goes on. That keeps a small world small.
pub(crate) struct Lane {
    pages: Vec<Page>,
    live: Range<usize>,
    /// The slots below this are allocated. It counts only the pages asked for in this period, so
    /// that `mark` can tell how many to keep.
    room: usize,
    /// How many slots the period before this one asked for.
    asked_before: u32,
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

    /// Whether nobody has asked for room, or added a node, since the last `mark` or `restart`.
    pub fn is_idle(&self) -> bool {
        self.room == 0 && !self.has_unmarked_nodes()
    }

    /// Whether it has nodes from after the newest checkpoint.
    #[inline]
    pub fn has_unmarked_nodes(&self) -> bool {
        !self.since(Serial::MAX).is_empty()
    }

    #[inline(always)]
    pub fn has_room(&self, slot: usize) -> bool {
        slot < self.room
    }

    /// Allocates every slot up to and including `slot`, which is at least `end`.
    #[inline]
    pub fn make_room(&mut self, slot: usize) {
        if !self.has_room(slot) {
            self.grow(slot);
        }
    }

    #[cold]
    fn grow(&mut self, slot: usize) {
        let (last, slots) = (slot >> self.shift, 1 << self.shift);
        let nodes = slot - self.live.start;
        let is_short = nodes < slots / 4;
        // A node is moved only a few times. A lane that has forgotten nothing may yet grow much more.
        let has_forgotten = self.base != 0 || self.live.start != 0;
        let spare = if has_forgotten {
            nodes / 32 + 1
        } else {
            nodes / 12 + 2
        };
        if self.pages.len() < 2 {
            self.pages.reserve_exact(last + 1 - self.pages.len());
        }
        for index in self.room.max(self.live.end) >> self.shift..=last {
            if index == self.pages.len() {
                self.pages.push(Page::new(self.ty.layout()));
            }
            let end = slots.min(slot + 1 - (index << self.shift));
            let held = self.pages[index].held();
            if held.end >= end {
                continue;
            }
            let kept = self.live_part(index);
            let wanted = if is_short {
                let needed = end - kept.start;
                let length = if held.len() >= needed + spare / 2 {
                    held.len()
                } else {
                    needed + spare
                };
                kept.start..slots.min(kept.start + length)
            } else {
                0..slots
            };
            self.pages[index].hold(wanted, kept, self.ty.layout());
        }
        self.room = (last << self.shift) + self.pages[last].held().end;
        self.shrink_first_page();
    }

    /// The live slots of a page, counted from its start.
    fn live_part(&self, page: usize) -> Range<usize> {
        let within = |slot: usize| (slot.saturating_sub(page << self.shift)).min(1 << self.shift);
        within(self.live.start)..within(self.live.end)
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
            let (to_header, to_value) = (page.header(slot), page.typed_value::<T>(slot));
            let first = page.first;
            to_header.write(header);
            to_value.write(value);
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
        let header = unsafe { *page.header(slot) };
        Node {
            header,
            value: page.value(slot),
        }
    }

    /// The nodes of `slots`, a page at a time: their headers, and the first of their values.
    ///
    /// # Panics
    /// If they are not live.
    #[inline]
    pub fn runs(&self, slots: Range<usize>) -> impl Iterator<Item = (&[Header], *mut u8)> {
        // SAFETY: (1), and headers change only while somebody has the storage to itself.
        (self.raw_runs(slots)).map(|(_, headers, values)| (unsafe { &*headers }, values))
    }

    /// Like `runs`, to edit them, and with the link of the first of each.
    #[inline]
    pub fn raw_runs(
        &self,
        slots: Range<usize>,
    ) -> impl Iterator<Item = (Link, *mut [Header], *mut u8)> {
        assert!(self.live.start <= slots.start && slots.end <= self.live.end);
        self.parts(slots).map(|(page, part)| {
            let page = &self.pages[page];
            let headers = ptr::slice_from_raw_parts_mut(page.header(part.start), part.len());
            (page.first.plus(part.start), headers, page.value(part.start))
        })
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
            (self.marks).push_sparingly((checkpoint, self.base + period.end as u64));
        }
        // The next period is likely to ask for as much as this one.
        self.note_asked_since(period.start);
        self.room = 0;
        self.keep_room_for(self.asked_before as usize);
    }

    /// Starts the period again after a rewind. Writers must call `make_room` again after it.
    pub fn restart(&mut self) {
        self.note_asked_since(self.live.end);
        self.room = 0;
    }

    fn note_asked_since(&mut self, slot: usize) {
        self.asked_before = u32::try_from(self.room.saturating_sub(slot)).unwrap_or(u32::MAX);
    }

    /// Frees the pages that wait for a busy period, since none is expected.
    pub fn free_spare_pages(&mut self) {
        self.asked_before = 0;
        self.keep_room_for(0);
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
            unsafe { batch.extend(self.pages[page].value(part.start), part.len()) };
        }
    }

    /// Removes the nodes written after `checkpoint`, and moves their values to `undone`.
    pub fn truncate(&mut self, checkpoint: Serial, undone: &mut Vec<Batch>) {
        let slots = self.since(checkpoint);
        self.cut(checkpoint);
        if self.ty.needs_drop() && !slots.is_empty() {
            // SAFETY: `live` no longer covers them.
            unsafe { self.move_out(slots, Batch::of_type_in(undone, &self.ty)) };
        }
    }

    /// Gives up the nodes written after `checkpoint`, whose values the caller must take.
    #[inline]
    fn cut(&mut self, checkpoint: Serial) {
        self.touched = self.touched_pages();
        self.live.end = self.since(checkpoint).start;
        self.marks.truncate(self.marks_until(checkpoint));
    }

    /// Removes the nodes written before `checkpoint`. Whole pages are recycled or handed over.
    pub fn forget_before(&mut self, checkpoint: Serial, outbox: &mut Outbox) {
        let first_kept = self.since(checkpoint).start;
        self.marks.drain(..self.marks_until(checkpoint));
        give_back_room(&mut self.marks, 1);
        self.forget_slots(first_kept, outbox);
        let asked = self.room.saturating_sub(self.since(Serial::MAX).start);
        self.keep_room_for(asked.max(self.asked_before as usize));
        self.shrink_first_page();
    }

    /// A short lane that crosses into a second page must not hold twice its memory.
    fn shrink_first_page(&mut self) {
        if let [page, _] = &self.pages[..] {
            let (held, kept, slots) = (page.held(), self.live_part(0), 1 << self.shift);
            let is_short = held.start != 0 && held.end == slots;
            if is_short && kept.start - held.start > held.len() / 32 {
                self.pages[0].hold(kept.start..slots, kept, self.ty.layout());
            }
        }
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
            let parts = self.parts(forgotten.start..whole_slots);
            for (page, (_, part)) in self.pages.drain(..whole_pages).zip(parts) {
                let (values, items) = page.into_values(part);
                // SAFETY: as above.
                batches.push(unsafe { Batch::from_parts(self.ty, values, items) });
            }
            self.touched -= whole_pages;
        } else if whole_pages != 0 {
            // Only the first can lack some memory, and then it is not worth keeping.
            let freed = usize::from(self.pages[0].held().len() >> self.shift == 0);
            let in_use = self.pages_in_use() - whole_pages;
            self.pages.drain(..freed);
            self.touched -= freed;
            // Recycled pages are used before those that were never written, which cost no memory yet.
            self.pages[..self.touched].rotate_left(whole_pages - freed);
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
        let pages = &self.pages[..self.pages_in_use()];
        let slots = match pages {
            [first, whole @ .., last] => {
                first.held().len() + (whole.len() << self.shift) + last.held().len()
            }
            _ => pages.iter().map(|page| page.held().len()).sum(),
        };
        slots * (size_of::<Header>() + self.ty.layout().size())
            + size_of_val(pages)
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
                rebase.apply(unsafe { &mut (*self.pages[page].header(slot)).stamp });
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
                    .drop_values(self.pages[page].value(part.start), part.len())
            };
        }
    }
}
