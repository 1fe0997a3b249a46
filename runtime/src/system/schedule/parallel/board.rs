//! The state of a stage that is running on threads: which steps are ready, and who may take them.

use std::{
    any::Any,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    thread,
    time::Duration,
};

use crate::system::{
    commands::Promises,
    schedule::{links::Links, step::ScheduleStep},
};

/// Less work than this is done before a helper could wake.
const WORTH_A_HELPER: Duration = Duration::from_micros(30);

/// How many of the ready steps are looked at each time that one is handed out. Looking at all would
/// make a run quadratic in its steps.
const MOST_CONSIDERED: usize = 128;

/// How many steps have started. It tells whether a worker arrived before a step started.
pub(super) type Moment = usize;

/// Steps are counted from the start of their stage.
pub(super) struct Board<'a> {
    links: &'a Links,
    /// The steps of earlier stages, for the answers of their conditions.
    earlier: &'a [ScheduleStep],
    /// `None` while a worker has the step.
    steps: Vec<Option<&'a mut ScheduleStep>>,
    /// For each step, what it and those that wait for it are expected to cost.
    chains: Vec<Duration>,
    awaited: Vec<usize>,
    has_spawned: Vec<bool>,
    ready: BTreeSet<usize>,
    /// The unfinished systems that have `Commands`, and when each started.
    with_commands: BTreeMap<usize, Option<Moment>>,
    now: Moment,
    /// How many workers there are, including those that are `arriving`.
    workers: usize,
    /// The workers that are called, but have not started.
    arriving: usize,
    /// Helpers were waited for in vain, and none has started since.
    pub pool_is_busy: bool,
    costs: Vec<Duration>,
    /// The entity ids that were promised to the systems that have finished.
    pub promises: Promises,
    /// The earliest step that panicked. Those before it still run, as they would have serially.
    panic: Option<(usize, Box<dyn Any + Send>)>,
}

impl<'a> Board<'a> {
    pub fn new(
        steps: &'a mut [ScheduleStep],
        indices: Range<usize>,
        links: &'a Links,
        costs: Option<&[Duration]>,
    ) -> Self {
        let (earlier, steps) = steps[..indices.end].split_at_mut(indices.start);
        let has_spawned =
            |step: &mut ScheduleStep| step.system().is_some_and(|it| it.deferred().has_spawned());
        let has_spawned = steps.iter_mut().map(has_spawned).collect();
        let all = || 0..indices.len();
        let with_commands = all().filter(|&step| steps[step].has_commands());
        Self {
            links,
            earlier,
            chains: match costs {
                Some(costs) => links.chains(costs),
                None => vec![Duration::from_secs(1); indices.len()],
            },
            awaited: links.awaited.clone(),
            has_spawned,
            ready: all().filter(|&step| links.awaited[step] == 0).collect(),
            with_commands: with_commands.map(|step| (step, None)).collect(),
            steps: steps.iter_mut().map(Some).collect(),
            now: 0,
            workers: 1,
            arriving: 1,
            pool_is_busy: false,
            costs: vec![Duration::ZERO; indices.len()],
            promises: Promises::default(),
            panic: None,
        }
    }

    pub fn arrive(&mut self) -> Moment {
        self.arriving -= 1;
        self.pool_is_busy = false;
        self.now
    }

    pub fn leave(&mut self) {
        self.workers -= 1;
    }

    pub fn awaits_helpers(&self) -> bool {
        self.arriving != 0
    }

    pub fn is_first_for_ids(&self, step: usize) -> bool {
        self.with_commands.range(..step).next().is_none()
    }

    /// The first ready steps, except those after a panic and those that would only wait for ids.
    fn startable(&self) -> impl Iterator<Item = usize> {
        let limit = self.panic.as_ref().map_or(usize::MAX, |(step, _)| *step);
        let ready = self.ready.range(..limit).copied().take(MOST_CONSIDERED);
        ready.filter(|&step| !self.has_spawned[step] || self.is_first_for_ids(step))
    }

    /// The earliest step that a worker which arrived at `arrived_at` may take. The earliest unfinished
    /// step suits every worker, so the last to finish one never leaves work behind.
    pub fn next_for(&self, arrived_at: Moment) -> Option<usize> {
        self.startable().find(|step| {
            let mut ahead = self.with_commands.range(..step);
            !self.with_commands.contains_key(step)
                || ahead.all(|(_, started)| started.is_some_and(|started| started >= arrived_at))
        })
    }

    /// How many more workers the steps beside `next` are worth. The caller must start them.
    pub fn call_helpers(&mut self, next: usize, threads: usize) -> usize {
        let mut unassigned = Duration::ZERO;
        let shares = self.startable().filter(|&step| {
            if step != next {
                unassigned += self.chains[step];
            }
            let enough = unassigned >= WORTH_A_HELPER;
            if enough {
                unassigned = Duration::ZERO;
            }
            enough
        });
        let room = threads.saturating_sub(self.workers);
        let called = shares.skip(self.arriving).take(room).count();
        self.workers += called;
        self.arriving += called;
        called
    }

    /// What `next` is expected to cost, if starting it now would keep a later system from the
    /// helpers that are on their way.
    pub fn would_shut_out_helpers(&self, next: usize) -> Option<Duration> {
        let has_commands = |step| self.with_commands.contains_key(&step);
        let costly = |step| self.chains[step] >= WORTH_A_HELPER;
        let shuts_out = self.awaits_helpers()
            && !self.pool_is_busy
            && has_commands(next)
            && costly(next)
            && self
                .startable()
                .any(|step| step > next && has_commands(step));
        shuts_out.then(|| self.chains[next])
    }

    /// Hands out a ready step, and says whether its conditions held.
    pub fn start(&mut self, index: usize) -> (&'a mut ScheduleStep, bool) {
        self.ready.remove(&index);
        if let Some(started) = self.with_commands.get_mut(&index) {
            *started = Some(self.now);
        }
        self.now += 1;
        let step = self.steps[index].take().expect("a step starts once");
        let holds = |&guard: &usize| match guard.checked_sub(self.earlier.len()) {
            Some(index) => self.steps[index].as_ref().is_some_and(|guard| guard.holds),
            None => self.earlier[guard].holds,
        };
        let allowed = step.guards.iter().all(holds);
        (step, allowed)
    }

    pub fn finish(
        &mut self,
        index: usize,
        step: &'a mut ScheduleStep,
        cost: Duration,
        outcome: thread::Result<()>,
    ) {
        if self.with_commands.remove(&index).is_some()
            && let Some(system) = step.system()
        {
            self.promises.ids.extend(system.deferred().promised());
        }
        self.steps[index] = Some(step);
        self.costs[index] = cost;
        if let Err(payload) = outcome {
            if self.panic.as_ref().is_none_or(|(first, _)| index < *first) {
                self.panic = Some((index, payload));
            }
            return;
        }
        let (mut done, mut done_joins) = (Some(index), Vec::new());
        while let Some(node) = done {
            for &follower in &self.links.followers[node] {
                self.awaited[follower] -= 1;
                match self.awaited[follower] {
                    0 if follower < self.steps.len() => _ = self.ready.insert(follower),
                    0 => done_joins.push(follower),
                    _ => {}
                }
            }
            done = done_joins.pop();
        }
    }

    /// What each step cost, or the earliest panic.
    pub fn into_outcome(self) -> thread::Result<Vec<Duration>> {
        self.panic
            .map_or(Ok(self.costs), |(_, payload)| Err(payload))
    }
}
