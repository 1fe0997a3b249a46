//! Reads any bytes as a program that uses every feature, and checks all its answers: against plain
//! models, and against a twin that gets only the inputs that no rewind has undone.

mod bulk;
mod check;
mod dice;
mod edit;
mod game;
mod onlookers;
mod plan;
mod polling;
mod run;
mod saving;
mod script;
mod store;
mod turns;
mod witnesses;

use pagemark::Threading;
use pagemark_tests::ledger;

pub use self::dice::STEP;
use self::{dice::Dice, plan::Plan, run::Run};

/// Runs `program`, whose batches spawn up to `crowd` entities.
/// Its first [`STEP`] bytes choose the features, and each further `STEP` make one step.
pub fn drive(program: &[u8], crowd: usize, threading: Threading) {
    let mut dice = program.as_chunks().0.iter().copied().map(Dice::new);
    let Some(first) = dice.next() else {
        return;
    };
    ledger::reset();
    let mut run = Run::new(Plan::new(first, crowd), threading);
    dice.for_each(|dice| run.step(dice));
    run.finish();
    drop(run);
    assert_eq!(ledger::live(), [], "these outlived their world");
}
