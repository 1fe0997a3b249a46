//! A client that plays by itself: it runs at the beasts.

use std::net::{Ipv4Addr, UdpSocket};

use pagemark::all::*;
use pagemark_net::renet::{ClientId, DefaultChannel, RenetClient};
use pagemark_net::{Replica, connection_config};
use renet_netcode::{ClientAuthentication, ConnectToken, NetcodeClientTransport};

use crate::Fallible;
use crate::check::Report;
use crate::clock::{Clock, unix_time};
use crate::game::{Beast, Game, GameOver, Input, Player, PlayerState, Position};
use crate::prediction::Prediction;

/// Plays `ticks` inputs, and reports once the game is over. It returns only on an error, as the
/// parent ends the process.
pub fn run(connect_token: ConnectToken, ticks: u32) -> Fallible {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    let authentication = ClientAuthentication::Secure { connect_token };
    let mut transport = NetcodeClientTransport::new(unix_time(), authentication, socket)?;
    let mut connection = RenetClient::new(connection_config());

    let mut world = World::new();
    let mut replica = Replica::<Game>::new();
    let mut prediction = None;
    let mut has_reported = false;
    let mut clock = Clock::start();
    loop {
        let elapsed = clock.wait();
        connection.update(elapsed);
        transport.update(elapsed, &mut connection)?;
        if !connection.is_connected() {
            continue;
        }
        replica.receive(&mut world, &mut connection)?;

        if let Some(on_server) = own_player(&mut world, transport.client_id()) {
            let prediction = prediction.get_or_insert_with(|| Prediction::new(on_server));
            prediction.reconcile(on_server)?;

            let predicted = prediction.state();
            if predicted.player.inputs_applied < ticks && prediction.has_room() {
                prediction.advance(chase(&world, predicted.position));
            }

            if world.contains_resource::<GameOver>() && !has_reported {
                let report = Report::new(&world, &replica, prediction)?;
                connection.send_message(
                    DefaultChannel::ReliableOrdered,
                    postcard::to_allocvec(&report)?,
                );
                has_reported = true;
            }
        }
        world.clear_trackers();

        let inputs = prediction.as_ref().map(Prediction::unconfirmed_inputs);
        let message = postcard::to_allocvec(&inputs.unwrap_or_default())?;
        connection.send_message(DefaultChannel::Unreliable, message);
        transport.send_packets(&mut connection)?;
    }
}

/// This client's player as the server last sent it, once it has arrived.
fn own_player(world: &mut World, client: ClientId) -> Option<PlayerState> {
    let mut players = world.query::<(Entity, &Player)>();
    let (entity, _) = players
        .iter(world)
        .find(|(_, player)| player.client == client)?;
    PlayerState::of(world, entity)
}

/// Heads for the nearest beast. Updates are ordinary edits, so the index works here too.
fn chase(world: &World, Position(from): Position) -> Input {
    let beasts = world.index_filtered::<Position, With<Beast>, Declared>();
    let nearest = beasts.by_0().nearest(from, 1).next();
    let Some(Position(to)) = nearest.and_then(|beast| world.get(beast)) else {
        return Input::default();
    };
    Input {
        thrust: [0, 1].map(|axis| (to[axis] - from[axis]).signum() as i8),
    }
}
