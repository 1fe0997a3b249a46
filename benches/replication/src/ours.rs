//! pagemark-net, on renet with no sockets.

use std::time::Duration;

use pagemark::all::*;
use pagemark::snapshot::{Registry, Schema};
use pagemark_harness::memory::bytes_freed_by;
use pagemark_net::renet::{ClientId, RenetClient, RenetServer};
use pagemark_net::{CHANNEL, Replica, Replicator, connection_config};
use serde::{Deserialize, Serialize};

use crate::side::{Side, Unit, View};

const TICK: Duration = Duration::from_millis(16);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(change = "indexed")]
struct Position([f32; 3]);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(change = "indexed")]
struct Health(u32);

struct Game;

impl Schema for Game {
    fn register(types: &mut impl Registry) {
        types.component::<Position>("position");
        types.component::<Health>("health");
    }
}

struct Client {
    id: ClientId,
    world: World,
    replica: Replica<Game>,
    connection: RenetClient,
    /// The room in the server's channel before its tick. What the tick takes of it is message bytes.
    room: usize,
    packets: Vec<Vec<u8>>,
}

pub struct Pagemark {
    world: World,
    replicator: Replicator<Game>,
    server: RenetServer,
    clients: Vec<Client>,
    /// The bytes of all packets that the server has sent.
    pub packet_bytes: usize,
}

impl Pagemark {
    /// Has renet cut the messages into packets. `deliver` does so if this was not called.
    pub fn make_packets(&mut self) {
        for client in &mut self.clients {
            let packets = self.server.get_packets_to_send(client.id);
            client.packets = packets.expect("it is connected");
        }
    }
}

impl Side for Pagemark {
    type Entity = Entity;

    fn new() -> Self {
        Self {
            world: World::new(),
            replicator: Replicator::new(),
            server: RenetServer::new(connection_config()),
            clients: Vec::new(),
            packet_bytes: 0,
        }
    }

    fn connect(&mut self) {
        let id = self.clients.len() as ClientId;
        let mut connection = RenetClient::new(connection_config());
        connection.set_connected();
        self.server.add_connection(id);
        self.replicator.show_all(id);
        self.clients.push(Client {
            id,
            world: World::new(),
            replica: Replica::new(),
            connection,
            room: self.server.channel_available_memory(id, CHANNEL),
            packets: Vec::new(),
        });
    }

    fn spawn(&mut self, unit: Unit) -> Entity {
        let bundle = (Position(unit.position), Health(unit.health));
        self.world.spawn(bundle).id()
    }

    fn despawn(&mut self, entity: Entity) {
        self.world.despawn(entity);
    }

    fn write(&mut self, entity: Entity, position: [f32; 3]) {
        *self.world.get_mut(entity).expect("it has one") = Position(position);
    }

    fn show(&mut self, client: usize, view: &View<Entity>) {
        (self.replicator).show(client as ClientId, view.whole.iter().copied());
    }

    fn serve(&mut self) {
        self.replicator.send(&mut self.world, &mut self.server);
    }

    fn deliver(&mut self) -> usize {
        if self.clients.iter().all(|client| client.packets.is_empty()) {
            self.make_packets();
        }
        let mut message_bytes = 0;
        for client in &mut self.clients {
            message_bytes += client.room - self.server.channel_available_memory(client.id, CHANNEL);
            for packet in client.packets.drain(..) {
                self.packet_bytes += packet.len();
                client.connection.process_packet(&packet);
            }
        }
        message_bytes
    }

    fn apply(&mut self) {
        for client in &mut self.clients {
            let received = (client.replica).receive(&mut client.world, &mut client.connection);
            received.expect("the link damages nothing");
        }
    }

    fn acknowledge(&mut self) {
        for client in &mut self.clients {
            for packet in client.connection.get_packets_to_send() {
                (self.server.process_packet_from(&packet, client.id)).expect("it is connected");
            }
            assert!(self.server.is_connected(client.id));
            client.room = self.server.channel_available_memory(client.id, CHANNEL);
            client.connection.update(TICK);
            client.world.clear_trackers();
        }
        self.server.update(TICK);
        self.world.clear_trackers();
    }

    fn has_backlog(&self) -> bool {
        (self.clients.iter()).any(|client| self.replicator.backlog(client.id) > 0)
    }

    fn on_server(&self, entity: Entity) -> Option<Unit> {
        unit(&self.world, entity)
    }

    fn on_client(&self, client: usize, entity: Entity) -> Option<Unit> {
        let client = &self.clients[client];
        unit(&client.world, client.replica.local(entity)?)
    }

    fn count_on_client(&mut self, client: usize) -> usize {
        let world = &mut self.clients[client].world;
        world.query::<&Position>().iter(world).count()
    }

    fn server_bytes(self) -> usize {
        bytes_freed_by((self.world, self.replicator, self.server))
    }
}

fn unit(world: &World, entity: Entity) -> Option<Unit> {
    Some(Unit {
        position: world.get::<Position>(entity)?.0,
        health: world.get::<Health>(entity)?.0,
    })
}
