//! Hooks, `immutable`, `#[require]` and `#[bundle(ignore)]`, each written wrongly.

use pagemark::all::*;

#[derive(Component, Default)]
struct Speed;

#[derive(Component)]
#[component(on_add = "added", on_remove =, immutable = true)]
struct BadOptions;

#[derive(Component, Clone)]
#[component(immutable, history = "fields")]
struct NeverWritten(u32);

#[derive(Component)]
#[require(Speed, Speed, BadEntries, make(), "Speed", Speed =)]
#[require]
struct BadEntries(#[require(Speed)] u32);

#[derive(Bundle)]
struct BadField(#[bundle(ignore = true)] Speed);

fn main() {}
