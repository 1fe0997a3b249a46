//! Decides from measured costs whether a stage is worth threads.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use super::{
    Threading,
    links::Links,
    parallel,
    step::{self, Step},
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
const PATIENCE: u32 = 3;

#[derive(Default)]
pub(super) struct ThreadingPolicy {
    /// What each step has cost lately; empty until the first run.
    costs: Vec<Duration>,
    /// Made when first needed, as most stages never get costly enough.
    links: Option<Links>,
    /// How many runs are to be serial and untimed.
    rest: u32,
    threaded: bool,
    wasted: u32,
}

impl ThreadingPolicy {
    /// Whether this run is to be timed or threaded.
    #[inline]
    pub fn takes_over(&mut self, threading: Threading) -> bool {
        // A browser has no clock in `std`.
        if cfg!(target_family = "wasm") || threading == Threading::Never {
            return false;
        }
        let rested = self.rest == 0;
        self.rest = self.rest.saturating_sub(1);
        rested || threading == Threading::Always
    }

    pub fn run(
        &mut self,
        steps: &mut [Step],
        places: Range<usize>,
        world: &mut World,
        threading: Threading,
    ) {
        let eager = threading == Threading::Always;
        let links = || Links::new(steps, places.clone());
        let started = Instant::now();
        let threaded = (self.threaded || eager) && current_num_threads() > 1;
        let measured = if threaded {
            let links = self.links.get_or_insert_with(links);
            let costs = (!eager).then_some(&self.costs[..]);
            parallel::run(steps, places.clone(), links, costs, world)
        } else {
            let mut last = started;
            let time = |place| {
                step::run_at(steps, place, world);
                let now = Instant::now();
                now - std::mem::replace(&mut last, now)
            };
            places.clone().map(time).collect()
        };
        self.learn(measured, threaded.then(|| started.elapsed()));
        self.decide(|| Links::new(steps, places), current_num_threads);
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
        self.threaded = self.wasted < PATIENCE && serial > overhead * 2 && {
            let chains = self.links.get_or_insert_with(links).chains(&self.costs);
            let longest = chains.into_iter().max().unwrap_or_default();
            let saves = |parallel| parallel + overhead < serial - serial / 10;
            saves(longest) && saves(serial / threads() as u32)
        };
        let rests = self.wasted >= PATIENCE || !self.threaded && serial < WORTH_TIMING * count;
        self.rest = if rests { SAMPLE_EVERY - 1 } else { 0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_a_run(
        threading_policy: &mut ThreadingPolicy,
        micros: &[u64],
        chained: bool,
        took: Option<u64>,
    ) -> bool {
        let count = micros.len();
        let next = |step: usize| Vec::from_iter((chained && step + 1 < count).then_some(step + 1));
        let links = || Links {
            followers: (0..count).map(next).collect(),
            awaited: Vec::new(),
        };
        let costs = micros.iter().copied().map(Duration::from_micros);
        threading_policy.learn(costs.collect(), took.map(Duration::from_micros));
        threading_policy.decide(links, || 4);
        threading_policy.threaded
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
        let mut threading_policy = ThreadingPolicy::default();
        assert!(after_a_run(
            &mut threading_policy,
            &[1_000, 1_000],
            false,
            None
        ));
        let runs =
            (0..100).take_while(|_| after_a_run(&mut threading_policy, &[1, 1], false, Some(1)));
        assert!(runs.count() < 4);
    }

    #[test]
    fn threads_that_cost_time_are_given_up_and_tried_again() {
        let mut threading_policy = ThreadingPolicy::default();
        for _ in 0..PATIENCE {
            after_a_run(&mut threading_policy, &[1_000, 1_000], false, Some(2_300));
        }
        assert!(!threading_policy.threaded && !threading_policy.takes_over(Threading::Measured));
        assert!((0..SAMPLE_EVERY).any(|_| threading_policy.takes_over(Threading::Measured)));
        assert!(after_a_run(
            &mut threading_policy,
            &[1_000, 1_000],
            false,
            None
        ));
    }
}
