//! Lists of requests made by hand: what is kept, and what is refused.

use pagemark::checksum::Checksums;
use pagemark::prelude::*;
use pagemark::rollback::ggrs::{Frame, GameStateCell, GgrsRequest};
use pagemark::rollback::{Advance, Rollback, RollbackError};
use pagemark_tests::{for_each_seed, panic_message};
use serde::Serialize;

use crate::player::Config;

#[derive(Component, Clone, Serialize)]
#[component(history)]
struct Count(u32);

#[derive(Resource, Serialize)]
struct Forgetful(u32);

type Request = GgrsRequest<Config>;

fn save(frame: Frame) -> Request {
    let cell = GameStateCell::default();
    Request::SaveGameState { cell, frame }
}

fn load(frame: Frame) -> Request {
    let cell = GameStateCell::default();
    Request::LoadGameState { cell, frame }
}

fn advance() -> Request {
    Request::AdvanceFrame { inputs: Vec::new() }
}

fn checksums() -> Checksums {
    (Checksums::new().component::<Count>("count")).resource::<Forgetful>("forgetful")
}

struct Rig {
    world: World,
    rollback: Rollback,
    /// Rises with every advance, so that each replay differs.
    runs: u32,
}

impl Rig {
    fn new(rollback: Rollback) -> Self {
        let mut world = World::new();
        world.spawn_batch((0..3).map(Count));
        let runs = 0;
        Self {
            world,
            rollback,
            runs,
        }
    }

    fn serve<const N: usize>(&mut self, requests: [Request; N]) -> Result<(), RollbackError> {
        self.rollback.handle(&mut self.world, requests, |world, _| {
            self.runs += 1;
            let all: Vec<Entity> = world.query::<Entity>().iter(world).collect();
            world.entity_mut(all[1]).insert(Count(self.runs));
            world.despawn(all[0]);
            world.spawn(Count(0));
            if let Some(mut forgetful) = world.get_resource_mut::<Forgetful>() {
                forgetful.0 += 1;
            }
        })
    }

    fn play(&mut self, frames: Frame) {
        for _ in 0..frames {
            self.serve([save(self.rollback.frame()), advance()])
                .unwrap();
        }
    }
}

#[test]
fn the_window_is_kept_and_no_more() {
    let mut rig = Rig::new(Rollback::new(4, checksums()));
    rig.play(20);
    assert!(matches!(
        rig.serve([load(15)]),
        Err(RollbackError::NotKept { frame: 15, .. })
    ));

    let mut rig = Rig::new(Rollback::new(4, checksums()));
    rig.play(20);
    rig.serve([load(16), advance(), save(17), advance(), load(16), save(16)])
        .unwrap();
    assert_eq!(rig.rollback.frame(), 16);
    assert!(matches!(
        rig.serve([load(17)]),
        Err(RollbackError::NotKept { frame: 17, .. })
    ));
}

#[test]
fn history_is_flat_through_play_and_stalls() {
    let mut rig = Rig::new(Rollback::new(4, checksums()));
    let mut most_of = |frames| {
        (0..frames)
            .map(|_| (rig.play(1), rig.world.history_bytes()).1)
            .max()
    };
    let early = most_of(3_000);
    assert!(most_of(6_000) <= early);

    rig.serve([save(9_000)]).unwrap();
    let stalled = rig.world.history_bytes();
    (0..1_000).for_each(|_| rig.serve([save(9_000)]).unwrap());
    assert_eq!(rig.world.history_bytes(), stalled);
}

#[test]
fn reports_are_of_the_latest_run_of_each_kept_frame() {
    for_each_seed(10, |mut random| {
        let mut rig = Rig::new(Rollback::new(4, checksums()).keep_reports(20));
        let (mut expected, mut furthest) = (Vec::new(), 0);
        while furthest < 60 {
            let frame = rig.rollback.frame();
            let report = checksums().report(&rig.world);
            if random.bool() {
                assert_eq!(rig.rollback.present_report(&rig.world), report);
            }
            expected.truncate(frame as usize);
            expected.push((rig.rollback.present_checksum(&rig.world), report));
            rig.play(1);
            furthest = furthest.max(frame + 1);
            if random.u8(..4) == 0 {
                rig.serve([load(random.i32((furthest - 4).max(0)..=frame))])
                    .unwrap();
            }
        }
        assert_eq!(
            (rig.rollback.checksum(39), rig.rollback.report(39)),
            (None, None)
        );
        for frame in 40..rig.rollback.frame() {
            let kept = rig.rollback.checksum(frame).zip(rig.rollback.report(frame));
            assert_eq!(kept.as_ref(), expected.get(frame as usize));
        }
    });
}

#[test]
fn a_checked_type_that_a_rewind_does_not_restore_is_named() {
    let mut rig = Rig::new(Rollback::new(4, checksums()));
    rig.world.insert_resource(Forgetful(0));
    rig.play(3);
    let message = rig.serve([load(1)]).unwrap_err().to_string();
    assert!(
        message.contains("\"forgetful\"") && message.contains("`history`"),
        "{message}"
    );
}

#[test]
fn the_first_error_is_returned_by_every_later_call() {
    let mut rig = Rig::new(Rollback::new(4, checksums()));
    rig.play(10);
    let first = rig.serve([load(1), advance()]);
    assert!(matches!(
        first,
        Err(RollbackError::NotKept { frame: 1, .. })
    ));
    assert_eq!(rig.serve([save(2)]), first);
    assert_eq!(rig.serve([save(10), advance()]), first);
    assert_eq!(rig.serve([]), first);
    assert_eq!((rig.rollback.frame(), rig.runs), (10, 10));
}

/// Lockstep saves no frame, so nothing else would show the requests that were dropped.
#[test]
fn a_panic_in_a_frame_ends_the_session() {
    let mut rig = Rig::new(Rollback::new(0, checksums()));
    let (requests, crash) = ([advance(), advance()], |_: &mut World, _: Advance<u8>| {
        panic!("crash")
    });
    assert_eq!(
        panic_message(|| rig.rollback.handle(&mut rig.world, requests, crash)),
        "crash"
    );
    assert_eq!(rig.serve([advance()]), Err(RollbackError::Interrupted));
    assert_eq!(rig.runs, 0);
}

#[test]
fn misuse_is_refused() {
    let mut rig = Rig::new(Rollback::new(4, checksums()));
    rig.play(3);
    assert!(matches!(
        rig.serve([save(0)]),
        Err(RollbackError::OutOfStep {
            requested: 0,
            present: 3,
            ..
        })
    ));

    let mut rig = Rig::new(Rollback::new(4, checksums()));
    rig.play(3);
    rig.world.forget_all();
    assert_eq!(rig.serve([load(2)]), Err(HistoryError::Forgotten.into()));

    rig.world = World::new();
    assert!(panic_message(|| rig.serve([advance()])).contains("another world"));
}

#[test]
fn the_closure_is_told_its_frame_and_whether_that_is_a_replay() {
    let (mut rig, mut seen) = (Rig::new(Rollback::new(4, checksums())), Vec::new());
    rig.play(3);
    let requests = [load(1), advance(), advance(), advance()];
    let note = |_: &mut World, step: Advance<_>| seen.push((step.frame, step.is_replay));
    rig.rollback.handle(&mut rig.world, requests, note).unwrap();
    assert_eq!(seen, [(1, true), (2, true), (3, false)]);
}
