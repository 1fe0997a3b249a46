//! Running the pending events in order, and backing out of an instant that fails.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
};

use super::{
    Timeline, TimelineError, TimelineErrorKind, access::RunAccessor, events::State,
    forget::RUNS_PER_CUT_POINT, log::NO_RUN, order::Order, replay::Replay, undo::Undo,
};

enum Failure {
    Fault(TimelineErrorKind),
    Panic(Box<dyn Any + Send>),
}

impl Timeline {
    pub(super) fn undo(&mut self, choose: impl FnOnce(&mut Undo<'_>)) {
        self.records.get_mut().undo(&mut self.store, choose);
    }

    /// Takes back the events that `remove` was given.
    pub(super) fn apply_removals(&mut self) {
        if self.removals.is_empty() {
            return;
        }
        while let Some(slot) = self.removals.pop() {
            let event = &self.records.get_mut().events[slot];
            if event.state == State::Ran {
                let run = event.run;
                self.undo(|undo| undo.run(run));
            }
            self.records.get_mut().release(slot);
        }
        let records = self.records.get_mut();
        records.queue.tidy(&records.events);
    }

    /// Runs every event up to `limit`, and returns how many that was.
    pub(super) fn run_pending(&mut self, limit: u64) -> Result<usize, TimelineError> {
        let (mut count, mut replay) = (0, Replay::default());
        loop {
            let records = self.records.get_mut();
            let Some(order) = records.queue.pop(limit, &records.events) else {
                return Ok(count);
            };
            let slot = order.slot;
            if records.is_cancelled_before(slot, order) {
                records.events[slot].state = State::Skipped;
                continue;
            }
            // Reads of the past could not go there, as the values of forgotten times are dropped.
            assert!(
                order.time >= records.floor,
                "an event is due at a forgotten time"
            );
            let outcome = if order >= records.frontier && records.events[slot].run == NO_RUN {
                self.run_event::<false>(order, &mut replay)
            } else {
                self.run_event::<true>(order, &mut replay)
            };
            if let Some(failure) = outcome {
                return Err(self.back_out(order.time, slot, failure));
            }
            count += 1;
        }
    }

    #[inline(always)]
    fn run_event<const PAST: bool>(
        &mut self,
        order: Order,
        replay: &mut Replay,
    ) -> Option<Failure> {
        let (records, slot) = (self.records.get_mut(), order.slot);
        if records
            .log
            .runs
            .kept()
            .end
            .is_multiple_of(RUNS_PER_CUT_POINT)
        {
            records.add_cut_point(&mut self.store);
        }
        if PAST && records.events[slot].run != NO_RUN {
            replay.inherit(records, &self.store.world, records.events[slot].run);
        }
        if PAST {
            if records.undone != 0 {
                records.retreat(order.time);
            }
            replay.is_last = order >= records.frontier;
        }
        if !PAST || replay.is_last {
            records.frontier = order.next();
        }
        let run = records.log.begin(slot);
        let event = &mut records.events[slot];
        (event.state, event.run) = (State::Ran, run);
        let payload = event.payload.take().expect("a pending event has one");
        let (outcome, fault) = if PAST {
            let mut at = RunAccessor::new(&mut self.store, records, replay, (order, run));
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                payload.run_in_past(&mut at);
                at.settle();
            }));
            at.keep_spare_ids();
            // The event may have caught the panic of a repair that it set off.
            let is_broken = at.records.get_mut().is_half_edited;
            let broken = is_broken.then_some(TimelineErrorKind::Broken);
            (outcome, broken.or(at.fault))
        } else {
            let mut at = RunAccessor::new(&mut self.store, records, replay, (order, run));
            let outcome = catch_unwind(AssertUnwindSafe(|| payload.run_in_present(&mut at)));
            (outcome, at.fault)
        };
        self.records.get_mut().events[slot].payload = Some(payload);
        match outcome {
            Ok(()) => fault.map(Failure::Fault),
            Err(panic) => Some(Failure::Panic(panic)),
        }
    }

    /// Goes back to the end of the instant before `time`, where the event in `slot` failed.
    #[cold]
    fn back_out(&mut self, time: u64, slot: u32, failure: Failure) -> TimelineError {
        let event = self.records.get_mut().events.name_of(slot);
        if !self.records.get_mut().is_half_edited {
            self.undo(|undo| undo.runs_from(time));
        }
        self.reached = time.checked_sub(1);
        if time < self.horizon {
            // Forgetting was waiting for this event, and its cause must stay within reach.
            self.horizon = self.records.get_mut().floor;
        }
        match failure {
            Failure::Fault(kind) => kind.at(time, event),
            Failure::Panic(panic) => resume_unwind(panic),
        }
    }
}
