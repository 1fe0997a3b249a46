//! Seeded random edits, checkpoints, rewinds, seeks and forgets, checked against a model that clones the
//! world, and against a twin that gets only the inputs that survive and takes no checkpoint.

mod bundles;
mod check;
mod edits;
mod kinds;
mod model;
mod overlay;
mod run;

use run::Scenario;

/// Many tables, most of them first used in a branch that is undone.
#[test]
fn tiny_worlds_of_many_types() {
    let scenario = Scenario {
        bundles: 8,
        rows: 3,
        steps: 150,
        reshapes: 50,
        rewinds: 6,
        window: 5,
        largest: usize::MAX,
    };
    let reach = scenario.run_seeds(30);
    assert!(reach.versions > 1 && reach.redone > 2);
}

/// Past reads index a chain of more than 8 nodes, and must keep that index right.
#[test]
fn long_chains() {
    let scenario = Scenario {
        bundles: 1,
        rows: 2,
        steps: 300,
        reshapes: 2,
        rewinds: 1,
        window: 30,
        largest: usize::MAX,
    };
    let reach = scenario.run_seeds(24);
    assert!(reach.versions > 8 && reach.redone > 8);
}

/// Lanes cross pages of 1,024 nodes and recycle them, and indexed tables have journals.
#[test]
fn long_lanes() {
    let scenario = Scenario {
        bundles: 1,
        rows: 1_300,
        steps: 50,
        reshapes: 20,
        rewinds: 6,
        window: 3,
        largest: 512,
    };
    let reach = scenario.run_seeds(6);
    assert!(reach.writes > 1_024 && reach.redone > 0);
}
