//! Times each workload under every setting, and compares the advised one with the best.

use std::cell::LazyCell;

use pagemark::inspect::Advice;
use pagemark_benches::harness::{Limit, Report};

use super::{
    candidates::{Page256, Plain, label},
    plan::{
        Plan, Runs,
        Writes::{Everything, Loop, Nothing, Points},
    },
    race::race,
    scene::{Scene, Subject},
};

const WORKLOADS: [(&str, Plan); 11] = [
    ("static", Plan::of(Nothing)),
    ("static, under a loop", Plan::of(Loop(Runs(0, 0)))),
    ("clustered, by get_mut", Plan::of(Points(Runs(50, 100)))),
    ("clustered, in a loop", Plan::of(Loop(Runs(50, 100)))),
    ("scattered, by get_mut", Plan::of(Points(Runs(1_000, 1)))),
    ("scattered, in a loop", Plan::of(Loop(Runs(1_000, 1)))),
    // So many draws hit a quarter of the rows.
    ("a quarter, by get_mut", Plan::of(Points(Runs(288_000, 1)))),
    ("a quarter, in a loop", Plan::of(Loop(Runs(288_000, 1)))),
    ("all changing", Plan::of(Everything)),
    ("all changing, unread", Plan::of(Everything).readers(0)),
    (
        "heavy table moves",
        Plan::of(Points(Runs(1_000, 1))).moves(30_000),
    ),
];

const WATCHED_FRAMES: usize = 10;

/// What the inspector advises a program that runs `plan` on a `T`.
fn advise<T: Subject>(plan: Plan) -> Advice {
    let mut scene = Scene::<T>::new(plan);
    let report = scene.watch(WATCHED_FRAMES).report(&scene.world);
    report.component::<T>().unwrap().advice().unwrap().clone()
}

pub fn report(report: &mut Report) {
    for (name, plan) in WORKLOADS {
        let times = LazyCell::new(|| {
            let times = race(plan);
            let all = times
                .iter()
                .map(|(label, time)| format!("{label} {:.3}", time * 1e6));
            println!("{name}, µs a frame: {}", Vec::from_iter(all).join(", "));
            times
        });
        let time_of = |wanted: &str| times.iter().find(|(label, _)| *label == wanted).unwrap().1;
        let starts = [
            ("default", advise::<Plain> as fn(Plan) -> Advice),
            ("page 256", advise::<Page256>),
        ];
        for (start, advise) in starts {
            let figure = format!("{name}: advised from {start} ÷ best");
            report.figure(&figure, Limit::AtMost(1.1), || {
                let advice = advise(plan);
                let advised = label(advice.setting());
                let (least, most) = advice.seconds_saved().into_inner();
                println!(
                    "  from {start}: {advised}, to save {:.0} to {:.0} µs; it saves {:.0}",
                    least * 1e6,
                    most * 1e6,
                    (time_of(start) - time_of(&advised)) * 1e6,
                );
                let best = times.iter().map(|&(_, time)| time).reduce(f64::min);
                time_of(&advised) / best.unwrap()
            });
        }
    }
}
