//! Runs cases under criterion, which keeps baselines to compare commits by.

use std::time::Duration;

use criterion::{Criterion, SamplingMode};

use super::measure::time_batch;
use super::{Case, Workload};

/// Settings for hundreds of benchmarks. The command line overrides them.
pub fn brief_criterion() -> Criterion {
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .nresamples(10_000)
        .configure_from_args()
}

/// Benchmarks every contender of every case, as `case/contender`.
pub fn bench_cases(criterion: &mut Criterion, cases: impl IntoIterator<Item = Case>) {
    for case in cases {
        let mut group = criterion.benchmark_group(&case.name);
        // Linear sampling needs 55 runs, too many where the set-up is slow.
        group.sampling_mode(SamplingMode::Flat);
        for contender in &case.contenders {
            // Criterion calls back for every sample, and never for what its filter leaves out.
            let mut workload = None;
            group.bench_function(contender.name, |bencher| {
                let workload = workload.get_or_insert_with(&contender.build);
                bencher.iter_custom(|runs| time_runs(&mut **workload, runs));
            });
        }
        group.finish();
    }
}

fn time_runs(workload: &mut dyn Workload, runs: u64) -> Duration {
    let batch = if workload.repeatable() { runs } else { 1 };
    (0..runs / batch)
        .map(|_| {
            workload.prepare();
            time_batch(workload, batch)
        })
        .sum()
}
