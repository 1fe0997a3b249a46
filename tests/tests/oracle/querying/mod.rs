//! Derived queries, disabled entities, combinations and mapped writes, as one text for both.

use pagemark_tests::for_each_seed;

#[path = "."]
mod on_bevy {
    mod names {
        pub use bevy_ecs::{
            entity_disabling::Disabled,
            prelude::*,
            query::{QueryData, QueryFilter},
            system::RunSystemOnce,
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
fn random_queries_answer_as_on_bevy() {
    for_each_seed(20, |rng| {
        let expected = on_bevy::program::run(rng.clone());
        crate::assert_same(&on_pagemark::program::run(rng), &expected);
    });
}

#[test]
fn disabled_entities_keep_the_same_queries_apart_as_on_bevy() {
    let expected = on_bevy::program::conflicts();
    assert!(expected.contains(&true) && expected.contains(&false));
    assert_eq!(on_pagemark::program::conflicts(), expected);
}
