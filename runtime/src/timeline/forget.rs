//! Giving up the past: whole pages go, with the events and ids that only they needed.

use super::{
    events::State,
    log::{Act, Fate, NO_RUN, RunId, Touch},
    order::Order,
    records::Records,
};
use crate::{
    World,
    base::panics::between_steps,
    component::{history::Lane, reclaim::Batch},
    storage::{ParkedEntities, Storage},
};

/// How many runs there are at most between two marks.
pub(super) const RUNS_PER_MARK: RunId = 1024;

/// A place in the log and in every lane.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// The first run after it, which is also its serial in the lanes.
    run: RunId,
    /// No run before it was later than this.
    latest: u64,
}

impl Records {
    fn lanes_mut(&mut self) -> impl Iterator<Item = &mut Lane> {
        (self.cells.kinds.iter_mut())
            .flat_map(|kind| kind.lanes_mut())
            .chain([self.log.lane_mut()])
    }

    /// Notes that the log can be cut here, between two runs.
    pub fn mark(&mut self) {
        let (kept, latest) = (self.log.kept(), self.latest.max(self.frontier.time));
        if self.marks.back().map_or(kept.start, |mark| mark.run) != kept.end {
            let run = kept.end;
            self.marks.push_back(Mark { run, latest });
            self.lanes_mut().for_each(|lane| lane.mark(run));
        }
    }

    /// How many marks have only runs before `time` behind them, and the first run after those.
    fn marks_before(&self, time: u64) -> (usize, RunId) {
        let marks = self.marks.partition_point(|mark| mark.latest < time);
        let last = marks.checked_sub(1).map(|mark| self.marks[mark].run);
        (marks, last.unwrap_or(self.log.kept().start))
    }

    /// The standing runs at or after `time`, as they happened.
    pub fn standing_from(&self, time: u64) -> impl Iterator<Item = (Order, RunId)> {
        (self.marks_before(time).1..self.log.kept().end)
            .filter_map(|run| self.log.standing(run as u32, &self.events))
            .filter(move |(order, _)| order.time >= time)
    }

    /// Once most runs from `time` on are undone, moves the frontier back to the last that stands.
    /// The rest of a wide repair then searches nothing. The undoing has paid for the scans.
    pub fn retreat(&mut self, time: u64) {
        let later = self.log.kept().end - self.marks_before(time).1;
        if 2 * self.undone as u64 > later {
            let last = self.standing_from(time).map(|(order, _)| order).max();
            self.latest = self.latest.max(self.frontier.time);
            self.frontier = last.map_or(Order::start_of(time), Order::next);
            if 4 * std::mem::take(&mut self.undone) > self.events.len() {
                self.queue.turn_back(time, &self.events);
            }
        }
    }

    /// Makes the runs before `time` final. No event before it may be pending.
    pub fn forget_before(&mut self, world: &mut World, parked: &mut ParkedEntities, time: u64) {
        self.floor = time;
        self.mark();
        let (marks, end) = self.marks_before(time);
        self.marks.drain(..marks);
        let forgotten = (end - self.log.kept().start) as usize;
        if forgotten == 0 {
            return;
        }
        self.begin_edit();
        self.forget_runs(&mut world.storage, parked, end);
        // Each of these visits everything that it keeps, so they wait until that is paid for.
        self.until_pruning = self.until_pruning.saturating_sub(forgotten);
        if self.until_pruning == 0 || self.log.kept().is_empty() {
            let kinds = self.cells.kinds.iter_mut();
            let stands = |run| self.log.stands(run);
            let left = kinds.map(|kind| kind.recovered.prune(time, stands));
            self.until_pruning = left.sum::<usize>() / 4;
        }
        self.queue.tidy(&self.events);
        self.end_edit();
    }

    /// Makes every run final, when the timeline ends. No edit may follow.
    pub fn forget_all(&mut self, world: &mut World, parked: &mut ParkedEntities) {
        let (storage, mut discarded) = (&mut world.storage, Vec::new());
        // The log of a broken timeline may name ids that are in use again, so those stay reserved.
        if !std::mem::replace(&mut self.is_half_edited, true) {
            for run in self.log.kept() {
                self.release_entities(storage, parked, run, &mut discarded);
            }
        }
        parked.discard_all(&mut discarded);
        let outbox = storage.outbox_mut();
        self.lanes_mut().for_each(|lane| lane.forget_all(outbox));
        discarded.into_iter().for_each(|batch| outbox.forget(batch));
    }

    /// Drops the runs before the mark at `end`.
    fn forget_runs(&mut self, storage: &mut Storage, parked: &mut ParkedEntities, end: RunId) {
        let (runs, mut discarded) = (self.log.kept().start..end, Vec::new());
        for run in runs.clone() {
            self.release_entities(storage, parked, run, &mut discarded);
            between_steps();
            self.release_events(run);
        }
        // Events go last, because the order of a standing run is in its event's slot.
        for run in runs {
            let (slot, fate) = (self.log[run].event, self.log[run].fate);
            if fate == Fate::Stands {
                self.release(slot);
            } else if self.events[slot].run == run {
                self.events[slot].run = NO_RUN;
            }
        }
        self.log.forget_runs_before(end);
        let outbox = storage.outbox_mut();
        self.lanes_mut()
            .for_each(|lane| lane.forget_before(end, outbox));
        discarded.into_iter().for_each(|batch| outbox.forget(batch));
    }

    /// Ends the entities that a final run despawned, and the ids that it held in vain.
    fn release_entities(
        &mut self,
        storage: &mut Storage,
        parked: &mut ParkedEntities,
        run: RunId,
        discarded: &mut Vec<Batch>,
    ) {
        let fate = self.log[run].fate;
        for touch in self
            .log
            .touches_of(run)
            .map(|number| self.log.touch(number))
        {
            if let (Fate::Stands, Act::Despawn | Act::SpareEntity)
            | (Fate::Undone, Act::Spawn | Act::SpareEntity) = (fate, touch.act)
            {
                let entity = storage.directory().holder(touch.subject);
                let entity = entity.expect("an id is held until its runs are forgotten");
                parked.discard(entity, discarded);
                storage.cancel_reserved(entity);
            }
        }
    }

    /// Ends the events that a final run cancelled, and the ids that it held in vain.
    fn release_events(&mut self, run: RunId) {
        let fate = self.log[run].fate;
        for number in self.log.touches_of(run) {
            let touch = self.log.touch(number);
            match (fate, touch.act) {
                (Fate::Stands, Act::SpareEvent)
                | (Fate::Undone, Act::Schedule | Act::SpareEvent) => {
                    let id = touch.child(&self.events);
                    if self.events.find(id).is_some() {
                        self.release(id.slot);
                    }
                }
                (Fate::Stands, Act::Cancel) => self.release_if_cancelled(touch, run),
                _ => {}
            }
        }
    }

    /// Ends the event that `run` has cancelled for good, if it came in time.
    fn release_if_cancelled(&mut self, cancel: Touch, run: RunId) {
        let (slot, event) = (cancel.subject, &self.events[cancel.subject]);
        let limit = event.order.min(Order::start_of(self.floor));
        let waits = matches!(
            event.state,
            State::Pending | State::Skipped | State::Retracted
        );
        // The slot may have another event by now, which only its chain can tell for sure. These
        // tests come first so that the chain is walked once, and not once for each cancel.
        let is_likely = cancel.kind == self.events.id_of(slot).generation.get() as u16
            && self.events[self.log[run].event].order < limit;
        if waits && !event.removed && is_likely && self.is_cancelled_before(slot, limit) {
            self.release(slot);
        }
    }
}
