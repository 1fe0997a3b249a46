use pagemark::prelude::*;

#[derive(Component, Default)]
struct Outline;

#[derive(Component)]
#[component(transient)]
#[require(Outline)]
struct Selected;

fn main() {}
