//! Reads any bytes as a program that uses every feature, and checks all its answers: against plain
//! models, and against a twin that gets only the inputs that no rewind has undone.

mod bulk;
mod check;
mod derived;
mod dice;
mod edit;
mod followers;
mod game;
mod onlookers;
#[path = "../../history/random/overlay.rs"]
mod overlay;
mod plan;
mod polling;
mod run;
mod saving;
mod script;
mod society;
mod store;
mod ties;
mod turns;
mod witnesses;

use pagemark::Threading;
use pagemark_tests::ledger;

pub use self::dice::STEP;
use self::{dice::Dice, plan::Plan, run::Run};

/// What the bytes of a program do not choose.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// The most entities that one batch spawns.
    pub crowd: usize,
    pub threading: Threading,
    /// If not 0, so many ticks pass after each step, and the run leaves out no feature.
    pub idle_ticks: u64,
}

/// Runs `program`. Its first [`STEP`] bytes choose the features, and each further `STEP` make one step.
pub fn drive(program: &[u8], setup: Setup) {
    let mut dice = program.as_chunks().0.iter().copied().map(Dice::new);
    let Some(first) = dice.next() else {
        return;
    };
    ledger::reset();
    let mut run = Run::new(Plan::new(first, setup));
    for dice in dice {
        run.step(dice.clone());
        run.edit_transients(dice);
    }
    run.finish();
    drop(run);
    assert_eq!(ledger::live(), [], "these outlived their world");
}
