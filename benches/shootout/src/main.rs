//! Measures pagemark beside its peers. `benches/shootout.sh` builds and runs it.
//!
//! This is the only part of the shoot-out that a change in pagemark recompiles.

#[cfg(test)]
mod agreement;
mod engines;
mod footprint;

#[path = "../../benches/history_targets"]
mod history {
    pub mod rollback;
    mod window;
}

use history::rollback::{by_copying, by_history};
use pagemark_scoreboard::Field;
use pagemark_workloads::{Engine, FLOOR};

fn every_engine() -> Vec<Engine> {
    [engines::ENGINES, &pagemark_peers::engines(), &[FLOOR]].concat()
}

fn main() -> anyhow::Result<()> {
    pagemark_scoreboard::run(&Field {
        engines: every_engine(),
        rollback: [("history", by_history), ("memcpy", by_copying)],
        figures: footprint::figures(),
    })
}
