//! Each wrong way to write `history`.

use pagemark::prelude::*;

#[derive(Component, Clone)]
#[component(history = "field")]
struct Misspelt(u8);

#[derive(Component, Clone)]
#[component(history = true)]
struct Boolean(u8);

#[derive(Component, Clone)]
#[component(history(fields))]
struct Parenthesised(u8);

#[derive(Component, Clone)]
#[component(history = "values")]
enum BadValueOnEnum {
    Only,
}

#[derive(Component, Clone)]
#[component(change = "none", history)]
struct Untracked(u8);

#[derive(Component, Clone)]
#[component(history = "fields")]
enum Enum {
    Only(u8),
}

#[derive(Resource, Clone)]
#[resource(history = "fields")]
struct NoFields;

#[derive(Component, Clone, Copy)]
#[component(history = "fields")]
#[repr(C, packed)]
struct Packed(u8, u32);

fn main() {}
