//! One program text, compiled against bevy_ecs and against pagemark, must give the same answers.
#![expect(
    clippy::duplicate_mod,
    reason = "compiling the program twice is the test"
)]

use pagemark_tests::for_each_seed;

mod querying;
mod system_tools;

pagemark_tests::check_layouts!();

#[path = "."]
mod on_bevy {
    mod prelude {
        pub use bevy_ecs::{prelude::*, system::SystemParam};
    }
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
        assert_same(&found, &expected);
    });
}

#[test]
fn random_schedules_answer_as_on_bevy() {
    for_each_seed(100, |rng| {
        let expected = on_bevy::program::schedules::run(rng.clone(), |schedule| {
            schedule.set_executor(bevy_ecs::schedule::SingleThreadedExecutor::new());
        });
        let run = on_pagemark::program::schedules::run;
        assert_same(&run(rng.clone(), |_| {}), &expected);
        let threaded = run(rng, |schedule| {
            _ = schedule.set_threading(pagemark::Threading::Always)
        });
        assert_same(&threaded, &expected);
    });
}

#[track_caller]
fn assert_same(found: &[String], expected: &[String]) {
    for (line, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(
            found, expected,
            "line {line}: pagemark is left, bevy_ecs right"
        );
    }
    assert_eq!(found.len(), expected.len());
}
