//! Decides from measured costs whether a stage is worth threads.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use super::{
    Threading,
    links::Links,
    parallel,
    precedence::Joins,
    step::{self, ScheduleStep},
};
use crate::{base::sync::current_num_threads, world::World};

/// About what it takes to wake a thread and to wait for it at the end.
const WAKING: Duration = Duration::from_micros(60);

/// About what handing out and timing one step takes.
const HANDING_OUT: Duration = Duration::from_nanos(400);

/// Steps that cost this much on average do not notice being timed in every run.
const WORTH_TIMING: Duration = Duration::from_micros(5);

/// Other stages are timed once in this many runs.
const SAMPLE_EVERY: u32 = 32;

/// After this many runs in a row in which threads cost time, they are left alone for a while.
const MAX_WASTED_RUNS: u32 = 3;

#[derive(Default)]
pub(super) struct ThreadingPolicy {
    /// What each step has cost lately; empty until the first run.
    costs: Vec<Duration>,
    /// Made when first needed, as most stages never get costly enough.
    links: Option<Links>,
    /// How many of the next runs are to be serial and untimed.
    untimed_runs: u32,
    /// Whether the next timed run uses threads.
    threaded: bool,
    /// How many runs in a row were slower on threads.
    wasted: u32,
}

impl ThreadingPolicy {
    /// Whether this run is to be timed or threaded.
    #[inline]
    pub fn wants_run(&mut self, threading: Threading) -> bool {
        // A browser has no clock in `std`.
        if cfg!(target_family = "wasm") || threading == Threading::Never {
            return false;
        }
        let due = self.untimed_runs == 0;
        self.untimed_runs = self.untimed_runs.saturating_sub(1);
        due || threading == Threading::Always
    }

    pub fn run(
        &mut self,
        steps: &mut [ScheduleStep],
        indices: Range<usize>,
        joins: &Joins,
        world: &mut World,
        threading: Threading,
    ) {
        let eager = threading == Threading::Always;
        let links = || Links::new(steps, indices.clone(), joins);
        let started = Instant::now();
        let threaded = (self.threaded || eager) && current_num_threads() > 1;
        let measured = if threaded {
            let links = self.links.get_or_insert_with(links);
            let costs = (!eager).then_some(&self.costs[..]);
            parallel::run(steps, indices.clone(), links, costs, world)
        } else {
            let mut last = started;
            let time = |index| {
                step::run_at(steps, index, world);
                let now = Instant::now();
                now - std::mem::replace(&mut last, now)
            };
            indices.clone().map(time).collect()
        };
        self.learn(measured, threaded.then(|| started.elapsed()));
        self.decide(|| Links::new(steps, indices, joins), current_num_threads);
    }

    /// `threaded` is the time that the whole stage took, if it was on threads.
    fn learn(&mut self, mut measured: Vec<Duration>, threaded: Option<Duration>) {
        let work: Duration = measured.iter().sum();
        let wasted = threaded.is_some_and(|took| took > work + work / 20);
        self.wasted = if wasted { self.wasted + 1 } else { 0 };
        // Costs fall faster than they rise, as a first run or an interrupted one is an outlier.
        for (new, &old) in measured.iter_mut().zip(&self.costs) {
            *new = if *new < old {
                (*new * 3 + old) / 4
            } else {
                (*new + old) / 2
            };
        }
        self.costs = measured;
    }

    /// `threads` is asked only for a costly stage, so a cheap program never starts the pool.
    fn decide(&mut self, links: impl FnOnce() -> Links, threads: impl FnOnce() -> usize) {
        let (count, serial) = (self.costs.len() as u32, self.costs.iter().sum::<Duration>());
        let overhead = WAKING + HANDING_OUT * count;
        self.threaded = self.wasted < MAX_WASTED_RUNS && serial > overhead * 2 && {
            let chains = self.links.get_or_insert_with(links).chains(&self.costs);
            let longest = chains.into_iter().max().unwrap_or_default();
            let saves = |parallel| parallel + overhead < serial - serial / 10;
            saves(longest) && saves(serial / threads() as u32)
        };
        let pauses =
            self.wasted >= MAX_WASTED_RUNS || !self.threaded && serial < WORTH_TIMING * count;
        self.untimed_runs = if pauses { SAMPLE_EVERY - 1 } else { 0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_a_run(
        policy: &mut ThreadingPolicy,
        micros: &[u64],
        chained: bool,
        took: Option<u64>,
    ) -> bool {
        let count = micros.len();
        let next = |step: usize| Vec::from_iter((chained && step + 1 < count).then_some(step + 1));
        let links = || Links {
            followers: (0..count).map(next).collect(),
            awaited: Vec::new(),
            order: (0..count).collect(),
        };
        let costs = micros.iter().copied().map(Duration::from_micros);
        policy.learn(costs.collect(), took.map(Duration::from_micros));
        policy.decide(links, || 4);
        policy.threaded
    }

    #[test]
    fn only_costly_steps_that_can_overlap_get_threads() {
        let threaded =
            |micros, chained| after_a_run(&mut ThreadingPolicy::default(), micros, chained, None);
        assert!(threaded(&[1_000, 1_000], false));
        assert!(threaded(&[20; 100], false));
        assert!(!threaded(&[1_000, 1_000], true));
        assert!(!threaded(&[10_000, 5, 5], false));
        assert!(!threaded(&[20, 20], false));
        assert!(!threaded(&[0; 1_000], false));
    }

    #[test]
    fn a_stage_that_turns_cheap_leaves_the_threads() {
        let mut policy = ThreadingPolicy::default();
        assert!(after_a_run(&mut policy, &[1_000, 1_000], false, None));
        let runs = (0..100).take_while(|_| after_a_run(&mut policy, &[1, 1], false, Some(1)));
        assert!(runs.count() < 4);
    }

    #[test]
    fn threads_that_cost_time_are_given_up_and_tried_again() {
        let mut policy = ThreadingPolicy::default();
        for _ in 0..MAX_WASTED_RUNS {
            after_a_run(&mut policy, &[1_000, 1_000], false, Some(2_300));
        }
        assert!(!policy.threaded && !policy.wants_run(Threading::Measured));
        assert!((0..SAMPLE_EVERY).any(|_| policy.wants_run(Threading::Measured)));
        assert!(after_a_run(&mut policy, &[1_000, 1_000], false, None));
    }
}
