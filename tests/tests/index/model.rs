//! Every kind of index against a full scan, under random edits and rewinds.

mod edits;
mod scan;

use pagemark::prelude::*;
use pagemark_tests::for_each_seed;

use self::edits::Editor;

#[derive(Component, Clone)]
#[component(history = "fields", page = 16)]
struct Unit {
    #[index]
    team: u8,
    #[index(ordered)]
    score: i32,
    #[index(spatial, cell = 4.0)]
    at: [f32; 2],
    hp: u32,
}

/// Sparse, and without history.
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[component(storage = "SparseSet")]
#[index]
struct Name(String);

/// Without summaries, and indexed from outside.
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[component(history)]
struct Level(u8);

#[derive(Component)]
#[component(change = "none")]
struct Alive;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Hidden;

fn run(seeds: u64, population: usize, steps: usize) {
    for_each_seed(seeds, |random| {
        let mut editor = Editor::new(random, population);
        for _ in 0..steps {
            editor.step();
            // Each index is asked at its own times, and so sees its own batches of changes.
            if editor.random.u8(..3) == 0 {
                let check = editor.random.choice(scan::CHECKS).unwrap();
                check(&mut editor.world, &mut editor.random);
            }
        }
        for check in scan::CHECKS {
            check(&mut editor.world, &mut editor.random);
        }
    });
}

#[test]
fn a_small_world_agrees_with_a_scan() {
    run(60, 12, 400);
}

/// Large enough for journals, and for groups that are trees.
#[test]
fn a_large_world_agrees_with_a_scan() {
    run(2, 2_500, 300);
}
