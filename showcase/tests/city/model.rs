//! Random play, against a copy of the state at each moment and plain recomputation.

use std::collections::HashMap;

use fastrand::Rng;
use pagemark_city::{City, components::Kind, geometry::Area};

use crate::{downtown, plain, play, small_city};

fn any_area(city: &City, rng: &mut Rng, reach: i32) -> Area {
    let Area { min, max } = downtown(city);
    let middle = [0, 1].map(|axis| rng.i32(min[axis]..=max[axis]));
    Area::between(middle, middle).grown(rng.i32(0..=reach))
}

#[test]
fn random_play_matches_plain_recomputation() {
    for seed in 0..2 {
        let (mut city, mut rng) = (small_city(seed), Rng::with_seed(seed));
        let mut states = HashMap::from([(0, plain::state(&city))]);
        let mut compared = 0;
        for step in 1..=90 {
            let (area, action) = (any_area(&city, &mut rng, 6), rng.u8(..10));
            let shown_before = city.history().shown();
            match action {
                0 | 1 => play(&mut city, rng.u64(1..9)),
                2 | 3 => _ = city.build([Kind::Tower, Kind::Tree][rng.usize(..2)], area),
                4 => _ = city.demolish(area),
                5 => {
                    let vehicle = rng.choice(&city.scene().vehicles).map(|it| it.at);
                    city.select(vehicle.unwrap_or(area.bounds().centre()));
                    city.demolish_selection();
                }
                6 => _ = city.undo(),
                7 => _ = city.redo(),
                8 => city.scrub(rng.f32()),
                _ => city.step(rng.isize(-2..=2)),
            }

            let (history, state) = (city.history(), plain::state(&city));
            if action < 6 {
                // Moving on from the past replaces the moments that lay ahead.
                if history.shown() != shown_before {
                    states.retain(|&index, _| index <= shown_before);
                }
                if history.moments()[history.shown()].tick == state.tick {
                    states.insert(history.shown(), state);
                }
            } else if let Some(expected) = states.get(&history.shown()) {
                assert!(state == *expected, "seed {seed}, step {step}");
                compared += 1;
            }

            // Some frames have several steps to catch up with.
            if rng.bool() || step % 30 == 0 {
                city.draw(any_area(&city, &mut rng, 20).bounds());
                plain::check_derived_data(&city);
            }
            if step % 30 == 0 {
                plain::check_picture(&city);
            }
        }
        assert!(compared > 10, "only {compared} seeks were compared");
    }
}
