//! The server: it takes inputs, runs the simulation, and shows each client its surroundings.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use pagemark::all::*;
use pagemark_net::renet::{ClientId, DefaultChannel, RenetServer, ServerEvent};
use pagemark_net::{Replicator, connection_config};
use renet_netcode::{
    ConnectToken, NETCODE_KEY_BYTES, NetcodeServerTransport, ServerAuthentication, ServerConfig,
    generate_random_bytes,
};

use crate::clock::unix_time;
use crate::game::{DueInputs, Game, InputMessage, Player};
use crate::{Fallible, simulation};

const PROTOCOL_ID: u64 = 1;
const TOKEN_LIFE_SECONDS: u64 = 60;
const TIMEOUT_SECONDS: i32 = 15;
/// More than one, so that a client catches up after a lost packet.
const MAX_INPUTS_PER_TICK: usize = 3;

pub struct Server {
    pub world: World,
    pub players: BTreeMap<ClientId, Entity>,
    pub connections: RenetServer,
    schedule: Schedule,
    replicator: Replicator<Game>,
    transport: NetcodeServerTransport,
    private_key: [u8; NETCODE_KEY_BYTES],
}

impl Server {
    /// `public_addresses` are those at which clients reach `socket`.
    pub fn new(
        world: World,
        socket: UdpSocket,
        public_addresses: Vec<SocketAddr>,
        max_clients: usize,
    ) -> Fallible<Self> {
        let private_key = generate_random_bytes();
        let config = ServerConfig {
            current_time: unix_time(),
            max_clients,
            protocol_id: PROTOCOL_ID,
            public_addresses,
            authentication: ServerAuthentication::Secure { private_key },
        };
        let mut server = Self {
            world,
            players: BTreeMap::new(),
            connections: RenetServer::new(connection_config()),
            schedule: simulation::new_schedule(),
            replicator: Replicator::new(),
            transport: NetcodeServerTransport::new(config, socket)?,
            private_key,
        };
        // The first tick builds the index and reads the whole world. No client should wait for that.
        server.simulate();
        server.replicate();
        Ok(server)
    }

    /// Lets one client in. A real game hands these out from its login service, over HTTPS.
    pub fn token(&self, client: ClientId, address: SocketAddr) -> Fallible<ConnectToken> {
        Ok(ConnectToken::generate(
            unix_time(),
            PROTOCOL_ID,
            TOKEN_LIFE_SECONDS,
            client,
            TIMEOUT_SECONDS,
            vec![address],
            None,
            &self.private_key,
        )?)
    }

    /// Takes in who came and went, and the players' inputs. A client joins with its first message.
    pub fn receive(&mut self, elapsed: Duration) -> Fallible {
        self.connections.update(elapsed);
        self.transport.update(elapsed, &mut self.connections)?;
        while let Some(event) = self.connections.get_event() {
            if let ServerEvent::ClientDisconnected { client_id, reason } = event {
                eprintln!("client {client_id} has left: {reason}");
                if let Some(player) = self.players.remove(&client_id) {
                    self.world.despawn(player);
                }
            }
        }
        let channel = u8::from(DefaultChannel::Unreliable);
        for client in self.connections.clients_id() {
            while let Some(bytes) = self.connections.receive_message(client, channel) {
                let Ok(message) = postcard::from_bytes(&bytes) else {
                    self.connections.disconnect(client);
                    break;
                };
                let spawn = || simulation::spawn_player(&mut self.world, client);
                let player = *self.players.entry(client).or_insert_with(spawn);
                accept_inputs(&mut self.world, player, &message);
            }
        }
        Ok(())
    }

    pub fn simulate(&mut self) {
        self.schedule.run(&mut self.world);
    }

    pub fn choose_views(&mut self) {
        for (&client, &player) in &self.players {
            self.replicator
                .show(client, simulation::in_sight(&self.world, player));
        }
    }

    pub fn replicate(&mut self) {
        self.replicator.send(&mut self.world, &mut self.connections);
        self.world.clear_trackers();
    }

    pub fn send_packets(&mut self) {
        self.transport.send_packets(&mut self.connections);
    }

    /// Whether every change so far is on its way.
    pub fn has_sent_all(&self) -> bool {
        self.players
            .keys()
            .all(|&client| self.replicator.backlog(client) == 0)
    }
}

/// Queues the inputs that come next for this player. The client sends the later ones again.
fn accept_inputs(world: &mut World, player: Entity, message: &InputMessage) {
    let applied = world
        .get::<Player>(player)
        .expect("a player")
        .inputs_applied;
    let mut due = world.get_mut::<DueInputs>(player).expect("a player");
    let next = applied as usize + due.0.len();
    if let Some(known) = next.checked_sub(message.first as usize) {
        let room = MAX_INPUTS_PER_TICK - due.0.len();
        due.0.extend(message.inputs.iter().skip(known).take(room));
    }
}
