//! `Mut` cannot answer for a component that does not track changes.

use pagemark::prelude::*;

#[derive(Component)]
#[component(change = "none")]
struct Scratch(u32);

fn changed(scratch: Mut<Scratch>) -> bool {
    scratch.is_changed()
}

fn added(scratch: Mut<Scratch>) -> bool {
    scratch.is_added()
}

fn main() {}
