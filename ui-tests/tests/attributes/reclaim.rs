//! Each wrong way to write `reclaim`.

use pagemark::prelude::*;

fn release<T>(_: Vec<T>) {}

#[derive(Component)]
#[component(reclaim = "release")]
struct Quoted;

#[derive(Component)]
#[component(reclaim = |_| {})]
struct Closure;

#[derive(Component, Clone)]
#[component(history, reclaim = release)]
struct Cloned;

#[derive(Resource)]
#[resource(reclaim)]
struct OnResource;

fn main() {}
