//! The attributes of events and `#[entities]`, each written wrongly, and functions that cannot observe.

use pagemark::all::*;

#[derive(EntityEvent)]
#[entity_event(bubble)]
struct NoTarget(Entity, u32);

#[derive(EntityEvent)]
struct TwoTargets(#[event_target] Entity, #[event_target] Entity);

#[derive(EntityEvent)]
enum NoStruct {
    Hit(Entity),
}

#[derive(Component)]
#[entities]
struct Misplaced(#[entities(all)] Entity, #[entities] u32);

#[derive(Event)]
struct Bell;

fn main() {
    let mut world = World::new();
    world.add_observer(|_: Commands| {});
    world.spawn_empty().observe(|_: On<Bell>| {});
    world.trigger(7);
}
