//! Runs one stage on several threads, with the result of the serial order.
//!
//! Workers take steps from a shared board, and leave when there is none for them. A system that
//! asks `Commands` for an id waits until the earlier systems that have `Commands` are done. That
//! could deadlock under work stealing: a thread that is waiting inside such an earlier system, or
//! inside a piece of its parallel loop, may start a worker on top of its stack, and that
//! worker may then wait for the very system that is suspended beneath it.
//!
//! So a worker takes a system that has `Commands` only if each unfinished earlier one was started
//! after the worker itself. Then none of them is suspended beneath it, any worker on top of
//! them started later, and waits cannot form a cycle. `Commands` is not `Send`, so no other thread
//! waits. A system that has spawned before is not started until it need not wait at all.
#![expect(unsafe_code, reason = "runs systems that share the world")]

mod board;

use std::{
    ops::Range,
    panic::{self, AssertUnwindSafe},
    time::{Duration, Instant},
};

use rayon_core::Yield;

use self::board::Board;
use super::{
    links::Links,
    step::{ScheduleStep, Work, output},
};
use crate::{
    base::{
        entity::Entity,
        sync::{self, Condvar, Helpers, Mutex, MutexGuard, PoisonError},
        tick::Tick,
    },
    system::commands::Turnstile,
    world::{World, WorldCell},
};

/// How long a thread waits for its turn before it takes other work of the pool. That work runs
/// inside the waiting system, and under any lock that it holds, so it is a last resort.
const WAIT_BEFORE_YIELDING: Duration = Duration::from_millis(500);

/// How often it then looks for other work of the pool.
const POLL: Duration = Duration::from_micros(200);

/// The longest that a system is held back for a helper to start.
const LONGEST_HEAD_START: Duration = Duration::from_millis(2);

/// What the workers of one stage share.
struct SharedStage<'a> {
    world: WorldCell<'a>,
    /// The tick of the first step. Each later one has the next.
    first_tick: Tick,
    threads: usize,
    board: Mutex<Board<'a>>,
    /// Signals that a helper has started, or a system that has `Commands` has finished.
    progress: Condvar,
}

/// Runs the stage `steps[indices]` in an order that obeys `links`, and returns what each step cost. Without
/// `costs` from earlier runs, every step is taken to be worth a thread.
pub(super) fn run(
    steps: &mut [ScheduleStep],
    indices: Range<usize>,
    links: &Links,
    costs: Option<&[Duration]>,
    world: &mut World,
) -> Vec<Duration> {
    // The present tick is left to earlier writes, which an `Index` must tell from the stage's.
    let first_tick = world.take_ticks(1 + indices.len()) + 1;
    let stage = SharedStage {
        world: world.cell(),
        first_tick,
        threads: sync::current_num_threads(),
        board: Mutex::new(Board::new(steps, indices, links, costs)),
        progress: Condvar::new(),
    };
    let crashed = panic::catch_unwind(AssertUnwindSafe(|| {
        sync::with_helpers(|helpers| stage.work(helpers));
    }));
    let board = stage.board.into_inner();
    let outcome = board.unwrap_or_else(PoisonError::into_inner).into_outcome();
    world.storage.settle_ids();
    let outcome = crashed.and(outcome);
    outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
}

impl<'a> SharedStage<'a> {
    fn board(&self) -> MutexGuard<'_, Board<'a>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self, helpers: &Helpers) {
        let mut board = self.board();
        let arrived_at = board.arrive();
        self.progress.notify_all();
        while let Some(next) = board.next_for(arrived_at) {
            helpers.call(board.call_helpers(next, self.threads));
            // A helper that starts after `next` could take no later system that has `Commands`.
            if let Some(cost) = board.would_shut_out_helpers(next) {
                let timeout = (cost / 4).min(LONGEST_HEAD_START);
                let waited = self
                    .progress
                    .wait_timeout_while(board, timeout, |board| board.awaits_helpers());
                board = waited.unwrap_or_else(PoisonError::into_inner).0;
                board.pool_is_busy = board.awaits_helpers();
            }
            let Some(next) = board.next_for(arrived_at) else {
                break;
            };
            let (step, allowed) = board.start(next);
            drop(board);
            let started = Instant::now();
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
                if allowed {
                    self.run_step(step, next);
                } else {
                    step.holds = false;
                }
            }));
            let (cost, had_commands) = (started.elapsed(), step.has_commands());
            board = self.board();
            board.finish(next, step, cost, outcome);
            if had_commands {
                self.progress.notify_all();
            }
        }
        board.leave();
    }

    fn run_step(&self, step: &mut ScheduleStep, index: usize) {
        let (world, tick) = (self.world, self.first_tick + index as Tick);
        let turnstile = StepTurnstile { stage: self, index };
        // SAFETY: no step of a stage of several has the whole world. The board has started this
        // one, so by the invariant of `Links` those that conflict with it have either finished, at
        // an earlier tick, or wait for it. `take_ticks` gave the tick a stamp.
        unsafe {
            match &mut step.work {
                Work::System(system) => {
                    output(system.run_shared((), world, tick, Some(&turnstile)))
                }
                Work::Condition(condition, _) => {
                    step.holds = condition.holds(&mut |system| {
                        output(system.run_shared((), world, tick, Some(&turnstile)))
                    });
                }
                Work::Gate(_) => step.holds = true,
            }
        }
    }
}

/// Makes the step at `index` wait for the earlier steps before it takes an id.
struct StepTurnstile<'c, 'a> {
    stage: &'c SharedStage<'a>,
    index: usize,
}

impl Turnstile for StepTurnstile<'_, '_> {
    fn wait_for_turn(&self) {
        let Self { stage, index } = *self;
        let mut timeout = WAIT_BEFORE_YIELDING;
        loop {
            let behind = |board: &mut Board| !board.is_first_for_ids(index);
            let waited = stage
                .progress
                .wait_timeout_while(stage.board(), timeout, behind);
            if !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out() {
                return;
            }
            // The earlier systems may need this very thread, for a broadcast or in a full pool.
            timeout = if sync::yield_now() == Some(Yield::Executed) {
                Duration::ZERO
            } else {
                POLL
            };
        }
    }

    fn was_promised(&self, entity: Entity) -> bool {
        self.stage.board().promises.contains(entity)
    }
}
