//! One program text, compiled against bevy_ecs and against pagemark, must give the same answers.
#![expect(
    clippy::duplicate_mod,
    reason = "compiling the program twice is the test"
)]

use pagemark_tests::for_each_seed;

#[path = "."]
mod on_bevy {
    use bevy_ecs::prelude;
    pub mod program;

    /// `par_iter` needs the task pool, which the first schedule to run starts.
    pub fn start_threads() {
        let mut schedule = prelude::Schedule::default();
        schedule.add_systems(|| {}).run(&mut prelude::World::new());
    }
}

#[path = "."]
mod on_pagemark {
    use pagemark::prelude;
    pub mod program;
}

#[test]
fn random_programs_answer_as_on_bevy() {
    on_bevy::start_threads();
    for_each_seed(12, |rng| {
        let expected = on_bevy::program::run(rng.clone(), 400);
        let found = on_pagemark::program::run(rng, 400);
        for (line, (found, expected)) in found.iter().zip(&expected).enumerate() {
            assert_eq!(
                found, expected,
                "line {line}: pagemark is left, bevy_ecs right"
            );
        }
        assert_eq!(found.len(), expected.len());
    });
}
