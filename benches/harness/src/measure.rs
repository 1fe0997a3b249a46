//! Takes samples.

use std::hint::black_box;
use std::time::{Duration, Instant};

use super::{Case, Workload, memory};

const WARM_UP_ROUNDS: usize = 2;
const MIN_ROUNDS: usize = 9;
const MAX_ROUNDS: usize = 201;

const CASE_BUDGET: Duration = Duration::from_millis(2500);

/// A batch is long enough when reading the clock is lost in it.
const MIN_BATCH: Duration = Duration::from_micros(100);

/// Times `runs` runs back to back.
fn time_batch(workload: &mut dyn Workload, runs: u64) -> Duration {
    let start = Instant::now();
    for _ in 0..runs {
        black_box(&mut *workload).run();
    }
    start.elapsed()
}

/// Returns each contender's median time for one run, in seconds.
///
/// # Panics
///
/// If the contenders disagree.
pub fn medians(case: &Case) -> Vec<f64> {
    let measured = measure(case, CASE_BUDGET);
    measured.iter().map(|each| each.seconds).collect()
}

/// What one contender took.
#[derive(Clone, Copy, Debug)]
pub struct Measured {
    /// The median time of one run.
    pub seconds: f64,
    /// What it held after the last run, by [`memory::bytes_freed_by`].
    pub heap_bytes: usize,
}

/// Measures each contender. Past the minimum, rounds are added until they have taken `budget`,
/// set-up included.
///
/// # Panics
///
/// If the contenders disagree.
pub fn measure(case: &Case, budget: Duration) -> Vec<Measured> {
    let mut race = Race::new(case);
    for _ in 0..WARM_UP_ROUNDS {
        race.round();
    }
    let start = Instant::now();
    let mut rounds = Vec::new();
    while rounds.len() < MIN_ROUNDS || (rounds.len() < MAX_ROUNDS && start.elapsed() < budget) {
        rounds.push(race.round());
    }
    let results = race.runners.into_iter().enumerate().map(|(place, runner)| {
        let scaffold = runner.workload.scaffold_bytes();
        Measured {
            seconds: median(rounds.iter().map(|round| round[place]).collect()),
            heap_bytes: memory::bytes_freed_by(runner).saturating_sub(scaffold),
        }
    });
    results.collect()
}

/// Runs a few rounds for their checksums alone.
///
/// # Panics
///
/// If the contenders disagree.
pub fn check_agreement(case: &Case) {
    let mut race = Race::new(case);
    for _ in 0..MIN_ROUNDS {
        race.round();
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

struct Race<'a> {
    case: &'a Case,
    runners: Vec<Runner>,
}

impl<'a> Race<'a> {
    fn new(case: &'a Case) -> Self {
        let runners = case.contenders.iter().map(|contender| {
            let workload = (contender.build)();
            let batch = workload.runs_per_sample();
            Runner { workload, batch }
        });
        Self {
            case,
            runners: runners.collect(),
        }
    }

    /// Takes one sample from each contender.
    fn round(&mut self) -> Vec<f64> {
        let (times, checksums): (Vec<_>, Vec<_>) =
            self.runners.iter_mut().map(Runner::sample).unzip();
        for (contender, checksum) in self.case.contenders.iter().zip(&checksums) {
            assert_eq!(
                *checksum, checksums[0],
                "{}: {} and {} did different work",
                self.case.name, contender.name, self.case.contenders[0].name,
            );
        }
        times
    }
}

struct Runner {
    workload: Box<dyn Workload>,
    batch: u64,
}

impl Runner {
    /// Returns the seconds that one run took, and its checksum.
    fn sample(&mut self) -> (f64, u64) {
        let workload = &mut *self.workload;
        workload.prepare();
        if workload.repeatable() {
            // Or a run that the others' samples left cold could fill a whole batch by itself.
            workload.run();
        }
        let mut elapsed = time_batch(workload, self.batch);
        // Growing the batch must not prepare again, or this contender would be a frame ahead.
        while workload.repeatable() && elapsed < MIN_BATCH {
            self.batch *= 2;
            elapsed = time_batch(workload, self.batch);
        }
        (
            elapsed.as_secs_f64() / self.batch as f64,
            workload.checksum(),
        )
    }
}
