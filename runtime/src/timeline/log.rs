//! The runs of events, in the order that they happened, and what each of them touched.
#![expect(unsafe_code, reason = "reads and writes the nodes of a lane")]

use std::{
    collections::VecDeque,
    num::NonZeroU32,
    ops::{Index, IndexMut, Range},
};

use super::{
    events::{EventId, Events},
    order::Order,
};
use crate::component::{
    history::{Header, Lane, Link, Node},
    reclaim::ValueType,
};

/// Numbers a run. Nodes store its low half, which is enough among the runs that are kept.
pub(super) type RunId = u64;

pub(super) const NO_RUN: RunId = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Stands,
    /// It still owns the ids of what it scheduled and spawned, for the re-run.
    Undone,
    /// The re-run has taken those ids over.
    Replaced,
}

pub(super) struct Run {
    first_touch: u64,
    pub event: u32,
    pub fate: Fate,
}

/// What a run did. A cell is one kind of component of one entity, or the entity's existence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Act {
    Read,
    /// Read a component, and may have written it.
    Edit,
    Spawn,
    Despawn,
    Schedule,
    Cancel,
    /// Holds an id that an earlier run of the event used, and this one did not.
    SpareEntity,
    SpareEvent,
}

/// A node of the log. For an access, it is also the "read by" node on the cell's chain.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub act: Act,
    /// The kind of the cell or, for a cancel, the low bits of its event's generation.
    pub kind: u16,
    /// An entity's index, or an event's slot.
    pub subject: u32,
    /// The low half of the run, or the generation of an event that it scheduled.
    pub owner: u32,
    pub before: Link,
}

impl Touch {
    /// The event of `Schedule` or `SpareEvent`.
    pub fn child(self, events: &Events) -> EventId {
        let generation = NonZeroU32::new(self.owner).expect("it is a generation");
        events.id(self.subject, generation)
    }
}

type Tag = (Act, u16);

pub(super) struct Log {
    runs: VecDeque<Run>,
    first: RunId,
    /// Invariant: its type is `Tag`.
    touches: Lane,
}

impl Log {
    pub fn new() -> Self {
        Self {
            runs: VecDeque::new(),
            first: NO_RUN + 1,
            touches: Lane::new(ValueType::of::<Tag>(false)),
        }
    }

    /// The runs that are not forgotten.
    #[inline]
    pub fn kept(&self) -> Range<RunId> {
        self.first..self.first + self.runs.len() as u64
    }

    /// Starts a run, to which the next touches belong.
    #[inline]
    pub fn begin(&mut self, event: u32) -> RunId {
        assert!(
            self.runs.len() < u32::MAX as usize,
            "a timeline keeps fewer than 2³² runs; call `forget_before`"
        );
        self.runs.push_back(Run {
            first_touch: self.end(),
            event,
            fate: Fate::Stands,
        });
        self.kept().end - 1
    }

    #[inline]
    fn end(&self) -> u64 {
        self.touches.base() + self.touches.end() as u64
    }

    #[inline(always)]
    pub fn push(&mut self, touch: Touch) -> Link {
        let header = Header {
            link: touch.before,
            stamp: touch.subject,
            owner: touch.owner,
        };
        self.touches.make_room(self.touches.end());
        // SAFETY: the invariant, and the slot was allocated just now.
        unsafe { (self.touches).push_if::<Tag>(true, header, (touch.act, touch.kind)) }
    }

    /// The numbers of a run's touches.
    #[inline]
    pub fn touches_of(&self, run: RunId) -> Range<u64> {
        let next = self.runs.get((run + 1 - self.first) as usize);
        self[run].first_touch..next.map_or(self.end(), |next| next.first_touch)
    }

    #[inline]
    pub fn touch(&self, number: u64) -> Touch {
        Self::decode(self.touches.node((number - self.touches.base()) as usize))
    }

    #[inline]
    fn decode(Node { header, value }: Node) -> Touch {
        // SAFETY: the node is live in `touches`, and the invariant.
        let (act, kind) = unsafe { *value.cast::<Tag>() };
        Touch {
            act,
            kind,
            subject: header.stamp,
            owner: header.owner,
            before: header.link,
        }
    }

    /// The standing runs on a chain of touches, newest first.
    pub fn chain<'a>(
        &'a self,
        head: Link,
        events: &'a Events,
    ) -> impl Iterator<Item = (Order, RunId)> + 'a {
        let follow = |link| {
            #[cfg(test)]
            super::tests::count_link();
            self.touches.follow(link).map(Self::decode)
        };
        std::iter::successors(follow(head), move |touch| follow(touch.before))
            .filter_map(|touch| self.standing(touch.owner, events))
    }

    /// The run that a live node names, if it stands.
    #[inline]
    pub fn standing(&self, owner: u32, events: &Events) -> Option<(Order, RunId)> {
        let id = self.first + u64::from(owner.wrapping_sub(self.first as u32));
        let run = &self[id];
        (run.fate == Fate::Stands).then(|| (events[run.event].order, id))
    }

    #[inline]
    pub fn stands(&self, run: RunId) -> bool {
        run >= self.first && self[run].fate == Fate::Stands
    }

    /// For marking and forgetting, in step with the other lanes.
    pub fn lane_mut(&mut self) -> &mut Lane {
        &mut self.touches
    }

    pub fn forget_runs_before(&mut self, run: RunId) {
        self.runs.drain(..(run - self.first) as usize);
        self.first = run;
        if self.runs.capacity() > 4 * self.runs.len().max(1 << 14) {
            self.runs.shrink_to(2 * self.runs.len());
        }
    }
}

impl Index<RunId> for Log {
    type Output = Run;

    #[inline]
    fn index(&self, run: RunId) -> &Run {
        &self.runs[(run - self.first) as usize]
    }
}

impl IndexMut<RunId> for Log {
    #[inline]
    fn index_mut(&mut self, run: RunId) -> &mut Run {
        &mut self.runs[(run - self.first) as usize]
    }
}
