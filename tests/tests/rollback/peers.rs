//! Peer-to-peer sessions, and a spectator, over a bad network.

use std::time::Duration;

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark::rollback::ggrs::{
    DesyncDetection, Frame, GgrsError, GgrsEvent, PlayerType, SessionBuilder, SessionState,
};
use pagemark_tests::for_each_seed;

use crate::game::{Clock, Hero};
use crate::network::{Network, Socket};
use crate::player::{Config, Player, Script};

const FRAMES: Frame = 90;

#[derive(Clone, Copy)]
struct Match {
    players: usize,
    window: usize,
    sparse: bool,
    input_delay: usize,
    loss_percent: u8,
}

const USUAL: Match = Match {
    players: 2,
    window: 8,
    sparse: false,
    input_delay: 0,
    loss_percent: 15,
};

struct Outcome {
    script: Script,
    peers: Vec<Player>,
    spectator: Player,
    /// The frames that ggrs found to differ.
    desyncs: Vec<Frame>,
}

impl Match {
    fn builder(self) -> SessionBuilder<Config> {
        let detection = match self.window == 0 || self.sparse {
            true => DesyncDetection::Off,
            false => DesyncDetection::On { interval: 1 },
        };
        (SessionBuilder::new()
            .with_num_players(self.players)
            .unwrap())
        .with_max_prediction_window(self.window)
        .with_sparse_saving_mode(self.sparse)
        .with_input_delay(self.input_delay)
        .with_desync_detection_mode(detection)
        .with_disconnect_timeout(Duration::from_secs(3_600))
    }

    /// Plays until the first `FRAMES` are final everywhere. The spectator has the last address.
    fn play(self, mut random: Rng, tamper: impl FnOnce(&mut [Player])) -> Outcome {
        let (players, seed) = (self.players, random.u64(..));
        let (script, network) = (Script { players, seed }, Network::new(random.fork()));
        let socket = |address| Socket(network.clone(), address);
        let join = |me| {
            let kind = |handle| match handle {
                _ if handle == me => PlayerType::Local,
                _ if handle == players => PlayerType::Spectator(handle),
                _ => PlayerType::Remote(handle),
            };
            let add = |builder: SessionBuilder<_>, handle| builder.add_player(kind(handle), handle);
            let builder = (0..players + usize::from(me == 0)).try_fold(self.builder(), add);
            builder.unwrap().start_p2p_session(socket(me)).unwrap()
        };
        let mut sessions: Vec<_> = (0..players).map(join).collect();
        let mut watching = self.builder().start_spectator_session(0, socket(players));
        let mut peers: Vec<_> = (0..players)
            .map(|_| Player::new(players, self.window))
            .collect();
        let (mut spectator, mut desyncs) = (Player::new(players, 0), Vec::new());
        tamper(&mut peers);

        // ggrs repeats a lost handshake only after real time, so the network turns bad after it.
        for _ in 0..20 {
            sessions.iter_mut().for_each(|it| it.poll_remote_clients());
            watching.poll_remote_clients();
        }
        assert_eq!(watching.current_state(), SessionState::Running);
        network.borrow_mut().delay = 9;
        network.borrow_mut().loss_percent = self.loss_percent;

        let end = FRAMES + self.window as Frame;
        for step in 0.. {
            if spectator.rollback.frame() > FRAMES
                && peers.iter().all(|it| it.rollback.frame() > end)
            {
                break;
            }
            // A stall after a loss also ends only after real time.
            assert!(step < 20_000, "the session is stuck");
            if step > 1_000 {
                std::thread::sleep(Duration::from_millis(1));
            }
            network.borrow_mut().step();
            for (handle, (session, peer)) in sessions.iter_mut().zip(&mut peers).enumerate() {
                if random.u8(..8) == 0 {
                    continue;
                }
                let input = script.input(handle, session.current_frame());
                session.add_local_input(handle, input).unwrap();
                peer.serve(session.advance_frame().unwrap()).unwrap();
                assert_eq!(peer.rollback.frame(), session.current_frame());
                desyncs.extend(session.events().filter_map(|event| match event {
                    GgrsEvent::DesyncDetected { frame, .. } => Some(frame),
                    _ => None,
                }));
            }
            match watching.advance_frame() {
                Err(GgrsError::PredictionThreshold) => {}
                requests => spectator.serve(requests.unwrap()).unwrap(),
            }
        }
        Outcome {
            script,
            peers,
            spectator,
            desyncs,
        }
    }

    fn assert_exact(self, seeds: u64) {
        for_each_seed(seeds, |random| {
            let outcome = self.play(random, |_| {});
            let reference = (outcome.script).reference(FRAMES, self.input_delay as Frame);
            assert_eq!(outcome.desyncs, [0; 0]);
            assert_eq!(outcome.spectator.assert_equals(&reference), 0);
            assert_eq!(outcome.spectator.world.history_bytes(), 0);
            for peer in &outcome.peers {
                let saved = peer.assert_equals(&reference);
                assert_eq!(saved == reference.len(), self.window != 0 && !self.sparse);
                assert_eq!(saved != 0, self.window != 0);
                assert_eq!(peer.replayed() != 0, self.window != 0);
            }
        });
    }
}

#[test]
fn two_peers_equal_a_run_without_a_network() {
    USUAL.assert_exact(2);
}

#[test]
fn three_peers_equal_a_run_without_a_network() {
    let mut game = USUAL;
    (game.players, game.input_delay) = (3, 1);
    game.assert_exact(2);
}

#[test]
fn sparse_saving_equals_a_run_without_a_network() {
    for players in [2, 3] {
        let mut game = USUAL;
        (game.players, game.sparse) = (players, true);
        game.assert_exact(1);
    }
}

#[test]
fn a_narrow_window_stalls_and_still_agrees() {
    let mut game = USUAL;
    (game.window, game.loss_percent) = (2, 0);
    game.assert_exact(1);
}

#[test]
fn lockstep_equals_a_run_without_a_network() {
    let mut game = USUAL;
    (game.window, game.input_delay, game.loss_percent) = (0, 2, 0);
    game.assert_exact(1);
}

#[test]
fn a_desync_is_traced_to_its_type_and_entity() {
    fn planted(clock: Res<Clock>, mut heroes: Query<(Entity, &mut Hero)>) {
        if clock.0 == 40 {
            heroes
                .iter_mut()
                .max_by_key(|hero| hero.0)
                .unwrap()
                .1
                .wounds += 1;
        }
    }

    let outcome = USUAL.play(Rng::with_seed(5), |peers| {
        peers[1].game.schedule.add_systems(planted);
    });
    let difference = |frame| {
        let [ours, theirs] = [0, 1].map(|it| outcome.peers[it].rollback.report(frame).unwrap());
        ours.first_difference(&theirs).map(|it| it.to_string())
    };
    let noticed = *outcome.desyncs.iter().min().unwrap();
    let expected = "\"hero\" of entity 1v1 has different values";
    assert_eq!(difference(noticed).unwrap(), expected);
    assert_eq!(
        (0..=noticed).find(|&frame| difference(frame).is_some()),
        Some(40)
    );
}
