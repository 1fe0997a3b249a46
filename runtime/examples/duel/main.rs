//! A two-player game with rollback, as two processes that talk over UDP on 127.0.0.1.
//!
//! ```sh
//! cargo run --example duel --features ggrs                  # starts the second process itself
//! cargo run --example duel --features ggrs -- 0 7000 7001   # or by hand: player, port, peer's port
//! cargo run --example duel --features ggrs -- 1 7001 7000
//! ```

mod game;
mod socket;
mod view;

use std::{
    env,
    net::{Ipv4Addr, SocketAddr},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use pagemark::{
    prelude::*,
    rollback::{
        Rollback,
        ggrs::{
            self, DesyncDetection, GgrsEvent, P2PSession, PlayerType, SessionBuilder, SessionState,
        },
    },
};

use socket::Loopback;

/// The frame whose checksums are compared.
const LAST_FRAME: i32 = 300;
const FRAME_TIME: Duration = Duration::from_millis(3);
const PATIENCE: Duration = Duration::from_secs(20);

struct Duel;

impl ggrs::Config for Duel {
    type Input = game::Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = SocketAddr;
}

fn main() -> Result {
    let args: Vec<String> = env::args().skip(1).collect();
    match &args[..] {
        [] => play_both(),
        [player, port, peer] if player == "0" || player == "1" => {
            let player = player.parse()?;
            let socket = Loopback::bind(port.parse()?)?;
            play(player, connect(player, socket, peer.parse()?)?).map(drop)
        }
        _ => Err("give no arguments, or: <player, 0 or 1> <port> <peer's port>".into()),
    }
}

fn play_both() -> Result {
    let socket = Loopback::bind(0)?;
    // The second process binds its own, so find a port that is free just now.
    let (port, peer) = (socket.port()?, Loopback::bind(0)?.port()?);

    let session = connect(0, socket, peer)?;
    let mut second = Command::new(env::current_exe()?)
        .args([1, peer, port].map(|number| number.to_string()))
        .stdout(Stdio::piped())
        .spawn()?;
    let ours = play(0, session);
    if ours.is_err() {
        second.kill()?;
    }
    let output = second.wait_with_output()?;
    let (ours, theirs) = (ours?, String::from_utf8(output.stdout)?);
    let summary = theirs.lines().last().unwrap_or_default();
    println!("{summary}");
    if !output.status.success() || !summary.ends_with(&format!("{ours:016x}")) {
        return Err("the two processes do not agree".into());
    }
    println!("the checksums agree");
    Ok(())
}

fn connect(player: usize, socket: Loopback, peer: u16) -> Result<P2PSession<Duel>> {
    let peer = SocketAddr::from((Ipv4Addr::LOCALHOST, peer));
    Ok(SessionBuilder::new()
        .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
        .with_disconnect_timeout(PATIENCE)
        .add_player(PlayerType::Local, player)?
        .add_player(PlayerType::Remote(peer), 1 - player)?
        .start_p2p_session(socket)?)
}

/// Returns the checksum of `LAST_FRAME`.
fn play(player: usize, mut session: P2PSession<Duel>) -> Result<u64> {
    let (mut world, mut schedule, checksums) = game::start();
    let mut rollback = Rollback::new(session.max_prediction(), checksums);
    let mut view = view::View::default();
    let (started, mut replayed) = (Instant::now(), 0);

    // A frame is final once it has left the prediction window.
    while rollback.frame() <= LAST_FRAME + session.max_prediction() as i32 {
        if started.elapsed() > PATIENCE {
            return Err("the other player does not answer".into());
        }
        thread::sleep(FRAME_TIME);
        session.poll_remote_clients();
        for event in session.events() {
            if let GgrsEvent::DesyncDetected { frame, .. } = event {
                return Err(format!("the players have parted by frame {frame}").into());
            }
        }
        if session.current_state() != SessionState::Running {
            continue;
        }

        let frame = rollback.frame();
        session.add_local_input(player, game::script(player, frame))?;
        rollback.handle(&mut world, session.advance_frame()?, |world, step| {
            world.insert_resource(game::Inputs([step.inputs[0].0, step.inputs[1].0]));
            schedule.run(world);
            world.clear_trackers();
            replayed += u32::from(step.is_replay);
        })?;

        view.follow(&mut world)?;
        assert!(view.matches(&world), "the view has missed a change");
        if rollback.frame() > frame && frame % 30 == 0 {
            println!("{frame:3} |{}|", view.draw());
        }
    }

    let checksum = rollback.checksum(LAST_FRAME).ok_or("it was not saved")?;
    println!("player {player} replayed {replayed:4} frames; frame {LAST_FRAME}: {checksum:016x}");
    Ok(checksum)
}
