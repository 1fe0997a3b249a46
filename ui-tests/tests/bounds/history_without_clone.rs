//! History keeps old values by cloning them.

use pagemark::prelude::*;

#[derive(Component)]
#[component(history)]
struct Health(u32);

#[derive(Resource)]
#[resource(history = "fields")]
struct Score(u32);

#[derive(Component)]
#[component(history)]
struct Generic<T>(T);

fn spawn(world: &mut World) {
    world.spawn(Generic(1_u8));
}

struct Socket;

#[derive(Component)]
#[component(history = "fields")]
struct Link(Socket);

impl Clone for Link {
    fn clone(&self) -> Self {
        Self(Socket)
    }
}

fn main() {}
