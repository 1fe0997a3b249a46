//! Giving up the past: whole pages go, with the events and ids that only they needed.

use super::{
    events::State,
    log::{NO_RUN, RunId, RunState, Touch},
    order::Order,
    records::Records,
    store::Store,
};
use crate::{base::panics::between_steps, component::reclaim::Batch};

/// How many runs there are at most between two cut points.
pub(super) const RUNS_PER_CUT_POINT: RunId = 1024;

/// A point between two runs, up to which the log and the old values can be forgotten.
#[derive(Clone, Copy)]
pub(super) struct CutPoint {
    /// The first run after it, which is also the number of its mark among the old values.
    run: RunId,
    /// No run before it was later than this.
    latest: u64,
}

impl Records {
    /// Notes that the log can be cut here, between two runs.
    pub fn add_cut_point(&mut self, store: &mut Store) {
        let (kept, latest) = (self.log.runs.kept(), self.latest.max(self.frontier.time));
        if self.cut_points.back().map_or(kept.start, |cut| cut.run) != kept.end {
            let run = kept.end;
            self.cut_points.push_back(CutPoint { run, latest });
            store.old.iter_mut().for_each(|old| old.mark(run));
        }
    }

    /// How many cut points have only runs before `time` behind them, and the first run after those.
    fn cuts_before(&self, time: u64) -> (usize, RunId) {
        let cuts = self.cut_points.partition_point(|cut| cut.latest < time);
        let last = cuts.checked_sub(1).map(|cut| self.cut_points[cut].run);
        (cuts, last.unwrap_or(self.log.runs.kept().start))
    }

    /// The standing runs at or after `time`, as they happened.
    pub fn standing_from(&self, time: u64) -> impl Iterator<Item = (Order, RunId)> {
        (self.cuts_before(time).1..self.log.runs.kept().end)
            .filter_map(|run| self.log.standing(run as u32, &self.events))
            .filter(move |(order, _)| order.time >= time)
    }

    /// Once most runs from `time` on are undone, moves the frontier back to the last that stands.
    /// The rest of a wide repair then searches nothing. The scan costs no more than the undoing did.
    pub fn retreat(&mut self, time: u64) {
        let later = self.log.runs.kept().end - self.cuts_before(time).1;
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
    pub fn forget_before(&mut self, store: &mut Store, time: u64) {
        self.floor = time;
        self.add_cut_point(store);
        let (cuts, end) = self.cuts_before(time);
        self.cut_points.drain(..cuts);
        let forgotten = (end - self.log.runs.kept().start) as usize;
        if forgotten == 0 {
            return;
        }
        self.begin_edit();
        self.forget_runs(store, end);
        // Each of these visits everything that it keeps, so they wait for enough forgotten runs.
        self.until_pruning = self.until_pruning.saturating_sub(forgotten);
        if self.until_pruning == 0 || self.log.runs.kept().is_empty() {
            let kinds = self.cells.kinds.iter_mut();
            let stands = |run| self.log.stands(run);
            let left = kinds.map(|kind| kind.recovered.prune(time, stands));
            self.until_pruning = left.sum::<usize>() / 4;
        }
        self.queue.tidy(&self.events);
        self.end_edit();
    }

    /// Makes every run final, when the timeline ends. No edit may follow.
    pub fn forget_all(&mut self, store: &mut Store) {
        let mut discarded = Vec::new();
        // The log of a broken timeline may name ids that are in use again, so those stay reserved.
        if !std::mem::replace(&mut self.is_half_edited, true) {
            for run in self.log.runs.kept() {
                self.release_entities(store, run, &mut discarded);
            }
        }
        store.parked.discard_all(&mut discarded);
        let outbox = store.world.storage.outbox_mut();
        store.old.iter_mut().for_each(|old| old.forget_all(outbox));
        discarded.into_iter().for_each(|batch| outbox.forget(batch));
    }

    /// Drops the runs before the cut point at `end`.
    fn forget_runs(&mut self, store: &mut Store, end: RunId) {
        let (runs, mut discarded) = (self.log.runs.kept().start..end, Vec::new());
        for run in runs.clone() {
            self.release_entities(store, run, &mut discarded);
            between_steps();
            self.release_events(run);
        }
        // Events go last, because the order of a standing run is in its event's slot.
        for run in runs {
            let slot = self.log.runs[run].event;
            if self.log.stands(run) {
                self.release(slot);
            } else if self.events[slot].run == run {
                self.events[slot].run = NO_RUN;
            }
        }
        self.log.forget_before(end);
        let outbox = store.world.storage.outbox_mut();
        (store.old.iter_mut()).for_each(|old| old.forget_before(end, outbox));
        discarded.into_iter().for_each(|batch| outbox.forget(batch));
    }

    /// Ends the entities that a final run despawned, and the ids that it held for a re-run.
    fn release_entities(&self, store: &mut Store, run: RunId, discarded: &mut Vec<Batch>) {
        for touch in self.log.touches_of(run) {
            if let (RunState::Stands, Touch::Despawn(index) | Touch::SpareEntity(index))
            | (RunState::Undone, Touch::Spawn(index) | Touch::SpareEntity(index)) =
                (self.log.runs[run].state, self.log.touches[touch])
            {
                let entity = store.entity(index);
                store.parked.discard(entity, discarded);
                store.world.storage.cancel_reserved(entity);
            }
        }
    }

    /// Ends the events that a final run cancelled, and the ids that it held for a re-run.
    fn release_events(&mut self, run: RunId) {
        let state = self.log.runs[run].state;
        for touch in self.log.touches_of(run) {
            match (state, self.log.touches[touch]) {
                (RunState::Stands, Touch::SpareEvent(id))
                | (RunState::Undone, Touch::Schedule(id) | Touch::SpareEvent(id))
                    if self.events.get(id).is_some() =>
                {
                    self.release(id.slot)
                }
                (RunState::Stands, Touch::Cancel(slot, generation_bits, _)) => {
                    self.release_if_cancelled(slot, generation_bits, run);
                }
                _ => {}
            }
        }
    }

    /// Ends the event that `run` has cancelled for good, if the cancel came in time.
    fn release_if_cancelled(&mut self, slot: u32, generation_bits: u16, run: RunId) {
        let event = &self.events[slot];
        let limit = self.events.order(slot).min(Order::start_of(self.floor));
        let waits = !event.removed && !matches!(event.state, State::Free | State::Ran);
        // The slot may have another event by now, which only its chain can tell for sure. These
        // tests come first so that the chain is walked once, and not once for each cancel.
        let is_likely = generation_bits == event.generation.get() as u16
            && self.events.order(self.log.runs[run].event) < limit;
        if waits && is_likely && self.is_cancelled_before(slot, limit) {
            self.release(slot);
        }
    }
}
