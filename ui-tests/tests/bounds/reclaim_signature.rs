//! A release function takes a whole batch, and returns nothing.

use pagemark::prelude::*;

#[derive(Component)]
#[component(reclaim = release_one)]
struct Single;

fn release_one(_: Single) {}

#[derive(Component)]
#[component(reclaim = release_slice)]
struct Borrowed;

fn release_slice(_: &[Borrowed]) {}

#[derive(Component)]
#[component(reclaim = try_release)]
struct Fallible;

fn try_release(_: Vec<Fallible>) -> bool {
    true
}

fn main() {}
