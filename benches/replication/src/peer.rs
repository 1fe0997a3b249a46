//! bevy_replicon, with only the plugins that replication needs and no transport.

use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_replicon::prelude::*;
use bevy_replicon::server::visibility::{
    client_visibility::ClientVisibility, filters_mask::FilterBit, registry::FilterRegistry,
};
use bevy_replicon::shared::{
    replication::registry::ReplicationRegistry, server_entity_map::ServerEntityMap,
};
use pagemark_harness::memory::bytes_freed_by;
use serde::{Deserialize, Serialize};

use crate::side::{Side, Unit, View};

/// The largest message that renet sends in one piece.
const PACKET_BYTES: usize = 1200;

#[derive(Component, Serialize, Deserialize)]
struct Position([f32; 3]);

#[derive(Component, Serialize, Deserialize)]
struct Health(u32);

struct Client {
    /// Stands for this client in the server's world.
    entity: Entity,
    app: App,
}

pub struct Replicon {
    server: App,
    /// Set by hand, as its manual advises for distance. A filter would test every entity at each move.
    in_view: FilterBit,
    clients: Vec<Client>,
}

/// Makes one end. Its clocks stand still, since they serve only to forget lost messages.
fn app(end: impl Plugin) -> App {
    let auth_method = AuthMethod::None;
    let mut app = App::new();
    app.init_resource::<Time>()
        .init_resource::<Time<Real>>()
        .add_plugins((StatesPlugin, RepliconSharedPlugin { auth_method }, end))
        .replicate::<Position>()
        .replicate::<Health>()
        .finish();
    app
}

impl Side for Replicon {
    type Entity = Entity;

    fn new() -> Self {
        let mut server = app(ServerPlugin::new(PostUpdate));
        let world = server.world_mut();
        let in_view = world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
            world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
                filters.register_scope::<Entity>(world, &mut registry, ScopeLifetime::WhileVisible)
            })
        });
        (world.resource_mut::<NextState<ServerState>>()).set(ServerState::Running);
        server.update();
        Self {
            server,
            in_view,
            clients: Vec::new(),
        }
    }

    fn connect(&mut self) {
        let max_size = PACKET_BYTES;
        let world = self.server.world_mut();
        let entity = world.spawn(ConnectedClient { max_size }).id();
        let mut app = app(ClientPlugin);
        (app.world_mut().resource_mut::<NextState<ClientState>>()).set(ClientState::Connected);
        app.update();
        self.clients.push(Client { entity, app });
    }

    fn spawn(&mut self, unit: Unit) -> Entity {
        let bundle = (Replicated, Position(unit.position), Health(unit.health));
        self.server.world_mut().spawn(bundle).id()
    }

    fn despawn(&mut self, entity: Entity) {
        self.server.world_mut().despawn(entity);
    }

    fn write(&mut self, entity: Entity, position: [f32; 3]) {
        *self.server.world_mut().get_mut(entity).expect("it has one") = Position(position);
    }

    fn show(&mut self, client: usize, view: &View<Entity>) {
        let world = self.server.world_mut();
        let visibility = world.get_mut::<ClientVisibility>(self.clients[client].entity);
        let mut visibility = visibility.expect("every client is authorized");
        for (entities, visible) in [(&view.left, false), (&view.entered, true)] {
            for &entity in entities {
                visibility.set(entity, self.in_view, visible);
            }
        }
    }

    fn serve(&mut self) {
        let world = self.server.world_mut();
        world.run_schedule(PreUpdate);
        world.run_schedule(PostUpdate);
    }

    fn deliver(&mut self) -> usize {
        let mut sent = self.server.world_mut().resource_mut::<ServerMessages>();
        let mut message_bytes = 0;
        for (to, channel, message) in sent.drain_sent() {
            message_bytes += message.len();
            let client = self.clients.iter_mut().find(|client| client.entity == to);
            let world = client.expect("it is connected").app.world_mut();
            (world.resource_mut::<ClientMessages>()).insert_received(channel, message);
        }
        message_bytes
    }

    fn apply(&mut self) {
        for client in &mut self.clients {
            client.app.world_mut().run_schedule(PreUpdate);
        }
    }

    fn acknowledge(&mut self) {
        let mut received = self.server.world_mut().resource_mut::<ServerMessages>();
        for client in &mut self.clients {
            let world = client.app.world_mut();
            for (channel, message) in world.resource_mut::<ClientMessages>().drain_sent() {
                received.insert_received(client.entity, channel, message);
            }
            end_frame(world);
        }
        end_frame(self.server.world_mut());
    }

    fn has_backlog(&self) -> bool {
        false
    }

    fn on_server(&self, entity: Entity) -> Option<Unit> {
        unit(self.server.world(), entity)
    }

    fn on_client(&self, client: usize, entity: Entity) -> Option<Unit> {
        let world = self.clients[client].app.world();
        let locals = world.resource::<ServerEntityMap>().to_client();
        unit(world, *locals.get(&entity)?)
    }

    fn count_on_client(&mut self, client: usize) -> usize {
        let world = self.clients[client].app.world_mut();
        world.query::<&Position>().iter(world).count()
    }

    fn server_bytes(self) -> usize {
        bytes_freed_by(self.server)
    }
}

/// The upkeep that `App::update` would do: `First` drops old messages.
fn end_frame(world: &mut World) {
    world.run_schedule(First);
    world.clear_trackers();
}

fn unit(world: &World, entity: Entity) -> Option<Unit> {
    Some(Unit {
        position: world.get::<Position>(entity)?.0,
        health: world.get::<Health>(entity)?.0,
    })
}
