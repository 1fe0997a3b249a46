//! Pipes, `If`, system states, stored schedules and message cursors, as one text for both crates.

#[path = "."]
mod on_bevy {
    mod prelude {
        pub use bevy_ecs::{
            message::MessageCursor, prelude::*, schedule::ScheduleLabel, system::SystemState,
        };
    }
    pub mod program;
}

#[path = "."]
mod on_pagemark {
    use pagemark::all as prelude;
    pub mod program;
}

#[test]
fn system_tools_answer_as_on_bevy() {
    pagemark_tests::for_each_seed(40, |rng| {
        let expected = on_bevy::program::run(rng.clone());
        crate::assert_same(&on_pagemark::program::run(rng), &expected);
    });
}
