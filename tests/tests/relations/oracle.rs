//! One program text must make the same trees, and run the same hooks in the same order, on both crates.
#![expect(
    clippy::duplicate_mod,
    reason = "compiling the program twice is the test"
)]

#[path = "."]
mod on_bevy {
    mod names {
        pub use bevy_ecs::{
            lifecycle::HookContext, prelude::*, relationship::Relationship, world::DeferredWorld,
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
fn random_edits_of_relationships_go_as_on_bevy() {
    pagemark_tests::for_each_seed(12, |rng| {
        let logs = [on_pagemark::program::run, on_bevy::program::run].map(|run| run(rng.clone()));
        let same = logs[0].iter().zip(&logs[1]).take_while(|(a, b)| a == b);
        let from = same.count().saturating_sub(8);
        let [found, expected] = logs.map(|log| Vec::from_iter(log.into_iter().skip(from).take(10)));
        assert!(found == expected, "{found:#?} is not {expected:#?}");
    });
}
