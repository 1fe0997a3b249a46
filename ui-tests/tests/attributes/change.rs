//! Each wrong way to write `change`.

use pagemark::prelude::*;

#[derive(Component)]
#[component(change = "Indexed")]
struct UnknownMode;

#[derive(Component)]
#[component(change = indexed)]
struct Unquoted;

#[derive(Component)]
#[component(change)]
struct NoValue;

#[derive(Component)]
#[component(change =)]
struct NothingAfterEquals;

#[derive(Component)]
#[component(change("indexed"))]
struct Parenthesised;

fn main() {}
