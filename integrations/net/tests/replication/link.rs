//! A server and its clients, joined by links that lose, repeat, reorder and delay packets.

use std::time::Duration;

use fastrand::Rng;
use pagemark::all::*;
use pagemark::snapshot::Schema;
use pagemark_net::renet::{ClientId, RenetClient, RenetServer};
use pagemark_net::{ReceiveError, Replica, Replicator, connection_config};

const TICK: Duration = Duration::from_millis(50);

/// One direction. By default it delivers everything at once.
#[derive(Default)]
pub struct Link {
    pub loss: f32,
    pub repeats: f32,
    /// Each packet waits up to so many ticks.
    pub delay: u32,
    /// Keeps every packet, until it is false again.
    pub is_held: bool,
    /// What was offered in the last tick.
    pub bytes: usize,
    packets: Vec<(u32, Vec<u8>)>,
}

impl Link {
    fn carry(&mut self, packets: Vec<Vec<u8>>, rng: &mut Rng) -> Vec<Vec<u8>> {
        self.bytes = packets.iter().map(Vec::len).sum();
        for packet in packets {
            let copies =
                usize::from(rng.f32() >= self.loss) * (1 + usize::from(rng.f32() < self.repeats));
            self.packets
                .extend((0..copies).map(|_| (rng.u32(..=self.delay), packet.clone())));
        }
        if self.is_held {
            return Vec::new();
        }
        let due = self.packets.extract_if(.., |(wait, _)| {
            wait.checked_sub(1).map(|less| *wait = less).is_none()
        });
        due.map(|(_, packet)| packet).collect()
    }
}

pub struct Client<S> {
    pub id: ClientId,
    pub world: World,
    pub replica: Replica<S>,
    pub connection: RenetClient,
    pub down: Link,
    pub up: Link,
    /// Its transport runs, but it does not call `receive`.
    pub is_busy: bool,
}

impl<S> Client<S> {
    pub fn receive(&mut self) -> Result<(), ReceiveError> {
        self.replica.receive(&mut self.world, &mut self.connection)
    }

    #[track_caller]
    pub fn local(&self, remote: Entity) -> Entity {
        self.replica.local(remote).expect("it should be shown")
    }

    pub fn get<T: Component>(&self, remote: Entity) -> Option<&T> {
        self.world.get(self.replica.local(remote)?)
    }
}

pub struct Net<S, C = S> {
    pub world: World,
    pub replicator: Replicator<S>,
    pub server: RenetServer,
    pub clients: Vec<Client<C>>,
    rng: Rng,
}

impl<S: Schema, C: Schema> Net<S, C> {
    /// The clients' ids are their places in `clients`.
    pub fn new(clients: usize) -> Self {
        let mut net = Self {
            world: World::new(),
            replicator: Replicator::new(),
            server: RenetServer::new(connection_config()),
            clients: Vec::new(),
            rng: Rng::with_seed(0),
        };
        net.clients = (0..clients).map(|id| net.connect(id as ClientId)).collect();
        net
    }

    /// One client, which is shown everything.
    pub fn showing_all() -> Self {
        let mut net = Self::new(1);
        net.replicator.show_all(0);
        net
    }

    pub fn connect(&mut self, id: ClientId) -> Client<C> {
        self.server.add_connection(id);
        let mut connection = RenetClient::new(connection_config());
        connection.set_connected();
        Client {
            id,
            world: World::new(),
            replica: Replica::new(),
            connection,
            down: Link::default(),
            up: Link::default(),
            is_busy: false,
        }
    }

    pub fn send(&mut self) {
        self.replicator.send(&mut self.world, &mut self.server);
    }

    /// Moves the packets of both sides.
    pub fn carry(&mut self) {
        self.server.update(TICK);
        for client in &mut self.clients {
            client.connection.update(TICK);
            let packets = self.server.get_packets_to_send(client.id).unwrap();
            for packet in client.down.carry(packets, &mut self.rng) {
                client.connection.process_packet(&packet);
            }
            for packet in client
                .up
                .carry(client.connection.get_packets_to_send(), &mut self.rng)
            {
                self.server.process_packet_from(&packet, client.id).unwrap();
            }
        }
    }

    #[track_caller]
    pub fn tick(&mut self) {
        self.send();
        self.carry();
        for client in &mut self.clients {
            if !client.is_busy {
                client.receive().unwrap();
            }
            assert!(client.connection.is_connected() && self.server.is_connected(client.id));
        }
    }

    #[track_caller]
    pub fn ticks(&mut self, count: usize) {
        for _ in 0..count {
            self.tick();
        }
    }

    /// Ticks until nothing waits, and for long enough after that to make up for any lost packet.
    #[track_caller]
    pub fn settle(&mut self) {
        for _ in 0..200 {
            self.ticks(15);
            if self
                .clients
                .iter()
                .all(|client| self.replicator.backlog(client.id) == 0)
            {
                return self.ticks(5);
            }
        }
        panic!("the backlog does not empty");
    }
}
