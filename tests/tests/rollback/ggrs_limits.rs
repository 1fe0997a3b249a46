//! What the manual warns of in ggrs. If a new release fails one of these, its warning can go.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use pagemark::checksum::Checksums;
use pagemark::prelude::*;
use pagemark::rollback::Rollback;
use pagemark::rollback::ggrs::{
    DesyncDetection, Frame, GgrsEvent, InputStatus, P2PSession, PlayerType, SessionBuilder,
};
use pagemark_tests::panic_message;
use serde::Serialize;

use crate::network::{Network, Socket};
use crate::player::Config;

/// The sum of all inputs so far.
#[derive(Resource, Clone, Serialize)]
#[resource(history)]
struct Total(u32);

struct Peer {
    handle: usize,
    session: P2PSession<Config>,
    world: World,
    rollback: Rollback,
    /// The last player's input in the latest run of each frame.
    heard: BTreeMap<Frame, (u8, InputStatus)>,
}

/// The network is perfect, so only the order of the steps decides who has heard what.
fn connect<const N: usize>(window: usize, sparse: bool) -> [Peer; N] {
    let network = Network::new(Rng::with_seed(0));
    let mut peers = std::array::from_fn(|handle| {
        let mut builder = (SessionBuilder::new().with_num_players(N).unwrap())
            .with_max_prediction_window(window)
            .with_sparse_saving_mode(sparse)
            .with_desync_detection_mode(DesyncDetection::On { interval: 1 })
            .with_disconnect_timeout(Duration::from_secs(3_600));
        for player in 0..N {
            let kind = match player == handle {
                true => PlayerType::Local,
                false => PlayerType::Remote(player),
            };
            builder = builder.add_player(kind, player).unwrap();
        }
        let mut world = World::new();
        world.insert_resource(Total(0));
        Peer {
            handle,
            session: builder
                .start_p2p_session(Socket(network.clone(), handle))
                .unwrap(),
            world,
            rollback: Rollback::new(window, Checksums::new().resource::<Total>("total")),
            heard: BTreeMap::new(),
        }
    });
    for _ in 0..20 {
        (peers.iter_mut()).for_each(|peer| peer.session.poll_remote_clients());
    }
    peers
}

impl Peer {
    fn step(&mut self, input: u8) {
        self.session.add_local_input(self.handle, input).unwrap();
        let requests = self.session.advance_frame().unwrap();
        let served = (self.rollback).handle(&mut self.world, requests, |world, advance| {
            for input in advance.inputs {
                world.resource_mut::<Total>().0 += u32::from(input.0);
            }
            self.heard
                .insert(advance.frame, *advance.inputs.last().unwrap());
        });
        served.unwrap();
    }

    fn first_disconnected(&self) -> Option<Frame> {
        let mut frames = self.heard.iter();
        frames.find_map(|(&frame, input)| (input.1 == InputStatus::Disconnected).then_some(frame))
    }
}

fn play(peers: &mut [Peer], steps: usize) {
    for _ in 0..steps {
        peers.iter_mut().for_each(|peer| peer.step(1));
    }
}

#[test]
fn sparse_saving_can_hide_a_desync_for_good() {
    let noticed = |sparse| {
        let mut peers = connect::<2>(8, sparse);
        peers[1].world.insert_resource(Total(1));
        let mut noticed = Vec::new();
        for frame in 0..300 {
            peers[0].step(0);
            // Only the first peer predicts this wrongly, and from then on the two save out of step.
            peers[1].step(u8::from(frame >= 3));
            for peer in &mut peers {
                noticed.extend(peer.session.events().filter_map(|event| match event {
                    GgrsEvent::DesyncDetected { frame, .. } => Some(frame),
                    _ => None,
                }));
            }
        }
        let saved = |peer: &Peer, frame| peer.rollback.report(frame).is_some();
        assert!(
            peers
                .iter()
                .all(|peer| (280..290).any(|frame| saved(peer, frame)))
        );
        let shared = (200..290).filter(|&frame| peers.iter().all(|peer| saved(peer, frame)));
        (noticed.into_iter().min(), shared.count())
    };
    assert_eq!(noticed(false), (Some(1), 90));
    assert_eq!(noticed(true), (None, 0));
}

#[test]
fn two_survivors_can_disagree_on_a_disconnect_and_then_one_panics() {
    let mut peers = connect::<3>(8, false);
    play(&mut peers, 10);
    play(&mut peers[..2], 4);
    // The third peer's last two inputs come too late for the first, and in time for the second.
    peers[0].session.disconnect_player(2).unwrap();
    play(&mut peers[2..], 2);
    peers[1].session.poll_remote_clients();
    peers[1].session.disconnect_player(2).unwrap();
    peers[1].step(1);
    peers[0].step(1);
    let began = [0, 1].map(|peer| peers[peer].first_disconnected());
    assert_eq!(began, [Some(10), Some(12)]);
    let [ours, theirs] = [0, 1].map(|peer| peers[peer].rollback.checksum(14).unwrap());
    assert_ne!(ours, theirs);
    // The second now hears of the earlier frame, and goes back for inputs that it has discarded.
    assert!(panic_message(|| peers[1].step(1)).contains("requested_frame >="));
}

#[test]
fn a_disconnect_panics_if_no_frame_was_predicted() {
    let drop_after = |window, steps_alone| {
        let mut peers = connect::<2>(window, false);
        play(&mut peers, 10);
        let [mut peer, _] = peers;
        peer.session.poll_remote_clients();
        (0..steps_alone).for_each(|_| peer.step(1));
        let is_ahead = peer.session.current_frame() > peer.session.confirmed_frame() + 1;
        peer.session.disconnect_player(1).unwrap();
        (peer, is_ahead)
    };
    // A timeout finds the session stalled at the end of its window, as after 20 steps alone.
    for (window, steps_alone) in [(1, 20), (8, 0)] {
        let (mut peer, is_ahead) = drop_after(window, steps_alone);
        assert!(!is_ahead);
        assert!(panic_message(|| peer.step(1)).contains("must load frame in the past"));
    }
    for (window, steps_alone) in [(2, 20), (8, 1), (8, 20)] {
        let (mut peer, is_ahead) = drop_after(window, steps_alone);
        assert!(is_ahead);
        (0..20).for_each(|_| peer.step(1));
        assert_eq!(peer.first_disconnected(), Some(10));
    }
}

#[test]
fn a_confirmed_frame_is_final_only_straight_after_handle() {
    let pressed = |frame: Frame| (frame / 3) as u8;
    let wrong_sounds = |polls_first: bool| {
        let [mut ours, mut theirs] = connect(8, false);
        let (mut played, mut wrong) = (0, 0);
        for _ in 0..40 {
            ours.step(0);
            theirs.step(pressed(theirs.session.current_frame()));
            if polls_first {
                ours.session.poll_remote_clients();
            }
            for (&frame, sound) in ours.heard.range(played..ours.session.confirmed_frame() + 1) {
                wrong += usize::from(sound.0 != pressed(frame));
                played = frame + 1;
            }
        }
        assert!(played >= 39);
        wrong
    };
    assert_eq!(wrong_sounds(false), 0);
    assert_eq!(wrong_sounds(true), 13);
}
