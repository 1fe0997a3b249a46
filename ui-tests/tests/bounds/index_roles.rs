use pagemark::prelude::*;

#[derive(Component)]
struct Unit(#[index] u8);

#[derive(Component)]
struct Plain;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(change = "none")]
struct Untracked;

fn undeclared(_: Index<Plain>) {}

fn untracked(_: Index<Untracked, (), ByValue>) {}

fn by_change(_: Index<Unit, Changed<Unit>>) {}

fn bypassed(mut unit: Mut<Unit>) {
    unit.bypass_change_detection().0 = 1;
}

fn main() {}
