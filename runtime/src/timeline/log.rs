//! The runs of events, in the order that they happened, and what each of them touched.

use std::{
    collections::VecDeque,
    ops::{Index, IndexMut, Range},
};

use super::{
    events::{EventId, Events},
    order::Order,
};

/// Numbers a run. Chains store its low half, which is enough among the runs that are kept.
pub(super) type RunId = u64;
pub(super) type TouchId = u64;

pub(super) const NO_RUN: RunId = 0;
pub(super) const NO_TOUCH: TouchId = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RunState {
    /// The world has its effects.
    Stands,
    /// It still owns the ids of what it scheduled and spawned, for the re-run.
    Undone,
    /// The re-run has taken those ids over.
    Replaced,
}

pub(super) struct RunRecord {
    first_touch: TouchId,
    /// The slot of its event.
    pub event: u32,
    pub state: RunState,
}

/// Puts a touch on a chain: that of the readers of a cell, or of the cancels of an event.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(super) struct ChainLink {
    /// The low half of the run that made the touch.
    run: u32,
    earlier: TouchId,
}

/// One thing that a run did. Entities are named by their indexes.
#[derive(Clone, Copy)]
pub(super) enum Touch {
    Read(u32, ChainLink),
    /// Read a cell of this kind, and may have written it.
    Edit(u16, u32, ChainLink),
    Spawn(u32),
    Despawn(u32),
    Schedule(EventId),
    /// The event's slot, and the low bits of its generation, which is all of it that fits.
    Cancel(u32, u16, ChainLink),
    /// Holds an id that an earlier run of the event used, and this one did not.
    SpareEntity(u32),
    SpareEvent(EventId),
}

static_assertions::const_assert_eq!(size_of::<Touch>(), 20);

/// A queue whose items keep their numbers, from 1, when older ones are dropped.
pub(super) struct Numbered<T> {
    items: VecDeque<T>,
    first: u64,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        let items = VecDeque::new();
        Self { items, first: 1 }
    }
}

impl<T> Numbered<T> {
    /// The numbers of the items that are not forgotten.
    #[inline]
    pub fn kept(&self) -> Range<u64> {
        self.first..self.first + self.items.len() as u64
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> u64 {
        let number = self.kept().end;
        self.items.push_back(item);
        number
    }

    #[inline]
    fn get(&self, number: u64) -> Option<&T> {
        (self.items).get(usize::try_from(number.checked_sub(self.first)?).ok()?)
    }

    fn forget_before(&mut self, number: u64) {
        self.items.drain(..(number - self.first) as usize);
        self.first = number;
        if self.items.capacity() > 4 * self.items.len().max(1 << 14) {
            self.items.shrink_to(2 * self.items.len());
        }
    }
}

impl<T> Index<u64> for Numbered<T> {
    type Output = T;

    #[inline]
    fn index(&self, number: u64) -> &T {
        &self.items[(number - self.first) as usize]
    }
}

impl<T> IndexMut<u64> for Numbered<T> {
    #[inline]
    fn index_mut(&mut self, number: u64) -> &mut T {
        &mut self.items[(number - self.first) as usize]
    }
}

#[derive(Default)]
pub(super) struct RunLog {
    pub runs: Numbered<RunRecord>,
    pub touches: Numbered<Touch>,
}

impl RunLog {
    /// Starts a run, to which the next touches belong.
    #[inline]
    pub fn begin(&mut self, event: u32) -> RunId {
        assert!(
            self.runs.items.len() < u32::MAX as usize,
            "a timeline keeps fewer than 2³² runs; call `forget_before`"
        );
        self.runs.push(RunRecord {
            first_touch: self.touches.kept().end,
            event,
            state: RunState::Stands,
        })
    }

    /// Appends a touch of `run`, and makes it the head of `chain`.
    #[inline(always)]
    pub fn push_on(
        &mut self,
        chain: &mut TouchId,
        run: RunId,
        touch: impl FnOnce(ChainLink) -> Touch,
    ) {
        let (run, earlier) = (run as u32, *chain);
        *chain = self.touches.push(touch(ChainLink { run, earlier }));
    }

    /// The first touch of a kept run, or of the next to begin.
    #[inline]
    fn first_touch(&self, run: RunId) -> TouchId {
        (self.runs.get(run)).map_or(self.touches.kept().end, |run| run.first_touch)
    }

    #[inline]
    pub fn touches_of(&self, run: RunId) -> Range<TouchId> {
        self.runs[run].first_touch..self.first_touch(run + 1)
    }

    /// The standing runs on a chain of touches, newest first.
    pub fn chain(&self, head: TouchId, events: &Events) -> impl Iterator<Item = (Order, RunId)> {
        let follow = |touch| {
            #[cfg(test)]
            super::tests::count_link();
            match *self.touches.get(touch)? {
                Touch::Read(_, link) | Touch::Edit(.., link) | Touch::Cancel(.., link) => {
                    Some(link)
                }
                _ => None,
            }
        };
        std::iter::successors(follow(head), move |link| follow(link.earlier))
            .filter_map(|link| self.standing(link.run, events))
    }

    /// The kept run with this low half, if it stands.
    #[inline]
    pub fn standing(&self, low_half: u32, events: &Events) -> Option<(Order, RunId)> {
        let id = self.runs.first + u64::from(low_half.wrapping_sub(self.runs.first as u32));
        let run = &self.runs[id];
        (run.state == RunState::Stands).then(|| (events.order(run.event), id))
    }

    #[inline]
    pub fn stands(&self, run: RunId) -> bool {
        (self.runs.get(run)).is_some_and(|run| run.state == RunState::Stands)
    }

    pub fn forget_before(&mut self, run: RunId) {
        self.touches.forget_before(self.first_touch(run));
        self.runs.forget_before(run);
    }
}
