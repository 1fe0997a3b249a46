//! One program text must run the same hooks and observers in the same order on bevy_ecs and on pagemark.
#![expect(
    clippy::duplicate_mod,
    reason = "compiling the program twice is the test"
)]

#[path = "."]
mod on_bevy {
    mod names {
        pub use bevy_ecs::{
            lifecycle::HookContext,
            prelude::*,
            world::{CommandQueue, DeferredWorld},
        };
    }
    pub mod program;
}

#[path = "."]
mod on_pagemark {
    use pagemark::all as names;
    pub mod program;
}

#[test]
fn random_edits_run_hooks_observers_and_commands_as_on_bevy() {
    pagemark_tests::for_each_seed(30, |rng| {
        let expected = on_bevy::program::run(rng.clone());
        let found = on_pagemark::program::run(rng);
        for (line, pair) in found.iter().zip(&expected).enumerate() {
            let before = &found[line.saturating_sub(12)..line];
            assert_eq!(pair.0, pair.1, "pagemark is left, after {before:#?}");
        }
        assert_eq!(found.len(), expected.len());
    });
}
