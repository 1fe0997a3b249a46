use pagemark::all::*;

#[derive(Component)]
#[component(map_entities = "remap")]
struct Target(Entity);

fn main() {}
