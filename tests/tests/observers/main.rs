//! Events and observers. The test `hooks` compares their order with that of bevy_ecs.

mod dispatch;
mod history;
mod no_trace;
mod propagation;
mod unwinding;

use pagemark::all::*;

pagemark_tests::check_layouts!();

#[derive(Resource, Clone, Default)]
#[resource(history)]
struct Log(Vec<u32>);

#[derive(Event)]
struct Bell;

#[derive(EntityEvent)]
struct Poke(Entity);

#[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
#[component(history)]
struct Health(u32);

fn new_world() -> World {
    let mut world = World::new();
    world.init_resource::<Log>();
    world
}

fn logs<E: EventPattern>(line: u32) -> impl FnMut(On<E>, ResMut<Log>) + Send {
    move |_, mut log| log.0.push(line)
}

fn take_log(world: &mut World) -> Vec<u32> {
    std::mem::take(&mut world.resource_mut::<Log>().0)
}

fn poke(world: &mut World, entity: Entity) -> Vec<u32> {
    world.trigger(Poke(entity));
    world.flush();
    take_log(world)
}
