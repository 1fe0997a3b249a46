//! Runs with nothing to show, and misuse.

use pagemark::{inspect::Inspector, prelude::*};
use pagemark_tests::panic_message;

use crate::support::*;

#[test]
fn an_empty_world_and_a_run_of_no_frames_say_so() {
    let emptied = || {
        let (mut world, entities) = crowd::<Plain>(3);
        world.despawn_batch(entities);
        world
    };
    let cases = [
        (World::new(), 0, [true, true]),
        (World::new(), 3, [true, false]),
        (emptied(), 3, [true, false]),
        (crowd::<Plain>(3).0, 0, [false, true]),
        (crowd::<Plain>(3).0, 1, [false, false]),
    ];
    for (mut world, frames, expected) in cases {
        let report = watch(&mut world, frames, |_| {});
        for text in [report.to_string(), report.to_html()] {
            let said = ["The world is empty", "No frames were sampled"].map(|it| text.contains(it));
            assert_eq!(said, expected, "{text}");
            assert!(!text.contains("NaN"), "{text}");
        }
    }
}

#[test]
fn a_component_that_no_sample_saw_has_rows_but_no_advice() {
    let mut world = World::new();
    let mut inspector = Inspector::new(&mut world);
    inspector.sample(&world);
    world.spawn(Plain(0));
    let report = inspector.report(&world);
    let plain = report.component::<Plain>().unwrap();
    assert_eq!((plain.rows(), plain.written_share()), (1, None));
    assert!(plain.advice().is_none());
}

#[test]
fn a_component_whose_table_a_rewind_removed_keeps_its_figures() {
    let mut world = World::new();
    let (start, mut inspector) = (world.checkpoint(), Inspector::new(&mut world));
    world.spawn(Paged(0));
    inspector.sample(&world);
    world.rewind(start).unwrap();
    inspector.sample(&world);
    let report = inspector.report(&world);
    let paged = report.component::<Paged>().unwrap();
    assert_eq!((paged.rows(), paged.written_share()), (0, Some(1.0)));
    assert!(report.to_html().contains("The pages of Paged"));
}

#[test]
fn another_world_is_refused() {
    let (mut inspector, other) = (Inspector::new(&mut World::new()), World::new());
    assert!(panic_message(|| inspector.sample(&other)).contains("another world"));
    assert!(panic_message(|| drop(inspector.report(&other))).contains("another world"));
    assert!(format!("{inspector:?}").contains("frames: 0"));
}
