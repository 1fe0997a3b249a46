//! `Tracked` follows from the derive, and cannot be claimed for an untracked type.

use pagemark::prelude::*;

#[derive(Component)]
#[component(change = "none")]
struct Scratch;

impl Tracked for Scratch {}

fn main() {}
