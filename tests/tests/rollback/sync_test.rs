//! ggrs's SyncTest, which replays the last frames at every frame.

use pagemark::prelude::*;
use pagemark::rollback::ggrs::{GgrsError, SessionBuilder};
use pagemark_tests::for_each_seed;

use crate::game::{Clock, Diary, Hero};
use crate::player::{Config, Player, Script};

fn run(player: &mut Player, script: Script, distance: usize, frames: i32) -> Result<(), GgrsError> {
    let builder = SessionBuilder::<Config>::new().with_check_distance(distance);
    let mut session = builder.start_synctest_session()?;
    for frame in 0..frames {
        for (handle, input) in script.inputs(frame).enumerate() {
            session.add_local_input(handle, input)?;
        }
        player.serve(session.advance_frame()?).unwrap();
    }
    Ok(())
}

#[test]
fn every_feature_replays_exactly_at_distance_7() {
    for_each_seed(2, |mut random| {
        let (players, seed) = (2, random.u64(..));
        let (script, mut player) = (Script { players, seed }, Player::new(players, 8));
        run(&mut player, script, 7, 120).unwrap();
        assert_eq!(player.assert_equals(&script.reference(120, 0)), 120);
        assert_eq!(player.replayed(), 7 * (120 - 8));
        assert_eq!(player.rollback.replay_difference(), None);
        let sights = player.world.resource::<Diary>().sights;
        assert!(!sights.contains(&0), "a feature was not used: {sights:?}");
    });
}

const SCRIPT: Script = Script {
    players: 2,
    seed: 1,
};

#[test]
fn shorter_distances_replay_exactly() {
    for distance in 0..3 {
        let mut player = Player::new(2, 8);
        run(&mut player, SCRIPT, distance, 40).unwrap();
        player.assert_equals(&SCRIPT.reference(40, 0));
    }
}

#[test]
fn state_that_is_not_rewound_is_caught_and_named() {
    fn planted(mut runs: Local<u32>, clock: Res<Clock>, mut heroes: Query<&mut Hero>) {
        if clock.0 == 30 {
            *runs += 1;
            heroes.iter_mut().last().unwrap().wounds += *runs;
        }
    }

    let mut player = Player::new(2, 8);
    player.game.schedule.add_systems(planted);
    let error = run(&mut player, SCRIPT, 7, 60).unwrap_err();
    assert!(matches!(error, GgrsError::MismatchedChecksum { .. }));
    let (frame, difference) = player.rollback.replay_difference().unwrap();
    assert_eq!(frame, 30);
    assert!(difference.to_string().starts_with("\"hero\" of entity"));
}
