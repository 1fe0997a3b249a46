//! The events of a timeline, in pages of slots that are reused one by one.

use std::{
    fmt,
    num::NonZeroU32,
    ops::{Index, IndexMut},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use super::{
    log::{NO_RUN, RunId},
    order::Order,
    payload::Payload,
};
use crate::component::history::Link;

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

pub(super) struct Slot {
    pub order: Order,
    /// Absent while it runs, and when the slot is free.
    pub payload: Option<Payload>,
    /// Its latest run, standing or undone, unless that is forgotten.
    pub run: RunId,
    /// The chain of the runs that cancelled it.
    pub cancels: Link,
    generation: NonZeroU32,
    pub state: State,
    /// `Timeline::remove` has taken it, and the next `run_until` undoes it.
    pub removed: bool,
}

const PAGE: usize = 256;

pub(super) struct Events {
    pages: Vec<Box<[Slot; PAGE]>>,
    free: Vec<u32>,
    timeline: u32,
    /// Payloads that wait to be dropped until the timeline is whole again.
    pub trash: Vec<Payload>,
}

impl Events {
    pub fn new() -> Self {
        static TIMELINES: AtomicU32 = AtomicU32::new(0);
        Self {
            pages: Vec::new(),
            free: Vec::new(),
            timeline: TIMELINES.fetch_add(1, Relaxed),
            trash: Vec::new(),
        }
    }

    /// How many slots are in use.
    #[inline]
    pub fn len(&self) -> usize {
        self.pages.len() * PAGE - self.free.len()
    }

    /// Stores a pending event.
    #[inline]
    pub fn add(&mut self, order: Order, payload: Payload) -> EventId {
        let place = self.free.pop().unwrap_or_else(|| self.grow());
        self.make_pending(place, order).payload = Some(payload);
        self.id_of(place)
    }

    #[inline]
    pub fn make_pending(&mut self, place: u32, mut order: Order) -> &mut Slot {
        order.slot = place;
        let slot = &mut self[place];
        (slot.order, slot.state) = (order, State::Pending);
        slot
    }

    /// Adds a page, and returns its first slot.
    #[cold]
    fn grow(&mut self) -> u32 {
        let end = u32::try_from((self.pages.len() + 1) * PAGE)
            .expect("a timeline holds fewer than 2³² events; call `forget_before`");
        let slots = (0..PAGE).map(|_| Slot {
            order: Order::start_of(0),
            payload: None,
            run: NO_RUN,
            cancels: Link::NONE,
            generation: NonZeroU32::MIN,
            state: State::Free,
            removed: false,
        });
        let page = slots.collect::<Box<[Slot]>>().try_into();
        self.pages.push(page.ok().expect("it has that length"));
        let first = end - PAGE as u32;
        self.free.extend((first + 1..end).rev());
        first
    }

    #[inline]
    pub fn id_of(&self, slot: u32) -> EventId {
        self.id(slot, self[slot].generation)
    }

    #[inline]
    pub fn id(&self, slot: u32, generation: NonZeroU32) -> EventId {
        EventId {
            slot,
            generation,
            timeline: self.timeline,
        }
    }

    /// The event, unless the id is stale or another timeline's.
    #[inline]
    pub fn get(&self, id: EventId) -> Option<&Slot> {
        let slot = &self.pages.get(id.slot as usize / PAGE)?[id.slot as usize % PAGE];
        (id.timeline == self.timeline
            && slot.generation == id.generation
            && slot.state != State::Free)
            .then_some(slot)
    }

    /// Like `get`, for editing.
    #[inline]
    pub fn find(&mut self, id: EventId) -> Option<&mut Slot> {
        self.get(id)?;
        Some(&mut self[id.slot])
    }

    /// Gives a slot another payload, or none.
    #[inline]
    pub fn set_payload(&mut self, slot: u32, payload: Option<Payload>) {
        let old = std::mem::replace(&mut self[slot].payload, payload);
        if let Some(old) = old.filter(Payload::needs_drop) {
            self.trash.push(old);
        }
    }

    /// Ends an event. A slot whose generations are used up is never used again.
    #[inline]
    pub fn release(&mut self, place: u32) {
        self.set_payload(place, None);
        let slot = &mut self[place];
        (slot.state, slot.removed) = (State::Free, false);
        (slot.run, slot.cancels) = (NO_RUN, Link::NONE);
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next;
            self.free.push(place);
        }
    }

    pub fn name_of(&self, slot: u32) -> Option<&'static str> {
        self[slot].payload.as_ref().map(Payload::name)
    }
}

impl Index<u32> for Events {
    type Output = Slot;

    #[inline]
    fn index(&self, slot: u32) -> &Slot {
        &self.pages[slot as usize / PAGE][slot as usize % PAGE]
    }
}

impl IndexMut<u32> for Events {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut Slot {
        &mut self.pages[slot as usize / PAGE][slot as usize % PAGE]
    }
}
