//! The server's side.
//!
//! Each tick, the feeds bring the [`Ledger`] up to date. Its touched keys go to the backlogs of the clients that
//! see them, and each client is sent as much of its backlog as its pacing allows. A record is always written from
//! the world's present values, and the channel is reliable and ordered, so no entity goes back in time.

mod backlog;
mod ledger;
mod pacing;
mod peer;
mod ranks;
mod records;
mod sources;
mod viewers;

use std::{fmt, marker::PhantomData};

use foldhash::HashMap;
use pagemark::{
    Entity, World,
    snapshot::{Schema, visit_schema},
};
use renet::{ClientId, RenetServer};

use crate::{SendError, listing};
use ledger::Ledger;
use peer::{Peer, View};
use records::Records;
use sources::Sources;
use viewers::Viewers;

/// Sends each client the entities that it is shown, and the resources, as far as the schema `S` lists their types.
pub struct Replicator<S> {
    sources: Sources,
    fingerprint: u32,
    ledger: Ledger,
    peers: HashMap<ClientId, Peer>,
    viewers: Viewers,
    errors: Vec<SendError>,
    schema: PhantomData<fn() -> S>,
}

impl<S: Schema> Replicator<S> {
    /// A replicator that shows no entity to anyone.
    ///
    /// # Panics
    /// If `S` lists a component with `change = "none"`, has a name or a type twice, or lists a side of
    /// a relationship as a component.
    #[must_use]
    pub fn new() -> Self {
        let mut sources = Sources::default();
        visit_schema::<S>(&mut sources);
        Self {
            fingerprint: listing::fingerprint::<S>(),
            ledger: Ledger::new(sources.kinds.len(), sources.resources),
            sources,
            peers: HashMap::default(),
            viewers: Viewers::default(),
            errors: Vec::new(),
            schema: PhantomData,
        }
    }

    /// Shows `client` everything that has a listed component, from now on.
    pub fn show_all(&mut self, client: ClientId) {
        self.set_view(client, View::All);
    }

    /// Shows `client` just these entities, until the next call. Dead ones and repeats do no harm.
    pub fn show(&mut self, client: ClientId, entities: impl IntoIterator<Item = Entity>) {
        let mut entities = Vec::from_iter(entities);
        if !entities.is_sorted_by(|a, b| a < b) {
            entities.sort_unstable();
            entities.dedup();
        }
        self.set_view(client, View::These(entities));
    }

    /// Sets how many bytes `client` is sent in a tick. It starts at 48,000, and is held between 64 and a mebibyte.
    ///
    /// An entity that is larger still goes whole, and the ticks after it make up for that. To go much above the
    /// default, raise `available_bytes_per_tick` in the server's configuration too.
    pub fn set_budget(&mut self, client: ClientId, bytes: usize) {
        self.peer(client).pacing.budget = bytes.clamp(64, 1 << 20);
    }

    /// At most how many entities and resources the last [`send`](Self::send) left waiting for `client`.
    #[must_use]
    pub fn backlog(&self, client: ClientId) -> usize {
        self.peers.get(&client).map_or(0, |peer| peer.backlog.len())
    }

    /// What the last [`send`](Self::send) could not encode. Each is logged too.
    #[must_use]
    pub fn errors(&self) -> &[SendError] {
        &self.errors
    }

    /// Hands renet each client's update. Call it once a tick, after the game's systems.
    ///
    /// It forgets the clients that are not connected, and disconnects one that has sent a bad message on
    /// [`CHANNEL`](crate::CHANNEL). A world that takes the place of the last one is sent as changes to that.
    ///
    /// # Panics
    /// If `server` was not made with [`connection_config`](crate::connection_config).
    pub fn send(&mut self, world: &mut World, server: &mut RenetServer) {
        // Queued commands may have one side of a relationship to finish.
        world.flush();
        self.update_peers(server);
        self.read_changes(world);
        self.tell_viewers();

        let mut records = Records::new(
            world,
            &self.ledger,
            &mut self.sources.kinds,
            self.fingerprint,
        );
        for peer in self.peers.values_mut() {
            peer.send(&mut records, server);
        }
        self.errors = records.errors;
        self.errors.iter().for_each(|error| log::error!("{error}"));
    }
}

impl<S> Replicator<S> {
    fn peer(&mut self, client: ClientId) -> &mut Peer {
        let new = || Peer::new(client, &self.ledger);
        self.peers.entry(client).or_insert_with(new)
    }

    fn set_view(&mut self, client: ClientId, view: View) {
        let peer = self.peer(client);
        peer.next_view = (peer.view != view).then_some(view);
    }

    fn update_peers(&mut self, server: &mut RenetServer) {
        for client in server.clients_id_iter() {
            self.peer(client);
        }
        let (ledger, viewers) = (&self.ledger, &mut self.viewers);
        self.peers.retain(|&client, peer| {
            // A panic in a value's `Serialize` may have ended the last `send` before this client's turn.
            peer.hear(ledger);
            if let Err(error) = peer.listen(server, self.fingerprint, ledger, viewers) {
                log::warn!("disconnecting client {client}: {error}");
                server.disconnect(client);
            }
            let stays = server.is_connected(client);
            if stays {
                peer.change_view(ledger, viewers);
            } else {
                peer.forget(viewers);
            }
            stays
        });
    }

    fn read_changes(&mut self, world: &World) {
        self.ledger.begin_tick();
        for (listed, kind) in self.sources.kinds.iter_mut().zip(0..) {
            listed.source.read(world, &mut self.ledger, kind);
        }
        self.viewers.settle_bare(world, &mut self.ledger);
        // A record gives its key as a step from the one before.
        self.ledger.touches.sort_unstable_by_key(|touch| touch.key);
    }

    /// Puts this tick's touches in the backlogs of the clients that are shown entities by name.
    fn tell_viewers(&mut self) {
        let ledger = &self.ledger;
        let resources = ledger
            .touches
            .partition_point(|touch| touch.key < ledger.resources);
        let (resources, entities) = ledger.touches.split_at(resources);
        for peer in self
            .peers
            .values_mut()
            .filter(|peer| peer.view != View::All)
        {
            for touch in resources {
                peer.backlog
                    .add(touch.key, ledger.held_under_show_all(touch));
            }
        }
        if self.viewers.is_empty() {
            return;
        }
        for touch in entities {
            let mut tell = |entity, held| {
                for client in self.viewers.of(entity) {
                    let peer = self.peers.get_mut(client).expect("a viewer is a peer");
                    peer.backlog.add(touch.key, held);
                }
            };
            // Those that had the earlier entity go first, since a backlog keeps what it is first told.
            if let Some(before) = touch.entity {
                tell(before, Some(ledger.tick - 1));
            }
            if let Some(now) = ledger.slots[touch.key]
                .entity
                .filter(|&now| Some(now) != touch.entity)
            {
                tell(now, None);
            }
        }
    }
}

impl<S: Schema> Default for Replicator<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> fmt::Debug for Replicator<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Replicator")
            .field("clients", &self.peers.len()))
        .finish_non_exhaustive()
    }
}
