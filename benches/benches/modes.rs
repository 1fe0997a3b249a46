//! Pagemark's modes beside each other, with criterion's statistics and plots.
//!
//! Criterion calls a benchmark's closure only if the filter chooses it, and then many times. So
//! whatever is costly to set up is a `LazyCell` that the closure is the first to touch.

#[path = "modes/crowd.rs"]
mod crowd;
#[path = "modes/look_ups.rs"]
mod look_ups;
#[path = "modes/reading.rs"]
mod reading;
#[path = "modes/writing.rs"]
mod writing;

use std::{cell::LazyCell, time::Duration};

use criterion::Criterion;

use crowd::{Crowd, Indexed, Plain, Untracked};
use reading::Pattern;

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_secs(1))
        .measurement_time(Duration::from_secs(4))
        .sample_size(40)
        .nresamples(20_000)
        .configure_from_args();
    let mut untracked: LazyCell<Crowd<Untracked>> = LazyCell::default();
    let mut plain: LazyCell<Crowd<Plain>> = LazyCell::default();
    let mut indexed: LazyCell<Crowd<Indexed>> = LazyCell::default();

    for (name, pattern) in Pattern::ALL {
        let mut group = criterion.benchmark_group(name);
        reading::changes(&mut group, &mut plain, pattern);
        reading::changes(&mut group, &mut indexed, pattern);
    }

    let mut group = criterion.benchmark_group("write_every_row");
    writing::every_row(&mut group, &mut untracked);
    writing::every_row(&mut group, &mut plain);
    writing::every_row(&mut group, &mut indexed);
    group.finish();

    let mut group = criterion.benchmark_group("get_mut");
    writing::get_mut(&mut group, &mut untracked);
    writing::get_mut(&mut group, &mut plain);
    writing::get_mut(&mut group, &mut indexed);
    group.finish();

    let mut group = criterion.benchmark_group("frame");
    writing::frame(&mut group, &mut plain);
    writing::frame(&mut group, &mut indexed);
    group.finish();

    look_ups::by_value(&mut criterion);
    look_ups::in_time(&mut criterion);
    criterion.final_summary();
}
