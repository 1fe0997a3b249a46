//! `transient`, with each thing that history would have to record.

use pagemark::all::*;

#[derive(Component, Clone)]
#[component(transient, history)]
struct Kept;

#[derive(Component)]
#[component(transient, storage = "Table")]
struct InTable;

#[derive(Component)]
#[component(transient)]
#[relationship(relationship_target = WatchedBy)]
struct Watches(Entity);

#[derive(Component)]
#[component(transient)]
#[relationship_target(relationship = Watches)]
struct WatchedBy(Vec<Entity>);

#[derive(Component)]
#[component(transient = true)]
struct WithValue;

#[derive(Resource)]
#[resource(transient)]
struct Camera;

fn main() {}
