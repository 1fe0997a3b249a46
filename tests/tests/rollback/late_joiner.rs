//! A machine that joins from a snapshot goes on as the one that saved it.

use pagemark::rollback::Rollback;
use pagemark::rollback::ggrs::SessionBuilder;
use pagemark::snapshot::Schema;
use pagemark_tests::for_each_seed;

use crate::game::Game;
use crate::player::{Config, Script};

#[test]
fn a_late_joiner_goes_on_identically_under_rollback() {
    for_each_seed(3, |mut random| {
        let (players, seed, joined) = (2, random.u64(..), random.i32(20..100));
        let (script, mut host) = (Script { players, seed }, Game::world(players));
        let mut hosted = Game::prompt(&mut host);
        (0..joined).for_each(|frame| hosted.advance(&mut host, script.inputs(frame)));

        let file = Game::save(&host);
        let mut world = Game::load(&mut serde_json::Deserializer::from_str(&file)).unwrap();
        world.resume_simulation();
        let mut game = Game::prompt(&mut world);
        let builder = SessionBuilder::<Config>::new().with_check_distance(3);
        let mut session = builder.start_synctest_session().unwrap();
        let mut rollback = Rollback::new(session.max_prediction(), Game::checksums());

        // The first frame runs twice, as it does if its prediction fails.
        let start = world.checkpoint();
        game.advance(&mut world, [3, 3]);
        world.rewind(start).unwrap();

        for frame in joined..joined + 40 {
            hosted.advance(&mut host, script.inputs(frame));
            for (handle, input) in script.inputs(frame).enumerate() {
                session.add_local_input(handle, input).unwrap();
            }
            let requests = session.advance_frame().unwrap();
            let served = rollback.handle(&mut world, requests, |world, step| {
                game.advance(world, step.inputs.iter().map(|input| input.0));
            });
            served.unwrap();
            assert_eq!(Game::save(&world), Game::save(&host), "frame {frame}");
        }
        let checksum = Game::checksums().checksum(&host);
        assert_eq!(rollback.present_checksum(&world), checksum);
    });
}
