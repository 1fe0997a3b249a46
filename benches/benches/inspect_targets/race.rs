//! Times one plan under every setting.
//!
//! Where a world lands in memory, and which ran before it, move its time by as much as the target
//! allows. So there are several heats, each with new worlds. The order of building them, and that of
//! each round, is random.

use std::time::{Duration, Instant};

use fastrand::Rng;
use pagemark_benches::harness::Workload;

use super::{candidates::CANDIDATES, plan::Plan};

const HEATS: usize = 5;
const HEAT: Duration = Duration::from_millis(400);
const LEAST_ROUNDS: usize = 3;

/// Frames that do nothing are too short to time one by one.
const BATCH: u32 = 2_000;

/// The median seconds of a frame of `plan`, under each setting that it compiles with.
///
/// # Panics
/// If the settings do different work.
pub fn race(plan: Plan) -> Vec<(&'static str, f64)> {
    let compiles = |(label, _): &&(&str, _)| *label != "none" || plan.readers == 0;
    let entrants: Vec<_> = CANDIDATES.iter().filter(compiles).collect();
    let (mut rounds, mut random) = (Vec::new(), Rng::with_seed(1));
    for _ in 0..HEATS {
        let mut scenes = Vec::from_iter(entrants.iter().enumerate());
        random.shuffle(&mut scenes);
        let scenes = scenes
            .into_iter()
            .map(|(place, (_, build))| (place, build(plan)));
        let mut scenes: Vec<_> = scenes.collect();
        round(&mut scenes, &mut random);
        let (start, least) = (Instant::now(), rounds.len() + LEAST_ROUNDS);
        while rounds.len() < least || start.elapsed() < HEAT {
            rounds.push(round(&mut scenes, &mut random));
        }
    }
    // The machine's speed drifts, so each time is first taken relative to its own round.
    let paces: Vec<_> = rounds.iter().map(|times| median(times.clone())).collect();
    let time_of = |entrant: usize| {
        let relative = rounds
            .iter()
            .zip(&paces)
            .map(|(times, pace)| times[entrant] / pace);
        median(relative.collect()) * median(paces.clone())
    };
    let labels = entrants.iter().map(|(label, _)| *label);
    labels.zip((0..entrants.len()).map(time_of)).collect()
}

/// The seconds of one frame of each scene, at the place that is beside it.
fn round(scenes: &mut [(usize, Box<dyn Workload>)], random: &mut Rng) -> Vec<f64> {
    let (mut times, mut agreed) = (vec![0.0; scenes.len()], None);
    random.shuffle(scenes);
    for (place, scene) in scenes {
        scene.prepare();
        let (frames, start) = (if scene.repeatable() { BATCH } else { 1 }, Instant::now());
        (0..frames).for_each(|_| scene.run());
        times[*place] = start.elapsed().as_secs_f64() / f64::from(frames);
        let checksum = scene.checksum();
        assert_eq!(
            checksum,
            *agreed.get_or_insert(checksum),
            "the settings did different work"
        );
    }
    times
}

fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}
