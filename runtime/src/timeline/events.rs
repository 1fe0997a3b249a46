//! The events of a timeline, in pages of slots that are reused one by one.

use std::{
    fmt,
    num::NonZeroU32,
    ops::{Index, IndexMut},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use super::{
    log::{NO_RUN, NO_TOUCH, RunId, TouchId},
    order::{Order, Rank},
    payload::Payload,
};

/// Names one event of one timeline. It never comes to name another.
///
/// Which id an event gets depends on the order of arrival, so events may store and compare ids
/// for equality, but must not order or hash them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EventId {
    pub(super) slot: u32,
    pub(super) generation: NonZeroU32,
    timeline: u32,
}

impl EventId {
    /// An id that names no event, for a field that is filled in later. Cancelling it does nothing.
    pub const PLACEHOLDER: Self = Self {
        slot: u32::MAX,
        generation: NonZeroU32::MIN,
        timeline: 0,
    };
}

impl fmt::Debug for EventId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EventId({}v{})", self.slot, self.generation)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Free,
    /// In the queue.
    Pending,
    /// Its latest run stands.
    Ran,
    /// Its turn came, and it had been cancelled.
    Skipped,
    /// The run that scheduled it was undone. The slot waits for a re-run to claim it.
    Retracted,
}

pub(super) struct EventSlot {
    /// With the number of the slot, these make up [`Events::order`].
    pub time: u64,
    rank: Rank,
    /// Absent while it runs, and when the slot is free.
    pub payload: Option<Payload>,
    /// Its latest run, standing or undone, unless that is forgotten.
    pub run: RunId,
    /// The chain of the runs that cancelled it.
    pub cancels: TouchId,
    pub generation: NonZeroU32,
    pub state: State,
    /// `Timeline::remove` has taken it, and the next `run_until` undoes it.
    pub removed: bool,
}

#[cfg(target_pointer_width = "64")]
static_assertions::const_assert_eq!(size_of::<EventSlot>(), 96);

const PAGE: usize = 256;

pub(super) struct Events {
    pages: Vec<Box<[EventSlot; PAGE]>>,
    free: Vec<u32>,
    timeline: u32,
    /// Payloads that wait to be dropped until no edit is under way, since `drop` is user code.
    pub trash: Vec<Payload>,
}

impl Default for Events {
    fn default() -> Self {
        static TIMELINES: AtomicU32 = AtomicU32::new(0);
        Self {
            pages: Vec::new(),
            free: Vec::new(),
            timeline: TIMELINES.fetch_add(1, Relaxed),
            trash: Vec::new(),
        }
    }
}

impl Events {
    /// How many slots are in use.
    #[inline]
    pub fn len(&self) -> usize {
        self.pages.len() * PAGE - self.free.len()
    }

    /// Stores a pending event.
    #[inline]
    pub fn add(&mut self, order: Order, payload: Payload) -> EventId {
        let index = self.free.pop().unwrap_or_else(|| self.grow());
        self.make_pending(index, order).payload = Some(payload);
        EventId {
            slot: index,
            generation: self[index].generation,
            timeline: self.timeline,
        }
    }

    #[inline]
    pub fn make_pending(&mut self, index: u32, order: Order) -> &mut EventSlot {
        let slot = &mut self[index];
        (slot.time, slot.rank, slot.state) = (order.time, order.rank, State::Pending);
        slot
    }

    /// Adds a page, and returns its first slot.
    #[cold]
    fn grow(&mut self) -> u32 {
        let end = u32::try_from((self.pages.len() + 1) * PAGE)
            .expect("a timeline holds fewer than 2³² events; call `forget_before`");
        let slots = (0..PAGE).map(|_| EventSlot {
            time: 0,
            rank: Rank::default(),
            payload: None,
            run: NO_RUN,
            cancels: NO_TOUCH,
            generation: NonZeroU32::MIN,
            state: State::Free,
            removed: false,
        });
        let page = slots.collect::<Box<[EventSlot]>>().try_into();
        self.pages.push(page.ok().expect("it has that length"));
        let first = end - PAGE as u32;
        self.free.extend((first + 1..end).rev());
        first
    }

    #[inline]
    pub fn order(&self, slot: u32) -> Order {
        let EventSlot { time, rank, .. } = self[slot];
        Order { time, rank, slot }
    }

    /// The event, unless the id is stale or another timeline's.
    #[inline]
    pub fn get(&self, id: EventId) -> Option<&EventSlot> {
        let slot = &self.pages.get(id.slot as usize / PAGE)?[id.slot as usize % PAGE];
        (id.timeline == self.timeline
            && slot.generation == id.generation
            && slot.state != State::Free)
            .then_some(slot)
    }

    /// Like `get`, for editing.
    #[inline]
    pub fn find(&mut self, id: EventId) -> Option<&mut EventSlot> {
        self.get(id)?;
        Some(&mut self[id.slot])
    }

    /// Gives a slot another payload, or none.
    #[inline]
    pub fn set_payload(&mut self, slot: u32, payload: Option<Payload>) {
        let old = std::mem::replace(&mut self[slot].payload, payload);
        if let Some(old) = old.filter(|old| old.needs_drop()) {
            self.trash.push(old);
        }
    }

    /// Ends an event. A slot whose generations are used up is never used again.
    #[inline]
    pub fn release(&mut self, index: u32) {
        self.set_payload(index, None);
        let slot = &mut self[index];
        (slot.state, slot.removed) = (State::Free, false);
        (slot.run, slot.cancels) = (NO_RUN, NO_TOUCH);
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next;
            self.free.push(index);
        }
    }

    pub fn name_of(&self, slot: u32) -> Option<&'static str> {
        self[slot].payload.as_ref().map(|event| event.name())
    }
}

impl Index<u32> for Events {
    type Output = EventSlot;

    #[inline]
    fn index(&self, slot: u32) -> &EventSlot {
        &self.pages[slot as usize / PAGE][slot as usize % PAGE]
    }
}

impl IndexMut<u32> for Events {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut EventSlot {
        &mut self.pages[slot as usize / PAGE][slot as usize % PAGE]
    }
}
