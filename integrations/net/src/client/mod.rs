//! The client's side.

mod ids;
mod links;
mod mirror;
mod sinks;
mod update;

use std::{
    collections::BTreeMap,
    fmt,
    marker::PhantomData,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use pagemark::{
    Entity, Resource, World,
    snapshot::{Schema, visit_schema},
};
use renet::RenetClient;

use crate::{
    CHANNEL, ReceiveError, listing,
    wire::{self, Tag},
};
use mirror::Mirror;
use sinks::Sinks;
use update::Update;

/// How many updates each replica has applied to a world. A rewind takes the count back, which is how it is noticed.
#[derive(Resource, Clone, Default)]
#[resource(history, unsaved)]
struct AppliedUpdates(BTreeMap<usize, u64>);

/// Keeps a world equal to what a [`Replicator`](crate::Replicator) of the same schema shows this client.
pub struct Replica<S> {
    mirror: Mirror,
    fingerprint: u32,
    /// Its key in `AppliedUpdates`, and the count that should be there.
    id: usize,
    applied: u64,
    /// The updates that have been taken from the channel since the server was last told.
    unreported: u64,
    has_said_hello: bool,
    has_started: bool,
    failure: Option<ReceiveError>,
    schema: PhantomData<fn() -> S>,
}

impl<S: Schema> Replica<S> {
    /// A replica that has nothing. Make one for each connection. If it takes over from another on
    /// the same connection, the server sends everything again.
    ///
    /// # Panics
    /// If `S` has a name or a type twice, or lists a side of a relationship as a component.
    #[must_use]
    pub fn new() -> Self {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
        let fingerprint = listing::fingerprint::<S>();
        let mut sinks = Sinks::default();
        visit_schema::<S>(&mut sinks);
        sinks.resolve_requirements();
        Self {
            mirror: Mirror::new(sinks),
            fingerprint,
            id: NEXT_ID.fetch_add(1, Relaxed),
            applied: 0,
            unreported: 0,
            has_said_hello: false,
            has_started: false,
            failure: None,
            schema: PhantomData,
        }
    }
}

impl<S> Replica<S> {
    /// Applies the updates that have arrived, and tells the server so. Call it once a frame: the server
    /// waits for a client that does not.
    ///
    /// # Errors
    /// If a message is bad, or `world` was rewound past an update. The updates before a bad one are applied.
    ///
    /// # Panics
    /// If `client` was not made with [`connection_config`](crate::connection_config).
    pub fn receive(
        &mut self,
        world: &mut World,
        client: &mut RenetClient,
    ) -> Result<(), ReceiveError> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        // This stays if the game's code panics.
        self.failure = Some(ReceiveError::Interrupted);
        let result = self.apply_all(world, client);
        self.report(client);
        self.failure = result.clone().err();
        result
    }

    /// The client's entity for one of the server's, while that is shown.
    #[must_use]
    pub fn local(&self, server_entity: Entity) -> Option<Entity> {
        self.mirror.ids.local(server_entity)
    }

    /// The server's entity for one of the client's, as a message to the server should name it.
    #[must_use]
    pub fn remote(&self, client_entity: Entity) -> Option<Entity> {
        self.mirror.ids.remote.get(&client_entity).copied()
    }

    fn apply_all(
        &mut self,
        world: &mut World,
        client: &mut RenetClient,
    ) -> Result<(), ReceiveError> {
        let counts = world.get_resource::<AppliedUpdates>();
        let count = counts.and_then(|counts| counts.0.get(&self.id));
        if count.copied().unwrap_or(0) != self.applied {
            return Err(ReceiveError::Rewound);
        }
        while let Some(message) = client.receive_message(CHANNEL) {
            self.unreported += 1;
            let (tag, body) = wire::open(&message, self.fingerprint)?;
            match tag {
                Tag::Hello | Tag::Applied => return Err(ReceiveError::Damaged),
                Tag::Started => {
                    self.unreported -= 1;
                    if !self.has_started {
                        // The start went to an earlier connection. A second hello asks for another.
                        self.has_said_hello = false;
                    }
                    continue;
                }
                // It was meant for the replica before this one.
                Tag::Update | Tag::Partial if !self.has_started => continue,
                Tag::Start | Tag::Update | Tag::Partial => {}
            }
            let update = Update::read(body, &self.mirror.sinks)?;
            let is_fresh = !std::mem::replace(&mut self.has_started, true);
            if is_fresh && update.records.is_empty() {
                continue;
            }
            if tag == Tag::Start {
                self.mirror.clear(world);
            }
            self.mirror.apply(world, &update, tag == Tag::Partial);
            self.applied += 1;
            let mut counts = world.get_resource_or_init::<AppliedUpdates>();
            counts.0.insert(self.id, self.applied);
        }
        Ok(())
    }

    /// The server's window bounds these messages, so they cannot fill the channel.
    fn report(&mut self, client: &mut RenetClient) {
        if !std::mem::replace(&mut self.has_said_hello, true) {
            let hello = wire::seal(wire::begin(), self.fingerprint, Tag::Hello);
            client.send_message(CHANNEL, hello);
        }
        if self.unreported > 0 {
            let mut message = wire::begin();
            wire::put_number(&mut message, std::mem::take(&mut self.unreported));
            client.send_message(CHANNEL, wire::seal(message, self.fingerprint, Tag::Applied));
        }
    }
}

impl<S: Schema> Default for Replica<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> fmt::Debug for Replica<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.mirror.ids.shown.len();
        (f.debug_struct("Replica")
            .field("shown", &shown)
            .field("failure", &self.failure))
        .finish_non_exhaustive()
    }
}
