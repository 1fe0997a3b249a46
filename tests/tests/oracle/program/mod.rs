//! The program. It names its ECS only through `super::prelude`.
//!
//! To cover more of the API, add a module with a list of `STEPS`, and name it in [`run`].

mod entities;
mod queries;
mod resources;
pub mod schedules;
mod state;
mod writes;

use super::prelude;
use fastrand::Rng;
use state::State;

type Step = fn(&mut State);

/// Takes random steps, and returns what they observed.
pub fn run(rng: Rng, steps: usize) -> Vec<String> {
    let menu = [
        entities::STEPS,
        queries::STEPS,
        resources::STEPS,
        writes::STEPS,
    ]
    .concat();
    let mut state = State::new(rng);
    for _ in 0..steps {
        state.rng.choice(&menu).unwrap()(&mut state);
        if state.rng.u8(..8) == 0 {
            queries::LIST_EVERYTHING(&mut state);
            state.world.clear_trackers();
        }
    }
    state.transcript
}
