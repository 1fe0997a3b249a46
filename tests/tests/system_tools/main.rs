//! The names of `pagemark::systems`, with rewinds and simulated time. The oracle has their plain uses.

mod messages;
mod parallel;
mod pipes;
mod state;
mod stored;

use pagemark::all::*;

pagemark_tests::check_layouts!();

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history)]
struct Health(u32);

#[derive(Resource, Clone, Default)]
#[resource(history)]
struct Seen(Vec<u32>);

#[derive(Message, Debug, PartialEq)]
struct Hit(u32);

fn new_world() -> World {
    let mut world = World::new();
    world.init_resource::<Seen>();
    world.init_resource::<Messages<Hit>>();
    world
}

fn seen(world: &World) -> &[u32] {
    &world.resource::<Seen>().0
}

fn note(In(values): In<Vec<u32>>, mut seen: ResMut<Seen>) {
    seen.0.extend(values);
}

fn read_hits(mut hits: MessageReader<Hit>) -> Vec<u32> {
    hits.read().map(|hit| hit.0).collect()
}
